package opencl

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/dylib"
	"github.com/anywarp/anywarp/internal/sdk"
)

// A loader is the ICD loader, which passes each call to a vendor's library.
type loader struct {
	addresses []uintptr // indexed by function
}

func openLoader() (*loader, error) {
	library, err := sdk.Load(sdk.OpenCLLoader)
	if err != nil {
		return nil, err
	}
	l := &loader{addresses: make([]uintptr, len(symbols))}
	for f, symbol := range symbols {
		if l.addresses[f] = library.Symbol(symbol); l.addresses[f] == 0 {
			return nil, fmt.Errorf("%s, found through %s, has no %s; install a loader for OpenCL 1.2 or later", library.Path, library.Via, symbol)
		}
	}
	return l, nil
}

// invoke calls a function with the arguments in first, and then the rest.
// Pointers are passed as for [dylib.Call].
//
//go:uintptrescapes
func (l *loader) invoke(f function, first []uintptr, rest ...uintptr) uintptr {
	return dylib.Call(l.addresses[f], slices.Concat(first, rest)...)
}

// call calls a function that returns a status.
//
//go:uintptrescapes
func (l *loader) call(f function, args ...uintptr) error {
	return failure(f, status(dylib.Call(l.addresses[f], args...)))
}

// create calls a function that returns an object, and supplies its last
// parameter, which receives the status.
//
//go:uintptrescapes
func (l *loader) create(f function, args ...uintptr) (uintptr, error) {
	var code status
	object := l.invoke(f, args, uintptr(unsafe.Pointer(&code)))
	return object, failure(f, code)
}

// release drops a reference to an object, which fails only for a bad handle.
func (l *loader) release(f function, object uintptr) { _ = l.call(f, object) }

// A callError is a status other than success.
type callError struct {
	function function
	code     status
}

func failure(f function, code status) error {
	if code == success {
		return nil
	}
	return &callError{f, code}
}

func (e *callError) Error() string { return symbols[e.function] + ": " + e.code.name() }

func (e *callError) Is(target error) bool {
	return target == backend.ErrOutOfMemory && (e.code == allocationFailure || e.code == outOfHostMemory)
}

func (s status) name() string { return cmp.Or(statusNames[s], fmt.Sprintf("error %d", int32(s))) }

// prefixed names the backend in an error, which may be nil.
func prefixed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("opencl: %w", err)
}

// statusOf returns the driver's code within err, or success if there is none.
func statusOf(err error) status {
	if e, ok := errors.AsType[*callError](err); ok {
		return e.code
	}
	return success
}

// A query reads the properties of an object through one of the clGet...Info
// functions. It keeps the first failure, and gives zeros for what failed.
type query struct {
	loader   *loader
	function function
	subject  []uintptr // the arguments that come before the property
	err      error
}

func (l *loader) query(f function, subject ...uintptr) *query {
	return &query{loader: l, function: f, subject: subject}
}

//go:uintptrescapes
func (q *query) get(property, size, value, sizeNeeded uintptr) {
	code := status(q.loader.invoke(q.function, q.subject, property, size, value, sizeNeeded))
	q.err = cmp.Or(q.err, failure(q.function, code))
}

// scalar reads a property whose C type is the size of T.
func scalar[T any](q *query, property uintptr) (value T) {
	q.get(property, unsafe.Sizeof(value), uintptr(unsafe.Pointer(&value)), 0)
	return value
}

// array reads a property that has any number of elements.
func array[T any](q *query, property uintptr) []T {
	var size uintptr
	if q.get(property, 0, 0, uintptr(unsafe.Pointer(&size))); size == 0 {
		return nil
	}
	values := make([]T, size/unsafe.Sizeof(*new(T)))
	q.get(property, uintptr(len(values))*unsafe.Sizeof(values[0]), uintptr(unsafe.Pointer(unsafe.SliceData(values))), 0)
	return values
}

func (q *query) text(property uintptr) string { return dylib.Text(array[byte](q, property)) }

// handles calls clGetPlatformIDs or clGetDeviceIDs, for which finding none is a
// failure with the given code.
func (l *loader) handles(f function, none status, subject ...uintptr) ([]uintptr, error) {
	var count uint32
	err := failure(f, status(l.invoke(f, subject, 0, 0, uintptr(unsafe.Pointer(&count)))))
	if statusOf(err) == none {
		return nil, nil
	}
	if err != nil || count == 0 {
		return nil, err
	}
	handles := make([]uintptr, count)
	if code := status(l.invoke(f, subject, uintptr(count), uintptr(unsafe.Pointer(&handles[0])), 0)); code != success {
		return nil, failure(f, code)
	}
	return handles, nil
}
