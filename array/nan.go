package array

import (
	"github.com/anywarp/anywarp/internal/compose"
	"github.com/anywarp/anywarp/internal/formula"
)

// NaNToNum returns x with 0 for each NaN, and the lowest or the highest of its
// [Limits] for each infinity. It treats the two parts of a complex number apart.
func NaNToNum[T Inexact](x Operand[T]) Expr[T] { return expr[T](compose.NaNToNum(nodeOf(x))) }

// NaNSum is the Sum of the elements that are not NaN.
func NaNSum[T Inexact](x Operand[T], axes ...int) Expr[T] {
	return expr[T](compose.ReplaceNaN(nodeOf(x), 0)).Sum(axes...)
}

// NaNProd is the Prod of the elements that are not NaN.
func NaNProd[T Inexact](x Operand[T], axes ...int) Expr[T] {
	return expr[T](compose.ReplaceNaN(nodeOf(x), 1)).Prod(axes...)
}

// NaNCumSum is [CumSum] with each NaN taken as 0.
func NaNCumSum[T Inexact](x Operand[T], axis int, mode ...ScanMode) Expr[T] {
	return CumSum(expr[T](compose.ReplaceNaN(nodeOf(x), 0)), axis, mode...)
}

// NaNMean is the Mean of the elements that are not NaN. If all are, so is it.
func NaNMean[T Inexact](x Operand[T], axes ...int) Expr[T] {
	return expr[T](compose.NaNMean(nodeOf(x), axes))
}

// NaNMin is the Min of the elements that are not NaN. If all are, so is it.
func NaNMin[T Float](x Operand[T], axes ...int) Expr[T] {
	return expr[T](compose.NaNExtreme(formula.Min, nodeOf(x), axes))
}

// NaNMax is the Max of the elements that are not NaN. If all are, so is it.
func NaNMax[T Float](x Operand[T], axes ...int) Expr[T] {
	return expr[T](compose.NaNExtreme(formula.Max, nodeOf(x), axes))
}

// NaNArgMin is the ArgMin of the elements that are not NaN. If all are, it is
// their number, so that using it as an index is a fault.
func NaNArgMin[T Float](x Operand[T], axes ...int) Expr[int64] {
	return expr[int64](compose.NaNArgExtreme(formula.Min, nodeOf(x), axes))
}

// NaNArgMax is [NaNArgMin] for the greatest.
func NaNArgMax[T Float](x Operand[T], axes ...int) Expr[int64] {
	return expr[int64](compose.NaNArgExtreme(formula.Max, nodeOf(x), axes))
}

// NaNVar is the Var of the elements that are not NaN. If all are, so is it.
func NaNVar[T Float](x Operand[T], axes ...int) Expr[T] { return CorrectedNaNVar(x, 0, axes...) }

// NaNStd returns the square root of [NaNVar].
func NaNStd[T Float](x Operand[T], axes ...int) Expr[T] { return CorrectedNaNStd(x, 0, axes...) }

// CorrectedNaNVar is the [CorrectedVar] of the elements that are not NaN. It is NaN
// unless there are more of those than the correction.
func CorrectedNaNVar[T Float](x Operand[T], correction float64, axes ...int) Expr[T] {
	return expr[T](compose.Variance{Correction: correction, SkipsNaN: true}.Of(nodeOf(x), axes))
}

// CorrectedNaNStd returns the square root of [CorrectedNaNVar].
func CorrectedNaNStd[T Float](x Operand[T], correction float64, axes ...int) Expr[T] {
	return expr[T](compose.Variance{Correction: correction, SkipsNaN: true, Root: true}.Of(nodeOf(x), axes))
}

// NaNMedian is the [Median] of the elements that are not NaN. If all are, so is it.
func NaNMedian[T Float](x Operand[T], axes ...int) Expr[T] {
	return expr[T](compose.Median(nodeOf(x), true, axes))
}

// NaNQuantile is the [Quantile] of the elements that are not NaN. If all are, so is it.
func NaNQuantile[T Float](x Operand[T], p float64, axes ...int) Expr[T] {
	return expr[T](compose.Quantile(nodeOf(x), p, true, axes))
}
