// Package rtc compiles HIP source to code objects with hiprtc, the run-time
// compiler of AMD's ROCm and Hygon's DTK. It needs no GPU.
package rtc

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/anywarp/anywarp/internal/backend/hip/install"
	"github.com/anywarp/anywarp/internal/cache"
	"github.com/anywarp/anywarp/internal/compiler/cfamily"
	"github.com/anywarp/anywarp/internal/dylib"
	"github.com/anywarp/anywarp/internal/sdk"
	"github.com/anywarp/anywarp/internal/target"
)

// A Compiler is the hiprtc of one install. It is safe for concurrent use, but
// hiprtc compiles one program at a time.
type Compiler struct {
	install  *install.Install
	hiprtc   hiprtc
	comgr    *comgr   // nil if DTK has none that we can ask
	identity []string // all that results depend on, apart from the request
	cache    *cache.Cache
	busy     sync.Mutex
}

// Open returns the compiler of the process's HIP runtime. If there is none, the
// error wraps [sdk.ErrNotFound].
func Open() (*Compiler, error) { return system() }

var system = sync.OnceValues(func() (*Compiler, error) {
	i, err := install.Default()
	if err == nil {
		var c *Compiler
		if c, err = load(i, cache.Default()); err == nil {
			return c, nil
		}
	}
	return nil, fmt.Errorf("hip: %w", err)
})

// optionVariables add options behind our back.
var optionVariables = []string{"HIPRTC_COMPILE_OPTIONS_APPEND", "HIPRTC_LINK_OPTIONS_APPEND", "AMD_COMGR_DRIVER_OPTIONS_APPEND"}

func load(i *install.Install, store *cache.Cache) (*Compiler, error) {
	defer dylib.GuardSignals()()
	c := &Compiler{install: i, cache: store, identity: []string{"hiprtc", fmt.Sprint(i.Major, i.Minor, i.Patch)}}
	// This comes first: hiprtc asks the loader for comgr by name, and gets the one already there.
	manager, err := loadPart(i, "comgr", "amd_comgr_create_action_info", comgrFiles(i))
	if err == nil {
		c.identity = append(c.identity, describeFile(manager.Path))
		c.comgr, err = bindComgr(manager)
	}
	if err != nil && !i.DTK {
		return nil, err
	}
	library, err := loadPart(i, "hiprtc", "hiprtcCompileProgram", hiprtcFiles(i))
	if err != nil {
		return nil, err
	}
	c.identity = append(c.identity, describeFile(library.Path))
	for _, name := range optionVariables {
		c.identity = append(c.identity, os.Getenv(name))
	}
	if err := c.hiprtc.bind(library); err != nil {
		return nil, err
	}
	return c, nil
}

// Distributions put several versions in one folder, so the patterns go from the
// name that this version uses to any.

func hiprtcFiles(i *install.Install) []string {
	if runtime.GOOS == "windows" {
		return []string{fmt.Sprintf("hiprtc%02d%02d.dll", i.Major, i.Minor), fmt.Sprintf("hiprtc%02d*.dll", i.Major)}
	}
	files := []string{fmt.Sprintf("libhiprtc.so.%d", i.Major), "libhiprtc.so"}
	if i.DTK {
		files = append(files, "libhiprtc.so.*")
	}
	return files
}

func comgrFiles(i *install.Install) []string {
	major := 3
	if i.Major < 6 || i.Major == 6 && i.Minor < 4 {
		major = 2
	}
	if runtime.GOOS == "windows" {
		return []string{fmt.Sprintf("amd_comgr%02d%02d.dll", i.Major, i.Minor), fmt.Sprintf("amd_comgr_%d.dll", major), "amd_comgr*.dll"}
	}
	return []string{fmt.Sprintf("libamd_comgr.so.%d", major), "libamd_comgr.so*", "../lib64/libamd_comgr.so*", "../dcc/comgr/lib/libamd_comgr.so*"}
}

// loadPart returns the library beside the runtime that has a symbol. That may be
// the runtime itself, as in ROCm 5.2, or through what it is linked with.
func loadPart(i *install.Install, title, symbol string, patterns []string) (*dylib.Library, error) {
	for _, pattern := range patterns {
		for _, file := range i.Beside(pattern) {
			library, err := dylib.Open(file)
			if err != nil {
				return nil, fmt.Errorf("the %s of %s cannot be used: %w; reinstall it, or add its folders to the loader's path", title, i, err)
			}
			if library.Symbol(symbol) != 0 {
				return library, nil
			}
		}
	}
	if i.Symbol(symbol) != 0 {
		return i.Library.Library, nil
	}
	return nil, fmt.Errorf("the %s of %s %w (looked for %s beside %s); install it, or point ROCM_PATH at a whole SDK",
		title, i, sdk.ErrNotFound, patterns[0], i.Path)
}

// describeFile tells apart builds that share a version, without reading 100 MB.
func describeFile(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return path
	}
	return fmt.Sprintln(path, info.Size(), info.ModTime().UnixNano())
}

// String says which compiler this is, and why it was chosen.
func (c *Compiler) String() string {
	return fmt.Sprintf("%s %s, found through %s", c.install.Product(), c.install.Release, c.install.Via)
}

// Compile returns the code object for a source text, from the disk cache if it can.
func (c *Compiler) Compile(text string, id target.ID) ([]byte, error) {
	if err := c.Supports(id); err != nil {
		return nil, err
	}
	options := append(slices.Clip(cfamily.HIPOptions), "--gpu-architecture="+id.String())
	key := cache.KeyOf(slices.Concat(c.identity, options, []string{text})...)
	if code := c.cache.Get(key); code != nil {
		return code, nil
	}
	// Waiting here holds no thread, and may end with the result in the cache.
	c.busy.Lock()
	defer c.busy.Unlock()
	if code := c.cache.Get(key); code != nil {
		return code, nil
	}
	code, err := c.hiprtc.compile(text, options)
	if err != nil {
		return nil, fmt.Errorf("hip: %s failed to compile for %s: %w", c.install, id, err)
	}
	c.cache.Put(key, code)
	return code, nil
}
