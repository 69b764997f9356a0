//go:build !nogpu && (linux || windows) && (amd64 || arm64)

package cuda

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/anywarp/anywarp/internal/backend"
)

// A driver is the loaded library. It is never unloaded.
type driver struct {
	addresses []uintptr // indexed by function
}

var errNoLibrary = errors.New("the driver's library did not load")

// loadDriver loads and initialises the first of the libraries that exists.
func loadDriver(names []string) (*driver, error) {
	var first error
	for _, name := range names {
		library, err := openLibrary(name)
		if err == nil {
			return bind(library, name)
		}
		first = cmp.Or(first, err)
	}
	return nil, fmt.Errorf("%w (%w)", errNoLibrary, first)
}

func bind(library uintptr, name string) (*driver, error) {
	d := &driver{addresses: make([]uintptr, len(symbols))}
	for f, symbol := range symbols {
		address, err := findSymbol(library, symbol)
		if err != nil {
			return nil, fmt.Errorf("%s is too old to have %s", name, symbol)
		}
		d.addresses[f] = address
	}
	if err := d.call(cuInit, 0); err != nil {
		return nil, err
	}
	return d, nil
}

// invoke calls a function of the driver. A pointer must be converted to uintptr
// within the argument list: the directive then keeps its target alive, and off
// the stack, which could move.
//
//go:uintptrescapes
func (d *driver) invoke(f function, args ...uintptr) result {
	code, _, _ := purego.SyscallN(d.addresses[f], args...)
	return result(code)
}

// call is invoke with an error, for the functions that need no context.
//
//go:uintptrescapes
func (d *driver) call(f function, args ...uintptr) error {
	return d.failure(f, d.invoke(f, args...))
}

// A callError is a result other than success.
type callError struct {
	function function
	code     result
	meaning  string
}

func (d *driver) failure(f function, code result) error {
	if code == success {
		return nil
	}
	meaning := cmp.Or(d.describe(cuGetErrorName, code), fmt.Sprintf("error %d", code))
	if text := d.describe(cuGetErrorString, code); text != "" {
		meaning += " (" + text + ")"
	}
	return &callError{f, code, meaning}
}

func (e *callError) Error() string {
	return strings.TrimSuffix(symbols[e.function], "_v2") + ": " + e.meaning
}

func (e *callError) Is(target error) bool {
	return target == backend.ErrOutOfMemory && e.code == outOfMemory
}

// resultOf returns the driver's code within err, or success if there is none.
func resultOf(err error) result {
	if e, ok := errors.AsType[*callError](err); ok {
		return e.code
	}
	return success
}

// describe returns "" if the driver has no words for a code, as the stub has not.
func (d *driver) describe(lookup function, code result) string {
	var text *byte
	if d.invoke(lookup, uintptr(code), uintptr(unsafe.Pointer(&text))) != success || text == nil {
		return ""
	}
	n := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(text), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(text, n))
}

func toC(s string) *byte { return &append([]byte(s), 0)[0] }

func fromC(buffer []byte) string {
	text, _, _ := bytes.Cut(buffer, []byte{0})
	return strings.TrimSpace(string(text))
}
