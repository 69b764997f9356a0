package formula

import "unsafe"

// A Func is a user's Go function of one or two elements.
type Func struct {
	Value any // the func itself, which the compiler finds in its source
	Arity int
	// Apply calls Value natively on packed elements: out[i] = Value(x[i], y[i]).
	// A function of one element ignores y.
	Apply func(out, x, y []byte)
}

// Unary returns the Func of a function of one element.
func Unary[T, R any](f func(T) R) *Func {
	return &Func{Value: f, Arity: 1, Apply: func(out, x, _ []byte) {
		results := elementsOf[R](out)
		for i, v := range elementsOf[T](x)[:len(results)] {
			results[i] = f(v)
		}
	}}
}

// Binary returns the Func of a function of two elements.
func Binary[T, U, R any](f func(T, U) R) *Func {
	return &Func{Value: f, Arity: 2, Apply: func(out, x, y []byte) {
		results, seconds := elementsOf[R](out), elementsOf[U](y)
		for i, v := range elementsOf[T](x)[:len(results)] {
			results[i] = f(v, seconds[i])
		}
	}}
}

func elementsOf[T any](bytes []byte) []T {
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(bytes))), len(bytes)/int(unsafe.Sizeof(element)))
}
