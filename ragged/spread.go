package ragged

import (
	"math"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/try"
)

// Spread returns the lazy tensor in which each element has the value given for its row.
func Spread[T array.Ordered](shape *Shape, perRow array.Operand[T]) *Tensor[T] {
	return New(shape, try.Lazily(func() array.Expr[T] {
		return array.Take(oneEach(shape, -2, "values for rows", perRow), shape.into(-1).rowIDs(), 0)
	}))
}

// AddPerRow adds alpha times the value given for each row to its elements.
func (t *Tensor[T]) AddPerRow(perRow array.Operand[T], alpha T) *Tensor[T] {
	return New(t.Shape(), t.Values().Add(Spread(t.Shape(), perRow).Values().MulScalar(alpha)))
}

// Normalize divides each row by its sum plus the type's machine epsilon.
func Normalize[T array.Float](t *Tensor[T]) *Tensor[T] {
	fraction := map[dtype.Type]int{dtype.BFloat16: 7, dtype.Float16: 10, dtype.Float32: 23, dtype.Float64: 52}[dtype.For[T]()]
	sums := t.Sum().AddScalar(fromFloat[T](math.Ldexp(1, -fraction)))
	return New(t.Shape(), t.Values().Div(Spread(t.Shape(), sums).Values()))
}

// LogNormalize subtracts from each row its [LogSumExp].
func LogNormalize[T array.Float](t *Tensor[T]) *Tensor[T] {
	return New(t.Shape(), t.Values().Sub(Spread(t.Shape(), LogSumExp(t)).Values()))
}
