package array

import (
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
	return expr[R](graph.Call(dtype.For[R](), formula.Unary(f), nodeOf(x)))
}

// Map2 is [Map] over two operands, which are broadcast together. To give the
// function a run-time value, make one of them a [Scalar].
func Map2[T, U, R Element](f func(T, U) R, x Operand[T], y Operand[U]) Expr[R] {
	return expr[R](graph.Call(dtype.For[R](), formula.Binary(f), nodeOf(x), nodeOf(y)))
}
