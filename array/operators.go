package array

import (
	"github.com/anywarp/anywarp/internal/compose"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/graph"
)

func apply1[R, T Element](op formula.Op, x Operand[T]) Expr[R] {
	return expr[R](graph.Apply(op, nodeOf(x)))
}

func apply2[R, T Element](op formula.Op, x, y Operand[T]) Expr[R] {
	return expr[R](graph.Apply(op, nodeOf(x), nodeOf(y)))
}

// Add returns x + y. For bools, that is Or.
func (x Expr[T]) Add(y Operand[T]) Expr[T] { return apply2[T, T](formula.Add, x, y) }

// AddScalar is Add with a scalar.
func (x Expr[T]) AddScalar(y T) Expr[T] { return x.Add(Scalar(y)) }

// Sub returns x - y.
func (x Expr[T]) Sub(y Operand[T]) Expr[T] { return apply2[T, T](formula.Sub, x, y) }

// SubScalar is Sub with a scalar.
func (x Expr[T]) SubScalar(y T) Expr[T] { return x.Sub(Scalar(y)) }

// Mul returns x * y. For bools, that is And.
func (x Expr[T]) Mul(y Operand[T]) Expr[T] { return apply2[T, T](formula.Mul, x, y) }

// MulScalar is Mul with a scalar.
func (x Expr[T]) MulScalar(y T) Expr[T] { return x.Mul(Scalar(y)) }

// Div returns x / y. For integers, that is FloorDiv.
func (x Expr[T]) Div(y Operand[T]) Expr[T] { return apply2[T, T](formula.Div, x, y) }

// DivScalar is Div with a scalar.
func (x Expr[T]) DivScalar(y T) Expr[T] { return x.Div(Scalar(y)) }

// FloorDiv returns x / y rounded down, as Python's // does. An integer divided by zero gives 0.
func (x Expr[T]) FloorDiv(y Operand[T]) Expr[T] { return apply2[T, T](formula.FloorDiv, x, y) }

// FloorDivScalar is FloorDiv with a scalar.
func (x Expr[T]) FloorDivScalar(y T) Expr[T] { return x.FloorDiv(Scalar(y)) }

// Mod returns the remainder of FloorDiv, which has the sign of y.
func (x Expr[T]) Mod(y Operand[T]) Expr[T] { return apply2[T, T](formula.Mod, x, y) }

// ModScalar is Mod with a scalar.
func (x Expr[T]) ModScalar(y T) Expr[T] { return x.Mod(Scalar(y)) }

// Pow returns x to the power y.
func (x Expr[T]) Pow(y Operand[T]) Expr[T] { return apply2[T, T](formula.Pow, x, y) }

// PowScalar is Pow with a scalar. Of real floats, the powers 2, 3, -1 and 0.5 are
// products, a quotient and a root, which cost far less.
func (x Expr[T]) PowScalar(y T) Expr[T] {
	switch p := any(y).(type) {
	case float64:
		return expr[T](compose.Power(x.node(), p))
	case float32:
		return expr[T](compose.Power(x.node(), float64(p)))
	case interface{ Float32() float32 }:
		return expr[T](compose.Power(x.node(), float64(p.Float32())))
	}
	return x.Pow(Scalar(y))
}

// Neg returns -x.
func (x Expr[T]) Neg() Expr[T] { return apply1[T, T](formula.Neg, x) }

// Equal returns x == y.
func (x Expr[T]) Equal(y Operand[T]) Expr[bool] { return apply2[bool, T](formula.Equal, x, y) }

// EqualScalar is Equal with a scalar.
func (x Expr[T]) EqualScalar(y T) Expr[bool] { return x.Equal(Scalar(y)) }

// NotEqual returns x != y.
func (x Expr[T]) NotEqual(y Operand[T]) Expr[bool] { return apply2[bool, T](formula.NotEqual, x, y) }

// NotEqualScalar is NotEqual with a scalar.
func (x Expr[T]) NotEqualScalar(y T) Expr[bool] { return x.NotEqual(Scalar(y)) }

// Less returns x < y.
func (x Expr[T]) Less(y Operand[T]) Expr[bool] { return apply2[bool, T](formula.Less, x, y) }

// LessScalar is Less with a scalar.
func (x Expr[T]) LessScalar(y T) Expr[bool] { return x.Less(Scalar(y)) }

// LessEqual returns x <= y.
func (x Expr[T]) LessEqual(y Operand[T]) Expr[bool] {
	return apply2[bool, T](formula.LessEqual, x, y)
}

// LessEqualScalar is LessEqual with a scalar.
func (x Expr[T]) LessEqualScalar(y T) Expr[bool] { return x.LessEqual(Scalar(y)) }

// Greater returns x > y.
func (x Expr[T]) Greater(y Operand[T]) Expr[bool] {
	return expr[bool](graph.ApplyReversed(formula.Less, x.node(), nodeOf(y)))
}

// GreaterScalar is Greater with a scalar.
func (x Expr[T]) GreaterScalar(y T) Expr[bool] { return x.Greater(Scalar(y)) }

// GreaterEqual returns x >= y.
func (x Expr[T]) GreaterEqual(y Operand[T]) Expr[bool] {
	return expr[bool](graph.ApplyReversed(formula.LessEqual, x.node(), nodeOf(y)))
}

// GreaterEqualScalar is GreaterEqual with a scalar.
func (x Expr[T]) GreaterEqualScalar(y T) Expr[bool] { return x.GreaterEqual(Scalar(y)) }
