package ragged

import (
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/try"
)

// descend is given picks, a new-to-old map of the rows of the first layer in
// which none stands for an empty list. It returns the layers of those lists, and the
// map of their elements. If every row is picked once, the sizes need no wait.
func (w *task) descend(layers []*layer, picks ints, everyRowOnce bool) ([]*layer, ints) {
	picked := make([]*layer, len(layers))
	for i, old := range layers {
		sizes := w.compute(try.Countable(picks.Size()), pickSizes, old.splits, picks)
		if everyRowOnce {
			picked[i] = w.ofKnownSizes(sizes, old.elements, old.longest)
		} else {
			picked[i] = w.ofSizes(sizes)
		}
		picks = w.compute(picked[i].elements, pickElements, old.splits, picks, picked[i].splits, picked[i].rowIDs())
	}
	return picked, picks
}

// A source is lists with their values, from which an operation picks.
type source[T array.Ordered] struct {
	layers []*layer
	values array.Operand[T]
}

// below returns the items on an axis, without the lists that hold them.
func (t *Tensor[T]) below(axis int) source[T] { return source[T]{t.Shape().all()[axis:], t.values} }

// pick returns some outermost items of a source, under new outer layers.
func (s source[T]) pick(w *task, picks ints, outer ...*layer) ([]*layer, *array.Array[T]) {
	inner, elements := w.descend(s.layers, picks, false)
	return slices.Concat(outer, inner), try.Get(array.Take(s.values, elements, 0).Eval())
}

// reorder is pick of every item, once each.
func (s source[T]) reorder(w *task, picks ints, outer ...*layer) ([]*layer, *array.Array[T]) {
	inner, elements := w.descend(s.layers, picks, true)
	return slices.Concat(outer, inner), try.Get(array.Take(s.values, elements, 0).Eval())
}

// Take returns the items on an axis that have the given indexes. On axis 0, an
// index of -1 gives an empty list, and not the last. On any other, each item stays
// in the list that holds it, so the indexes must visit those lists in order.
func (t *Tensor[T]) Take(indexes array.Operand[int32], axis int) (*Tensor[T], error) {
	return t.derive(func(w *task) ([]*layer, *array.Array[T]) {
		axis := t.shape.anyAxis(axis)
		if axis == 0 {
			return t.below(0).pick(w, w.indexes(indexes, none, t.shape.Len()))
		}
		picks, holder := w.indexes(indexes, 0, t.shape.TotalSize(axis)), t.shape.into(axis)
		parents := try.Stored(w, array.Take(holder.rowIDs(), picks, 0))
		if i := w.survey(parents, 0, holder.rows()).fall; i != none {
			try.Fail("index %d, at position %d, goes back from list %d to list %d; past axis 0, indexes must keep the lists in order",
				at(picks, i), i, at(parents, i-1), at(parents, i))
		}
		return t.below(axis).pick(w, picks, t.shape.above(axis, w.ofIDs(parents, holder.rows()))...)
	})
}

// above returns the layers that lead to an axis, with another for the last of them.
func (s *Shape) above(axis int, last *layer) []*layer {
	return append(slices.Clone(s.all()[:axis-1]), last)
}

// TakeRagged replaces each index with that outermost list of t, or with an empty one for -1.
func (t *Tensor[T]) TakeRagged(indexes *Tensor[int32]) (*Tensor[T], error) {
	return t.derive(func(w *task) ([]*layer, *array.Array[T]) {
		return t.below(0).pick(w, w.indexes(indexes.Values(), none, t.shape.Len()), indexes.Shape().all()...)
	})
}

// Take replaces each index with that element of x, which has one axis, or with missing for -1.
func Take[T array.Ordered](x array.Operand[T], indexes *Tensor[int32], missing T) (*Tensor[T], error) {
	return makeTensor(indexes.Shape().Queue(), func(w *task) ([]*layer, *array.Array[T]) {
		layers, x := indexes.Shape().all(), list("values", x)
		return layers, try.Get(takeOr(x, w.indexes(indexes.Values(), none, x.Size()), missing).Eval())
	})
}

func takeOr[T array.Ordered](x array.Expr[T], picks ints, missing T) array.Expr[T] {
	if x.Size() == 0 {
		return array.Scalar(missing).Broadcast(picks.Size()).On(picks.Queue())
	}
	return array.Where(picks.EqualScalar(none), array.Scalar(missing), array.Take(x, picks, 0))
}

// Range returns the items from begin up to end on any axis but the last, and
// discards the axes before it. Python's t[a:b] is Range(a, b, 0).
func (t *Tensor[T]) Range(begin, end, axis int) (*Tensor[T], error) {
	return t.derive(func(w *task) ([]*layer, *array.Array[T]) {
		axis := t.shape.axis(axis, 0, t.shape.NumAxes()-2)
		if n := t.shape.TotalSize(axis); begin < 0 || end < begin || end > n {
			try.Fail("%d:%d is out of range for the %d items on axis %d", begin, end, n, axis)
		}
		layers, values := t.below(axis).stretch(w, begin, end)
		return layers, try.Get(values.Eval())
	})
}

// stretch returns neighbouring items, whose contents lie together on every axis.
func (s source[T]) stretch(w *task, begin, end int) ([]*layer, array.Expr[T]) {
	var layers []*layer
	for _, old := range s.layers {
		splits := old.splits.Slice("?:?", begin, end+1)
		begin, end = at(old.splits, begin), at(old.splits, end)
		layers = append(layers, w.layer(try.Get(splits.AddScalar(int32(-begin)).Eval()), end-begin, min(old.longest, end-begin)))
	}
	return layers, array.Cast[T](s.values).Slice("?:?", begin, end)
}
