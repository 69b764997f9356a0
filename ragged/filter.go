package ragged

import (
	"math"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/try"
	"github.com/anywarp/anywarp/internal/typed"
)

// Mask keeps the items on an axis for which keep is true. Lists that it empties stay.
func (t *Tensor[T]) Mask(keep array.Operand[bool], axis int) (*Tensor[T], error) {
	return t.derive(func(w *task) ([]*layer, *array.Array[T]) {
		axis := t.shape.anyAxis(axis)
		outer, picks := w.filter(t.shape.all()[:axis], oneEach(t.shape, axis, "flags", keep))
		return t.below(axis).pick(w, picks, outer...)
	})
}

// filter returns the layers that lead to the kept items, if any do, and the items' old indexes.
func (w *task) filter(outer []*layer, keep array.Operand[bool]) ([]*layer, ints) {
	offsets := try.Stored(w, array.CumSum(array.Cast[int32](keep), 0, array.WithTotal))
	picks := try.Scratch[int32](w, at(offsets, -1))
	try.Must(try.Launch(w.Queue, pickKept, offsets.Size(), offsets, picks))
	if len(outer) == 0 {
		return nil, picks
	}
	last := len(outer) - 1
	holder := w.layer(try.Get(array.Take(offsets, outer[last].splits, 0).Eval()), picks.Size(), outer[last].longest)
	return append(outer[:last:last], holder), picks
}

// RemoveEqual drops the elements that equal v.
func (t *Tensor[T]) RemoveEqual(v T) (*Tensor[T], error) {
	return t.Mask(t.Values().NotEqualScalar(v), -1)
}

// RemoveLessEqual drops the elements that are at most v.
func (t *Tensor[T]) RemoveLessEqual(v T) (*Tensor[T], error) {
	return t.Mask(array.Not(t.Values().LessEqualScalar(v)), -1)
}

// RemoveEmpty drops the empty lists on any axis but the last. A list of empty lists is not empty.
func (t *Tensor[T]) RemoveEmpty(axis int) (*Tensor[T], error) {
	return t.Mask(try.Lazily(func() array.Expr[bool] {
		s := t.Shape()
		return s.into(s.axis(axis, 0, s.NumAxes()-2) + 1).sizes().GreaterScalar(0)
	}), axis)
}

// Prune returns which items on an axis survive a beam, for [Tensor.Mask].
//
// An item's score is the greatest value in it, where NaN counts as -Inf. It
// survives if it has any value, and its score is within beam of the best in its
// list. If most is positive, only so many of each list's best do, and the earlier wins a tie.
func Prune[T array.Float](t *Tensor[T], beam T, most, axis int) (keep *array.Array[bool], err error) {
	err = try.Perform(t.Shape().Queue(), func(w *task) {
		axis, lowest := t.Shape().anyAxis(axis), fromFloat[T](math.Inf(-1))
		scores, present := array.Where(array.IsNaN(t.values), array.Scalar(lowest), t.values), array.Scalar(true)
		if inner := t.below(axis).layers; len(inner) > 0 {
			contents := w.join(inner...)
			scores, present = New(borrowed(contents), scores).Max(Initial(lowest)), contents.sizes().GreaterScalar(0)
		}
		lists := w.holder(t.shape, axis)
		rivals := New(borrowed(lists), try.Stored(w, scores))
		cutoff := Spread(rivals.shape, rivals.Max(Initial(lowest)).SubScalar(beam))
		keep = filled(w, lists.elements, func(keep *array.Array[bool]) {
			try.Must(array.And(array.Not(rivals.values.Less(cutoff.values)), present).Into(keep))
			if most > 0 {
				// NaN sorts last, so items that are out already take no place.
				costs := array.Where(keep, rivals.values.Neg(), array.Scalar(fromFloat[T](math.NaN())))
				ranked, order, err := New(rivals.shape, costs).SortWithIndexes()
				try.Must(err)
				defer ranked.Free()
				defer order.Free()
				try.Must(try.Launch(w.Queue, dropLate, lists.elements, order, lists.splits, lists.rowIDs(), most, keep))
			}
		})
	})
	if err != nil {
		keep = typed.FailedArray[bool](err)
	}
	return keep, err
}

// borrowed returns a shape that is never freed, for use while a task holds its layer.
func borrowed(l *layer) *Shape { return &Shape{layers: []*layer{l}} }

// holder returns the layer that leads to an axis. For axis 0, that is one list of everything.
func (w *task) holder(s *Shape, axis int) *layer {
	if axis == 0 {
		return w.regular(1, s.Len())
	}
	return s.into(axis)
}
