package ragged

import (
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/try"
)

// RemoveAxis puts the contents of each item on an axis in that item's place.
// Two axes must remain. Removing the last turns the rows into elements.
func (s *Shape) RemoveAxis(axis int) (*Shape, error) {
	return makeShape(s.Queue(), func(w *task) []*layer { return w.without(s.deep(), s.anyAxis(axis)) })
}

// RemoveAxis is [Shape.RemoveAxis] of any axis but the last, with a copy of the values.
func (t *Tensor[T]) RemoveAxis(axis int) (*Tensor[T], error) {
	return t.derive(func(w *task) ([]*layer, *array.Array[T]) {
		layers := w.without(t.shape.deep(), t.shape.axis(axis, 0, t.shape.NumAxes()-2))
		return layers, try.Get(t.values.Eval())
	})
}

func (w *task) without(layers []*layer, axis int) []*layer {
	switch axis {
	case 0:
		return layers[1:]
	case len(layers):
		return layers[:axis-1]
	}
	return slices.Concat(layers[:axis-1], []*layer{w.join(layers[axis-1], layers[axis])}, layers[axis+1:])
}

// Unsqueeze puts each item on an axis in a list of its own. On axis 0, it puts
// them all in one list. RemoveAxis of the same axis, counted from the start, undoes it.
func (s *Shape) Unsqueeze(axis int) (*Shape, error) {
	return makeShape(s.Queue(), func(w *task) []*layer { return w.unsqueeze(s, axis) })
}

// Unsqueeze is [Shape.Unsqueeze], with a copy of the values.
func (t *Tensor[T]) Unsqueeze(axis int) (*Tensor[T], error) {
	return t.derive(func(w *task) ([]*layer, *array.Array[T]) { return w.unsqueeze(t.shape, axis), try.Get(t.values.Eval()) })
}

func (w *task) unsqueeze(s *Shape, axis int) []*layer {
	if axis = s.anyAxis(axis); axis == 0 {
		return slices.Insert(s.all(), 0, w.holder(s, 0))
	}
	return slices.Insert(s.all(), axis, w.regular(s.TotalSize(axis), 1))
}

// Transpose swaps axes 0 and 1 of a tensor with three or more. The outermost
// lists must have one length, which [Tensor.PadLists] gives them.
func (t *Tensor[T]) Transpose() (*Tensor[T], error) {
	return t.derive(func(w *task) ([]*layer, *array.Array[T]) {
		top := t.shape.deep()[0]
		rows, columns := top.rows(), w.width(top)
		if rows*columns != top.elements {
			sizes := try.Stored(w, top.sizes())
			short := w.survey(sizes, columns, columns).outside
			try.Fail("list %d has %d items, and the longest has %d; PadLists makes them even", short, at(sizes, short), columns)
		}
		return t.below(1).reorder(w, w.transposition(rows, columns), w.regular(columns, rows))
	})
}

// transposition returns the indexes of a matrix's elements, column by column.
func (w *task) transposition(rows, columns int) ints {
	return w.compute(rows*columns, fillLattice, lattice{period: rows, within: columns, between: 1})
}
