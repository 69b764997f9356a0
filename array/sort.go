package array

import (
	"slices"

	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/primitive"
)

// A Direction is which way a sort goes.
type Direction bool

// The directions. Either way, equal elements keep their order.
const (
	Ascending  Direction = false // the default
	Descending Direction = true
)

func orderOf(direction []Direction) primitive.Order {
	return primitive.Order{Descending: slices.Contains(direction, Descending)}
}

// Sort sorts along an axis, stably. NaN sorts above every number, and the two zeros are equal.
func Sort[T Ordered](x Operand[T], axis int, direction ...Direction) Expr[T] {
	return expr[T](graph.Sort(nodeOf(x), axis, orderOf(direction)))
}

// ArgSort returns, for each element of [Sort]'s result, its index along the axis in x.
func ArgSort[T Ordered](x Operand[T], axis int, direction ...Direction) Expr[int64] {
	return expr[int64](graph.ArgSort(nodeOf(x), axis, orderOf(direction)))
}

// SortFunc is [Sort] in the order of a function, which follows the rules of
// [Map] and reports whether a goes strictly before b. If that is not a consistent
// order, the result may repeat some elements and lose others.
func SortFunc[T Ordered](x Operand[T], less func(a, b T) bool, axis int) Expr[T] {
	return expr[T](graph.Sort(nodeOf(x), axis, primitive.Order{Less: formula.Binary(less)}))
}

// ArgSortFunc is [ArgSort] for [SortFunc].
func ArgSortFunc[T Ordered](x Operand[T], less func(a, b T) bool, axis int) Expr[int64] {
	return expr[int64](graph.ArgSort(nodeOf(x), axis, primitive.Order{Less: formula.Binary(less)}))
}
