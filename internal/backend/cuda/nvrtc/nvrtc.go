// Package nvrtc compiles CUDA C++ with NVIDIA's run-time compiler, from CUDA 11.2 on. It needs no GPU.
package nvrtc

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/rtclib"
	"github.com/anywarp/anywarp/internal/cache"
	"github.com/anywarp/anywarp/internal/dylib"
	"github.com/anywarp/anywarp/internal/lazy"
	"github.com/anywarp/anywarp/internal/sdk"
)

// A Compiler is one NVRTC. It is safe for concurrent use.
type Compiler struct {
	library      *sdk.Library
	api          *rtclib.Library
	major, minor int32
	targets      []int32  // the architectures that it knows
	includes     []string // the folders of its toolkit's headers
	cache        *cache.Cache
}

// Open finds an NVRTC for a GPU whose driver has a version such as 12040.
func Open(sm, driverVersion int) (*Compiler, error) {
	series := sdk.CUDASeries(sm, driverVersion)
	library, err := sdk.Load(sdk.NVRTC(series))
	if errors.Is(err, sdk.ErrNotFound) {
		if newer, missing := sdk.Locate(sdk.NVRTC(sdk.NewestCUDA)); missing == nil {
			return nil, fmt.Errorf("%s is too new: sm_%d with a driver for CUDA %d runs code from CUDA %d at the latest; point CUDA_PATH at that version",
				newer, sm, driverVersion/1000, series)
		}
		err = fmt.Errorf("%w; it comes with the CUDA toolkit, and alone as conda's cuda-nvrtc", err)
	}
	if err != nil {
		return nil, err
	}
	return load(library, cache.Default())
}

func load(library *sdk.Library, store *cache.Cache) (_ *Compiler, err error) {
	c := &Compiler{library: library, cache: store}
	if c.api, err = rtclib.Bind(library.Library, "nvrtc", "CUBIN", "PTX"); err != nil {
		return nil, err
	}
	var version, countTargets, listTargets uintptr
	if err := rtclib.Find(library.Library, map[string]*uintptr{
		"nvrtcVersion": &version, "nvrtcGetNumSupportedArchs": &countTargets, "nvrtcGetSupportedArchs": &listTargets,
	}); err != nil {
		return nil, err
	}
	var count int32
	if err := cmp.Or(
		c.api.Call(version, uintptr(unsafe.Pointer(&c.major)), uintptr(unsafe.Pointer(&c.minor))),
		c.api.Call(countTargets, uintptr(unsafe.Pointer(&count))),
	); err != nil {
		return nil, err
	}
	c.targets = make([]int32, count)
	if err := c.api.Call(listTargets, uintptr(unsafe.Pointer(unsafe.SliceData(c.targets)))); err != nil {
		return nil, err
	}

	// NVRTC asks the loader for this by name, and gets the one already there.
	builtins := library.Beside(fmt.Sprintf("libnvrtc-builtins.so.%d.%d", c.major, c.minor), fmt.Sprintf("nvrtc-builtins64_%d%d.dll", c.major, c.minor))
	if builtins != nil {
		if _, err := dylib.Open(builtins[0]); err != nil {
			return nil, err
		}
	}
	// As a toolkit, conda, Windows, the wheels of CUDA 12 and Debian lay them out.
	for _, folder := range []string{"../include", "../targets/*/include", "../../cuda_runtime/include", "../../include"} {
		if found := library.Beside(folder + "/cuda_fp16.h"); found != nil && c.includes == nil {
			dir := filepath.Dir(found[0])
			c.includes = append(sdk.Within(dir, "cccl"), dir)
		}
	}
	return c, nil
}

// String says which compiler this is, and why it was chosen.
func (c *Compiler) String() string {
	return fmt.Sprintf("NVRTC %d.%d (found through %s)", c.major, c.minor, c.library.Via)
}

var targetOption = lazy.Regexp(`^(-arch|--gpu-architecture)\b`)

// Compile returns a cubin, or PTX for a GPU that is newer than the compiler.
func (c *Compiler) Compile(s backend.Source, sm int) ([]byte, error) {
	s = withUsualHeaders(s)
	s.Options = slices.Clone(s.Options)
	if !slices.ContainsFunc(s.Options, targetOption().MatchString) {
		target, err := c.target(int32(sm))
		if err != nil {
			return nil, err
		}
		s.Options = append(s.Options, "--gpu-architecture="+target)
	}
	store := c.cache
	key, ok := rtclib.Key(s, append([]string{"nvrtc", rtclib.DescribeFile(c.library.Path)}, c.includes...), c.describeHeader)
	if !ok {
		store = nil
	}
	if code := store.Get(key); code != nil {
		return code, nil
	}
	for _, dir := range c.includes {
		s.Options = append(s.Options, "-I"+dir)
	}
	code, err := c.api.Compile("kernel.cu", s)
	if err != nil {
		if c.includes == nil && missingHeader().MatchString(err.Error()) {
			err = fmt.Errorf("%w\nCUDA's headers are not installed beside %s; install them, or name their folder with -I", err, c.library.Path)
		}
		return nil, fmt.Errorf("%s failed to compile for sm_%d: %w", c, sm, err)
	}
	store.Put(key, code)
	return code, nil
}

// A distribution keeps other packages' headers in the same folder as these.
const toolkitNames = `(cuda[_/]|cooperative_groups|mma\.h|math_constants\.h|vector_|curand|cub/|thrust/)`

var (
	toolkitHeader = lazy.Regexp(`^` + toolkitNames)
	missingHeader = lazy.Regexp(`open source file "` + toolkitNames)
)

func (c *Compiler) target(sm int32) (string, error) {
	if slices.Contains(c.targets, sm) {
		return fmt.Sprint("sm_", sm), nil
	}
	older := slices.DeleteFunc(slices.Clone(c.targets), func(known int32) bool { return known > sm })
	if len(older) == 0 {
		return "", fmt.Errorf("%s no longer compiles for sm_%d; point CUDA_PATH at an older CUDA", c, sm)
	}
	return fmt.Sprint("compute_", slices.Max(older)), nil
}

// describeHeader stands for one of the toolkit's headers, and for those that it includes,
// which are installed with it. It returns "" for any other, or one that the working folder hides.
func (c *Compiler) describeHeader(name string) string {
	if _, err := os.Stat(name); err == nil || !toolkitHeader().MatchString(name) {
		return ""
	}
	for _, dir := range c.includes {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return rtclib.DescribeFile(filepath.Join(dir, name))
		}
	}
	return ""
}
