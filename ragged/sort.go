package ragged

import (
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/primitive"
)

// Sort sorts each row, stably. NaN sorts above every number, and the two zeros are equal.
func (t *Tensor[T]) Sort(direction ...array.Direction) *Tensor[T] {
	return sorted[T](t, orderOf(direction), dtype.Invalid)
}

// SortFunc is [Tensor.Sort] in the order of a function, which follows the rules of array.SortFunc.
func (t *Tensor[T]) SortFunc(less func(a, b T) bool) *Tensor[T] {
	return sorted[T](t, primitive.Order{Less: formula.Binary(less)}, dtype.Invalid)
}

// ArgSort returns, for each element of [Tensor.Sort]'s result, its index in the flat values.
func (t *Tensor[T]) ArgSort(direction ...array.Direction) *Tensor[int32] {
	return sorted[int32](t, orderOf(direction), dtype.Int32)
}

// SortWithIndexes gives the results of [Tensor.Sort] and [Tensor.ArgSort] from one sort.
func (t *Tensor[T]) SortWithIndexes(direction ...array.Direction) (*Tensor[T], *array.Array[int32], error) {
	return t.sortWithIndexes(orderOf(direction))
}

// SortFuncWithIndexes is [Tensor.SortWithIndexes] for [Tensor.SortFunc].
func (t *Tensor[T]) SortFuncWithIndexes(less func(a, b T) bool) (*Tensor[T], *array.Array[int32], error) {
	return t.sortWithIndexes(primitive.Order{Less: formula.Binary(less)})
}

func orderOf(direction []array.Direction) primitive.Order {
	return primitive.Order{Descending: slices.Contains(direction, array.Descending)}
}

func sorted[R, T array.Element](t *Tensor[T], order primitive.Order, indexes dtype.Type) *Tensor[R] {
	return rowwise[R](t, func(rows *layer) *graph.Node { return graph.SortRows(t.node(), rows.cut(), order, indexes) })
}

func (t *Tensor[T]) sortWithIndexes(order primitive.Order) (result *Tensor[T], indexes ints, err error) {
	result, err = t.derive(func(*task) ([]*layer, *array.Array[T]) {
		layers := t.shape.all()
		keys, places := graph.SortRowsWithIndexes(t.node(), t.rows().cut(), order, dtype.Int32)
		must(keys.Err())
		indexes = arrayOf[int32](places)
		return layers, arrayOf[T](keys)
	})
	if err != nil {
		indexes = failedArray[int32](err)
	}
	return result, indexes, err
}

// TransposeOrder returns the indexes that put all the flat values in order,
// stably. If those are the columns of a sparse matrix, that takes it from CSR to CSC.
func TransposeOrder(t *Tensor[int32]) array.Expr[int32] {
	return exprOf[int32](graph.Sort(t.node(), 0, primitive.Order{}, dtype.Int32))
}
