package array

import (
	"github.com/anywarp/anywarp/internal/compose"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/graph"
)

// Sum adds up the elements along the given axes, or along all if none is given.
// A negative axis counts from the end. The folded axes are dropped, unless
// [Expr.KeepDims] follows. On one device, the same input always gives the same bits.
func (x Expr[T]) Sum(axes ...int) Expr[T] {
	return expr[T](graph.Reduce(formula.Sum, x.node(), axes))
}

// Prod is Sum with multiplication.
func (x Expr[T]) Prod(axes ...int) Expr[T] { return expr[T](compose.Prod(x.node(), axes)) }

// Mean is Sum divided by the number of elements, which must be floats.
func (x Expr[T]) Mean(axes ...int) Expr[T] {
	return expr[T](graph.Reduce(formula.Mean, x.node(), axes))
}

// Min returns the least element along the axes, or NaN if there is one. An empty
// axis is an error.
func (x Expr[T]) Min(axes ...int) Expr[T] {
	return expr[T](graph.Reduce(formula.Min, x.node(), axes))
}

// Max returns the greatest element along the axes, or NaN if there is one. An empty
// axis is an error.
func (x Expr[T]) Max(axes ...int) Expr[T] {
	return expr[T](graph.Reduce(formula.Max, x.node(), axes))
}

// ArgMin returns the index of the first element that is the Min. Over several
// axes, the index counts through them in row-major order.
func (x Expr[T]) ArgMin(axes ...int) Expr[int64] {
	return expr[int64](graph.Reduce(formula.ArgMin, x.node(), axes))
}

// ArgMax returns the index of the first element that is the Max. Over several
// axes, the index counts through them in row-major order.
func (x Expr[T]) ArgMax(axes ...int) Expr[int64] {
	return expr[int64](graph.Reduce(formula.ArgMax, x.node(), axes))
}

// Any reports whether some element along the axes is true, or is not zero.
func (x Expr[T]) Any(axes ...int) Expr[bool] { return expr[bool](compose.Any(x.node(), axes)) }

// All reports whether every element along the axes is true, or is not zero.
func (x Expr[T]) All(axes ...int) Expr[bool] { return expr[bool](compose.All(x.node(), axes)) }

// CountNonZero counts the elements along the axes that are true, or are not zero.
func CountNonZero[T Element](x Operand[T], axes ...int) Expr[int64] {
	return expr[int64](compose.CountNonZero(nodeOf(x), axes))
}

// Reduce is Sum with another operation, which follows the rules of [Scan]. Over
// several axes, it takes the elements in row-major order.
func Reduce[T Element](x Operand[T], identity T, op func(T, T) T, axes ...int) Expr[T] {
	f := graph.Fold{Op: formula.Call, Func: formula.Binary(op), Identity: Scalar(identity).node()}
	return expr[T](compose.Fold(nodeOf(x), f, axes))
}
