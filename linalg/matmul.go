package linalg

import (
	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/compose"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/gemm"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/typed"
)

// MatMul returns the matrix product, as NumPy's a @ b does. The last two axes of each
// factor are a matrix, and those before them broadcast. A vector is a row on the left
// or a column on the right, and the result lacks that axis.
func MatMul[T array.Inexact](a, b array.Operand[T], options ...Option) array.Expr[T] {
	left := typed.Node(a)
	return exprOf[T](compose.MatMul(left, typed.Node(b), settingsOf(left, options)))
}

// MatMulAs is [MatMul] that gives its sums unrounded. Name their type, which is float32
// for the 16-bit floats, and int32, which wraps, for int8: MatMulAs[float32](a, b).
func MatMulAs[R float32 | float64 | int32, T array.Float | int8](a, b array.Operand[T], options ...Option) array.Expr[R] {
	if t, want := dtype.For[T](), dtype.For[R](); want != gemm.SumType(t) {
		return exprOf[R](graph.Failed(graph.TypeErrorf("products of %s elements are summed in %s, not %s; Cast the factors or the result", t, gemm.SumType(t), want)))
	}
	return exprOf[R](sumsOf(a, b, options))
}

func sumsOf[T array.Float | int8](a, b array.Operand[T], options []Option) *graph.Node {
	left := typed.Node(a)
	return graph.MatMul(gemm.SumType(dtype.For[T]()), left, typed.Node(b), settingsOf(left, options))
}

// TensorDot sums the products of a and b over pairs of axes, one from each list. The
// result has a's other axes, and then b's. With no axes, it is the outer product.
func TensorDot[T array.Inexact](a, b array.Operand[T], aAxes, bAxes []int, options ...Option) array.Expr[T] {
	left := typed.Node(a)
	return exprOf[T](compose.TensorDot(left, typed.Node(b), aAxes, bAxes, settingsOf(left, options)))
}
