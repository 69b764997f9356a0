package linalg

import (
	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/compose"
	"github.com/anywarp/anywarp/internal/typed"
)

// VecDot returns the inner product of two vectors, or of those along the last axis while the
// others broadcast. A complex x is conjugated. Like the norms, it is a reduction, and is fused
// with the expressions that feed it.
func VecDot[T array.Inexact](x, y array.Operand[T]) array.Expr[T] {
	return exprOf[T](compose.VecDot(typed.Node(x), typed.Node(y)))
}

// Norm returns the Euclidean length along the axes, or along all if none is given, which for
// a matrix is its Frobenius norm. It overflows or underflows only if the result does.
func Norm[T array.Float](x array.Operand[T], axes ...int) array.Expr[T] {
	return exprOf[T](compose.Norm(typed.Node(x), axes))
}

// Norm1 returns the sum of the magnitudes along the axes, or along all if none is given.
func Norm1[T array.Float](x array.Operand[T], axes ...int) array.Expr[T] {
	return exprOf[T](compose.Norm1(typed.Node(x), axes))
}

// NormInf returns the greatest magnitude along the axes, or along all if none is given. That of no elements is 0.
func NormInf[T array.Float](x array.Operand[T], axes ...int) array.Expr[T] {
	return exprOf[T](compose.NormInf(typed.Node(x), axes))
}
