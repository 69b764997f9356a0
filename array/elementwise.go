package array

import "github.com/anywarp/anywarp/internal/compose"

// Clip returns Minimum(Maximum(x, low), high).
func Clip[T Ordered](x, low, high Operand[T]) Expr[T] {
	return expr[T](compose.Clip(nodeOf(x), nodeOf(low), nodeOf(high)))
}

// ClipScalar is [Clip] with scalars.
func ClipScalar[T Ordered](x Operand[T], low, high T) Expr[T] {
	return Clip(x, Scalar(low), Scalar(high))
}

// Reciprocal returns 1 / x.
func Reciprocal[T Inexact](x Operand[T]) Expr[T] { return expr[T](compose.Reciprocal(nodeOf(x))) }

// LogAddExp returns Log(Exp(x) + Exp(y)), without overflow on the way.
func LogAddExp[T Float](x, y Operand[T]) Expr[T] {
	return expr[T](compose.LogAddExp(nodeOf(x), nodeOf(y)))
}

// Nextafter returns the float next to x in the direction of y, or y if they are equal.
func Nextafter[T Float](x, y Operand[T]) Expr[T] {
	return expr[T](compose.Nextafter(nodeOf(x), nodeOf(y)))
}

// Signbit reports whether x's sign bit is set, as that of -0 is.
func Signbit[T Float](x Operand[T]) Expr[bool] { return expr[bool](compose.Signbit(nodeOf(x))) }

// IsClose reports whether |x - y| <= absolute + relative*|y|. An infinity is close
// only to itself, and NaN to nothing. NumPy's tolerances are 1e-5 and 1e-8.
func IsClose[T Inexact](x, y Operand[T], relative, absolute float64) Expr[bool] {
	return expr[bool](compose.IsClose(nodeOf(x), nodeOf(y), relative, absolute))
}

// AllClose waits for the queue, and reports whether [IsClose] holds for every element.
func AllClose[T Inexact](x, y Operand[T], relative, absolute float64) (bool, error) {
	return IsClose(x, y, relative, absolute).All().Item()
}

// Interp returns the height at each x of the broken line through some points, given
// as two vectors. Their xs must ascend. Beyond the first and the last, the line is level.
func Interp[T Float](x, xs, ys Operand[T]) Expr[T] {
	return expr[T](compose.Interp(nodeOf(x), nodeOf(xs), nodeOf(ys)))
}
