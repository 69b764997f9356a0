package dense

import (
	"github.com/anywarp/anywarp/internal/kernels/scalar"
	"github.com/anywarp/anywarp/simt"
)

// Sum adds up each row. Like the other reductions, it needs Splits*Rows
// partials and a zeroed arrival count for each block of rows, if the team is Split.
func Sum[T scalar.Number](t simt.Thread, team Team, m Matrix, partials []T, arrivals []uint32, load Load[T], store Store[T]) {
	reduceBy(t, team, m, partials, arrivals, load, store, 0, func(x, y T) T { return x + y })
}

// Min finds the least element of each row.
func Min[T scalar.Number](t simt.Thread, team Team, m Matrix, partials []T, arrivals []uint32, load Load[T], store Store[T]) {
	reduceBy(t, team, m, partials, arrivals, load, store, scalar.Highest[T](), func(x, y T) T { return min(x, y) })
}

// Max finds the greatest element of each row.
func Max[T scalar.Number](t simt.Thread, team Team, m Matrix, partials []T, arrivals []uint32, load Load[T], store Store[T]) {
	reduceBy(t, team, m, partials, arrivals, load, store, scalar.Lowest[T](), func(x, y T) T { return max(x, y) })
}

func reduceBy[T any](
	t simt.Thread, team Team, m Matrix, partials []T, arrivals []uint32, load Load[T], store Store[T],
	identity T, combine func(T, T) T,
) {
	reduce(t, team, m, partials, arrivals, load, identity,
		func(total, v T, _ int) T { return combine(total, v) },
		combine,
		func(row Index, total T) { store(row, Index{}, total) })
}

// A Found is an element and its column.
type Found[T any] struct {
	Value  T
	Column int
}

// ArgMin finds the column of each row's first NaN, or else its first least element.
func ArgMin[T scalar.Number](t simt.Thread, team Team, m Matrix, partials []Found[T], arrivals []uint32, load Load[T], store Store[int]) {
	search(t, team, m, partials, arrivals, load, store, scalar.Highest[T](), below[T])
}

// ArgMax finds the column of each row's first NaN, or else its first greatest element.
func ArgMax[T scalar.Number](t simt.Thread, team Team, m Matrix, partials []Found[T], arrivals []uint32, load Load[T], store Store[int]) {
	search(t, team, m, partials, arrivals, load, store, scalar.Lowest[T](), above[T])
}

// below and above let a NaN beat every number, and nothing beat a NaN.

func below[T scalar.Number](x, y T) bool {
	loses := x >= y
	return !loses && y == y
}

func above[T scalar.Number](x, y T) bool {
	loses := x <= y
	return !loses && y == y
}

// search starts from the worst value at column 0. If nothing beats it, the whole
// row has that value, and column 0 is the answer.
func search[T any](
	t simt.Thread, team Team, m Matrix, partials []Found[T], arrivals []uint32, load Load[T], store Store[int],
	worst T, beats func(x, y T) bool,
) {
	reduce(t, team, m, partials, arrivals, load, Found[T]{Value: worst},
		func(best Found[T], v T, column int) Found[T] {
			if beats(v, best.Value) {
				return Found[T]{v, column}
			}
			return best
		},
		func(x, y Found[T]) Found[T] {
			if beats(y.Value, x.Value) || !beats(x.Value, y.Value) && y.Column < x.Column {
				return y
			}
			return x
		},
		func(row Index, best Found[T]) { store(row, Index{}, best.Column) })
}
