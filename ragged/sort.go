package ragged

import (
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/primitive"
	"github.com/anywarp/anywarp/internal/try"
	"github.com/anywarp/anywarp/internal/typed"
)

// Sort sorts each row, stably. NaN sorts above every number, and the two zeros are equal.
func (t *Tensor[T]) Sort(direction ...array.Direction) *Tensor[T] {
	return t.sorted(orderOf(direction))
}

// SortFunc is [Tensor.Sort] in the order of a function, which follows the rules of array.SortFunc.
func (t *Tensor[T]) SortFunc(less func(a, b T) bool) *Tensor[T] {
	return t.sorted(primitive.Order{Less: formula.Binary(less)})
}

// SortWithIndexes is [Tensor.Sort], and the index that each of its results had in the flat values.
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

func (t *Tensor[T]) sorted(order primitive.Order) *Tensor[T] {
	return rowwise[T](t, func(rows *layer) *graph.Node { return graph.SortRows(t.node(), rows.cut(), order) })
}

func (t *Tensor[T]) sortWithIndexes(order primitive.Order) (result *Tensor[T], indexes ints, err error) {
	result, err = t.derive(func(*task) ([]*layer, *array.Array[T]) {
		layers := t.shape.all()
		keys, places := graph.SortRowsWithIndexes(t.node(), t.rows().cut(), order, dtype.Int32)
		try.Must(keys.Err())
		indexes = typed.Array[int32](places)
		return layers, typed.Array[T](keys)
	})
	if err != nil {
		indexes = typed.FailedArray[int32](err)
	}
	return result, indexes, err
}

// TransposeOrder sorts all the flat values, stably, and returns the index that
// each had. If they are the columns of a sparse matrix, the first result is the
// row ids of its transpose, and the second takes its entries from CSR to CSC.
func TransposeOrder(t *Tensor[int32]) (sorted, order *array.Array[int32], err error) {
	values := t.Values()
	keys, places := graph.SortRowsWithIndexes(t.node(), primitive.Rows{Count: 1, Length: values.Size()}, primitive.Order{}, dtype.Int32)
	return typed.Array[int32](keys), typed.Array[int32](places), keys.Err()
}
