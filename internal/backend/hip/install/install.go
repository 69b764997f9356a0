// Package install finds the one HIP installation that a process uses, and tells
// AMD's ROCm from Hygon's DTK, which has other numbers and layouts behind the
// same names.
package install

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unsafe"

	"github.com/anywarp/anywarp/internal/dylib"
	"github.com/anywarp/anywarp/internal/lazy"
	"github.com/anywarp/anywarp/internal/sdk"
)

// An Install is a loaded runtime. Its compiler lies beside it.
type Install struct {
	*sdk.Library
	DTK bool
	// Major, Minor and Patch are HIP's version. The first two are also ROCm's.
	Major, Minor, Patch int
	Release             string // as the vendor advertises it: "6.3.3", "25.04.4"
}

// Default returns the process's install. Two cannot share a process, since
// their parts find each other by name. The error may wrap [sdk.ErrNotFound].
var Default = sync.OnceValues(func() (*Install, error) {
	defer dylib.GuardSignals()()
	library, err := sdk.Load(sdk.HIPRuntime)
	if err != nil {
		return nil, err
	}
	return Identify(library)
})

// Identify finds out what a runtime is. It needs no GPU.
func Identify(library *sdk.Library) (*Install, error) {
	var version int32
	get := library.Symbol("hipRuntimeGetVersion")
	if get == 0 || int32(dylib.Call(get, uintptr(unsafe.Pointer(&version)))) != 0 {
		return nil, fmt.Errorf("%s, found through %s, does not tell its version as a HIP runtime would; reinstall it", library.Path, library.Via)
	}
	i := &Install{Library: library, Major: int(version / 1e7), Minor: int(version / 1e5 % 100), Patch: int(version % 1e5)}
	// DTK links AMD's name for the runtime to its own, or copies it there.
	file, _ := filepath.EvalSymlinks(library.Path)
	i.DTK = strings.Contains(filepath.Base(library.Path)+filepath.Base(file), "galaxyhip") ||
		sameSize(library.Path, library.Beside("libgalaxyhip.so*"))
	if !i.DTK && i.Major < 5 {
		return nil, fmt.Errorf("ROCm 5 or newer %w (%s, found through %s, is older); install one, and point ROCM_PATH at it",
			sdk.ErrNotFound, library.Path, library.Via)
	}
	i.Release = i.release()
	return i, nil
}

func sameSize(file string, others []string) bool {
	want, err := os.Stat(file)
	for _, other := range others {
		if got, otherErr := os.Stat(other); cmp.Or(err, otherErr) == nil && got.Size() == want.Size() {
			return true
		}
	}
	return false
}

var releaseNumber = lazy.Regexp(`\d+\.\d+(\.\d+)?`)

// release reads what the vendor's packages or conda's leave in the root.
func (i *Install) release() string {
	if i.DTK {
		return cmp.Or(i.numberIn("../.info/rocm_version"), fmt.Sprintf("HIP %d.%d", i.Major, i.Minor))
	}
	series := fmt.Sprintf("%d.%d", i.Major, i.Minor)
	found := []string{i.numberIn("../.info/version")}
	for _, record := range i.Beside("../conda-meta/hip-runtime-amd-*.json") {
		found = append(found, releaseNumber().FindString(filepath.Base(record)))
	}
	for _, release := range found {
		if strings.HasPrefix(release, series+".") {
			return release
		}
	}
	return series
}

func (i *Install) numberIn(pattern string) string {
	for _, file := range i.Beside(pattern) {
		if text, err := os.ReadFile(file); err == nil {
			return string(releaseNumber().Find(text))
		}
	}
	return ""
}

// Product returns "ROCm" or "DTK".
func (i *Install) Product() string {
	if i.DTK {
		return "DTK"
	}
	return "ROCm"
}

// String names the install within a sentence.
func (i *Install) String() string {
	return fmt.Sprintf("this %s (%s, found through %s)", i.Product(), i.Release, i.Via)
}
