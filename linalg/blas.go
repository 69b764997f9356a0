package linalg

import (
	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/compose"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/typed"
)

// Axpby returns alpha*x + beta*y, where y broadcasts to x's shape. As in BLAS, a term
// whose factor is 0 is left out, NaNs and all, and with a beta of 0, y may be nil.
// For the 16-bit floats, it is computed in float32 and rounded once.
func Axpby[T array.Float](alpha float64, x array.Operand[T], beta float64, y array.Operand[T]) array.Expr[T] {
	return exprOf[T](combine(alpha, typed.Node(x), beta, y))
}

func combine[T array.Float](alpha float64, x *graph.Node, beta float64, y array.Operand[T]) *graph.Node {
	if beta == 0 {
		return compose.Scaled(alpha, x)
	}
	return compose.AddOnto(compose.Scaled(alpha, x), compose.Scaled(beta, typed.Node(y)))
}

// Gemv is [Gemm] for a matrix a, or a stack of them, and a vector x.
func Gemv[T array.Float](alpha float64, a, x array.Operand[T], beta float64, y array.Operand[T], options ...Option) array.Expr[T] {
	if left, right := typed.Node(a), typed.Node(x); left.Err() == nil && right.Err() == nil && (len(left.Shape) < 2 || len(right.Shape) != 1) {
		return exprOf[T](graph.Failed(layout.Errorf("shapes %v and %v are not a matrix's and a vector's", left.Shape, right.Shape)))
	}
	return Gemm(alpha, a, x, beta, y, options...).Expr
}

// Gemm returns alpha*MatMul(a, b) + beta*c, by the rules of [Axpby]. To update c in
// place, as BLAS does, follow it with Into(c).
func Gemm[T array.Float](alpha float64, a, b array.Operand[T], beta float64, c array.Operand[T], options ...Option) Affine[T] {
	return affineOf[T](combine(alpha, sumsOf(a, b, options), beta, c))
}

// An Affine is the result of [Gemm]: an expression like any other, with methods for the rest
// of a neural network's layer. For the 16-bit floats, those go on from its float32 value.
//
// To save the pre-activation, give array.Assign both it and its activation. They share one product.
type Affine[T array.Float] struct {
	array.Expr[T]
	unrounded *graph.Node
}

func affineOf[T array.Float](n *graph.Node) Affine[T] { return Affine[T]{exprOf[T](n), n} }

// Bias adds a term that broadcasts to x's shape. A vector has an element for each
// column, and shape (rows, 1) one for each row.
func (x Affine[T]) Bias(bias array.Operand[T]) Affine[T] {
	return affineOf[T](compose.AddOnto(x.unrounded, typed.Node(bias)))
}

// ReLU returns the greater of x and 0, or NaN if x is.
func (x Affine[T]) ReLU() array.Expr[T] { return exprOf[T](compose.ReLU(x.unrounded)) }

// GELU returns x/2 * (1 + tanh(sqrt(2/π) * (x + 0.044715 x³))), as hipBLASLt and cuBLASLt do.
func (x Affine[T]) GELU() array.Expr[T] { return exprOf[T](compose.GELU(x.unrounded)) }
