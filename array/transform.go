package array

import (
	"unsafe"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/graph"
)

// Cast converts each element. Integers wrap and floats round to nearest, as in
// Go. A float goes to an integer by truncating, saturates if it is out of range,
// and gives 0 if it is NaN. Anything but zero is true.
func Cast[To, From Element](x Operand[From]) Expr[To] {
	return expr[To](graph.Cast(dtype.For[To](), nodeOf(x)))
}

// Where takes each element from x where the condition is true, and else from y.
func Where[T Element](condition Operand[bool], x, y Operand[T]) Expr[T] {
	return expr[T](graph.Where(dtype.For[T](), nodeOf(condition), nodeOf(x), nodeOf(y)))
}

// Map applies a Go function to each element, fused like any built-in one.
//
// The function is a top-level one, or a literal that captures nothing, in a file
// given to kernel.Register, and keeps to the kernel subset. If it would panic,
// reading the result gives the fault.
func Map[T, R Element](f func(T) R, x Operand[T]) Expr[R] {
	apply := func(out, x, _ []byte) {
		results := elementsOf[R](out)
		for i, v := range elementsOf[T](x)[:len(results)] {
			results[i] = f(v)
		}
	}
	return expr[R](graph.Call(dtype.For[R](), &formula.Func{Value: f, Arity: 1, Apply: apply}, nodeOf(x)))
}

// Map2 is [Map] over two operands, which are broadcast together. To give the
// function a run-time value, make one of them a [Scalar].
func Map2[T, U, R Element](f func(T, U) R, x Operand[T], y Operand[U]) Expr[R] {
	apply := func(out, x, y []byte) {
		results, seconds := elementsOf[R](out), elementsOf[U](y)
		for i, v := range elementsOf[T](x)[:len(results)] {
			results[i] = f(v, seconds[i])
		}
	}
	return expr[R](graph.Call(dtype.For[R](), &formula.Func{Value: f, Arity: 2, Apply: apply}, nodeOf(x), nodeOf(y)))
}

func elementsOf[T Element](bytes []byte) []T {
	var element T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(bytes))), len(bytes)/int(unsafe.Sizeof(element)))
}
