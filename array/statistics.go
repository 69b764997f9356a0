package array

import "github.com/anywarp/anywarp/internal/compose"

// Var returns the mean squared distance from the Mean along the axes. The
// elements must be real floats.
func (x Expr[T]) Var(axes ...int) Expr[T] { return expr[T](compose.Variance{}.Of(x.node(), axes)) }

// Std returns the square root of Var.
func (x Expr[T]) Std(axes ...int) Expr[T] {
	return expr[T](compose.Variance{Root: true}.Of(x.node(), axes))
}

// CorrectedVar is Var with a divisor of the number of elements less correction,
// which is NumPy's ddof. 1 gives the unbiased estimate from a sample.
func CorrectedVar[T Float](x Operand[T], correction float64, axes ...int) Expr[T] {
	return expr[T](compose.Variance{Correction: correction}.Of(nodeOf(x), axes))
}

// CorrectedStd returns the square root of [CorrectedVar].
func CorrectedStd[T Float](x Operand[T], correction float64, axes ...int) Expr[T] {
	return expr[T](compose.Variance{Correction: correction, Root: true}.Of(nodeOf(x), axes))
}

// Median returns the middle element along the axes, or the mean of the middle two.
// It is NaN if any is, or if there are none.
func Median[T Float](x Operand[T], axes ...int) Expr[T] {
	return expr[T](compose.Median(nodeOf(x), false, axes))
}

// Quantile returns the value that lies a fraction p of the way through the sorted
// elements along the axes, interpolating linearly. It is NaN if any is, or if there
// are none, and as in NumPy it may be NaN next to an infinity.
func Quantile[T Float](x Operand[T], p float64, axes ...int) Expr[T] {
	return expr[T](compose.Quantile(nodeOf(x), p, false, axes))
}

// Quantiles is [Quantile] for several fractions, along a new first axis. It sorts once.
func Quantiles[T Float](x Operand[T], fractions []float64, axes ...int) Expr[T] {
	return expr[T](compose.Quantiles(nodeOf(x), fractions, axes))
}
