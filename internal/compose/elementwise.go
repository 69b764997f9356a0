package compose

import (
	"math"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/kernels/scalar"
)

// Clip returns x, but no less than low, and then no more than high.
func Clip(x, low, high *node) *node { return minimum(maximum(x, low), high) }

// Reciprocal returns 1 / x.
func Reciprocal(x *node) *node { return div(like(x, 1), x) }

// Power returns real floats to the power p. The common powers that cheaper
// operations give as accurately as Pow, and with its special values, do without it.
func Power(x *node, p float64) *node {
	switch p {
	case 2:
		return mul(x, x)
	case 3:
		wide := widened(x)
		return narrowed(mul(mul(wide, wide), wide), x)
	case -1:
		return Reciprocal(x)
	case 0.5: // Pow makes -0 and -Inf positive, and Sqrt does not
		return magnitude(where(isInf(x), x, graph.Apply(formula.Sqrt, x)))
	}
	return graph.Apply(formula.Pow, x, like(x, p))
}

// LogAddExp returns log(exp(x) + exp(y)).
func LogAddExp(x, y *node) *node {
	a, b := widened(x), widened(y)
	high := maximum(a, b)
	gap := where(equal(a, b), like(a, 0), sub(minimum(a, b), high)) // as equal infinities have no difference
	return narrowed(add(high, graph.Apply(formula.Log1p, exp(gap))), x)
}

var nextAfter = map[dtype.Type]*formula.Func{
	dtype.Float16:  formula.Binary(scalar.NextAfterFloat16),
	dtype.BFloat16: formula.Binary(scalar.NextAfterBFloat16),
	dtype.Float32:  formula.Binary(scalar.NextAfterFloat32),
	dtype.Float64:  formula.Binary(scalar.NextAfterFloat64),
}

// Nextafter returns the float next to x, toward y.
func Nextafter(x, y *node) *node { return graph.Call(typeOf(x), nextAfter[typeOf(x)], x, y) }

// Copysign returns the magnitude of x with the sign of y, even that of a 16-bit NaN.
func Copysign(x, y *node) *node {
	if typeOf(y) == dtype.Float16 {
		y = where(Signbit(y), like(y, -1), like(y, 1))
	}
	return graph.Apply(formula.Copysign, x, y)
}

// Signbit reports whether x's sign bit is set.
func Signbit(x *node) *node {
	switch typeOf(x) { // since a device may drop a NaN's sign as it widens it
	case dtype.Float16:
		return graph.Call(dtype.Bool, formula.Unary(scalar.SignbitFloat16), x)
	case dtype.BFloat16:
		return graph.Call(dtype.Bool, formula.Unary(scalar.SignbitBFloat16), x)
	}
	return less(graph.Apply(formula.Copysign, like(x, 1), x), like(x, 0))
}

func magnitude(x *node) *node {
	if typeOf(x).IsComplex() {
		return graph.Magnitude(x)
	}
	return graph.Apply(formula.Abs, x)
}

// IsClose reports whether x equals y, or y is finite and |x - y| <= absolute + relative*|y|.
func IsClose(x, y *node, relative, absolute float64) *node {
	x, y = widened(x), widened(y)
	size := magnitude(y)
	near := lessEqual(magnitude(sub(x, y)), add(like(size, absolute), mul(like(size, relative), size)))
	return or(and(near, isFinite(y)), equal(x, y))
}

// Interp evaluates at x the broken line through some points, whose xs ascend.
func Interp(x, xs, ys *node) *node {
	switch err := firstError(x, xs, ys); {
	case err != nil:
		return graph.Failed(err)
	case len(xs.Shape) != 1 || len(ys.Shape) != 1 || xs.Shape[0] != ys.Shape[0] || xs.Shape[0] == 0:
		return badShape("the points' coordinates have shapes %v and %v, but must be vectors of one length, and not empty", xs.Shape, ys.Shape)
	}
	after := graph.SearchSorted(xs, x, true)
	left, right := maximum(sub(after, integer(1)), integer(0)), minimum(after, integer(xs.Shape[0]-1))
	pick := func(table, i *node) *node { return widened(graph.Take(table, i, 0)) }
	at, x0, x1, y0, y1 := widened(x), pick(xs, left), pick(xs, right), pick(ys, left), pick(ys, right)
	slope := div(sub(y1, y0), sub(x1, x0))
	y := add(mul(slope, sub(at, x0)), y0)
	y = where(isNaN(y), add(mul(slope, sub(at, x1)), y1), y) // an infinity may spoil only one side
	y = where(or(or(equal(left, right), equal(at, x0)), and(isNaN(y), equal(y0, y1))), y0, y)
	return narrowed(where(isNaN(at), like(y, math.NaN()), y), x)
}
