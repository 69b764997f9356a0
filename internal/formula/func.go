package formula

import (
	"reflect"
	"runtime"
	"strings"
	"unsafe"

	"github.com/anywarp/anywarp/internal/dtype"
)

// A Func is a user's Go function of one or two elements.
type Func struct {
	Value any // the func itself, which the compiler finds in its source
	Arity int
	// Apply calls Value natively on packed elements: out[i] = Value(x[i], y[i]).
	// A function of one element ignores y.
	Apply func(out, x, y []byte)
	// OnBits calls a function of two elements once. Their bits, and the result's,
	// are in the low end of a word, so none is a complex128.
	OnBits func(x, y uint64) uint64
}

// Is reports whether two Funcs, which may be nil, are the same function.
func (f *Func) Is(other *Func) bool {
	return f == other || f != nil && other != nil && reflect.TypeOf(f.Value) == reflect.TypeOf(other.Value) &&
		reflect.ValueOf(f.Value).Pointer() == reflect.ValueOf(other.Value).Pointer()
}

// Name returns the function's name, without its package.
func (f *Func) Name() string {
	name := runtime.FuncForPC(reflect.ValueOf(f.Value).Pointer()).Name()
	_, name, _ = strings.Cut(name[strings.LastIndexByte(name, '/')+1:], ".")
	return name
}

// Unary returns the Func of a function of one element.
func Unary[T, R any](f func(T) R) *Func {
	return &Func{Value: f, Arity: 1, Apply: func(out, x, _ []byte) {
		results := dtype.Elements[R](out)
		for i, v := range dtype.Elements[T](x)[:len(results)] {
			results[i] = f(v)
		}
	}}
}

// Binary returns the Func of a function of two elements.
func Binary[T, U, R any](f func(T, U) R) *Func {
	return &Func{Value: f, Arity: 2, Apply: func(out, x, y []byte) {
		results, seconds := dtype.Elements[R](out), dtype.Elements[U](y)
		for i, v := range dtype.Elements[T](x)[:len(results)] {
			results[i] = f(v, seconds[i])
		}
	}, OnBits: func(x, y uint64) uint64 { return bitsOf(f(fromBits[T](x), fromBits[U](y))) }}
}

func fromBits[T any](bits uint64) (element T) {
	switch p := unsafe.Pointer(&element); unsafe.Sizeof(element) {
	case 1:
		*(*uint8)(p) = uint8(bits)
	case 2:
		*(*uint16)(p) = uint16(bits)
	case 4:
		*(*uint32)(p) = uint32(bits)
	default:
		*(*uint64)(p) = bits
	}
	return element
}

func bitsOf[T any](element T) uint64 {
	switch p := unsafe.Pointer(&element); unsafe.Sizeof(element) {
	case 1:
		return uint64(*(*uint8)(p))
	case 2:
		return uint64(*(*uint16)(p))
	case 4:
		return uint64(*(*uint32)(p))
	default:
		return *(*uint64)(p)
	}
}
