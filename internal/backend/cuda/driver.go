package cuda

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend/driver"
	"github.com/anywarp/anywarp/internal/dylib"
)

func libraryNames() []string {
	if runtime.GOOS == "windows" {
		return []string{"nvcuda.dll"}
	}
	// WSL keeps the driver in a folder that its loader does not always search.
	return []string{"libcuda.so.1", "/usr/lib/wsl/lib/libcuda.so.1"}
}

var errNoLibrary = errors.New("the driver's library did not load")

// loadDriver loads and initialises the first of the libraries that exists.
func loadDriver(names []string) (*driver.Driver, error) {
	var first error
	for _, name := range names {
		library, err := dylib.Open(name)
		if err != nil {
			first = cmp.Or(first, err)
			continue
		}
		d, err := driver.Bind(library, api)
		if err != nil {
			return nil, err
		}
		return d, d.Call(cuInit, 0)
	}
	return nil, fmt.Errorf("%w (%w)", errNoLibrary, first)
}

// describe returns "" if the driver has no words for a code, as the stub has not.
func describe(d *driver.Driver, code driver.Result) (name, meaning string) {
	lookUp := func(f driver.Function) string {
		var text *byte
		if d.Invoke(f, uintptr(code), uintptr(unsafe.Pointer(&text))) != driver.Success {
			return ""
		}
		return dylib.GoString(text)
	}
	return lookUp(cuGetErrorName), lookUp(cuGetErrorString)
}
