package ragged

import (
	"math"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/try"
)

// Concat joins tensors that have the same number of axes. On axis 0, it appends
// their lists. On axis 1, it joins the lists that correspond, of which each must have as many.
func Concat[T array.Ordered](axis int, tensors ...*Tensor[T]) (*Tensor[T], error) {
	return combine(tensors, func(w *task) ([]*layer, *array.Array[T]) {
		if tensors[0].shape.axis(axis, 0, 1) == 0 {
			return appendLayers(w, tensors), appendValues(w, tensors)
		}
		return interleave(w, tensors, func(layers []*layer) []*layer { return w.without(layers, 1) })
	})
}

// Stack is [Concat] with a new axis, 0 or 1, that runs over the tensors.
func Stack[T array.Ordered](axis int, tensors ...*Tensor[T]) (*Tensor[T], error) {
	return combine(tensors, func(w *task) ([]*layer, *array.Array[T]) {
		switch axis {
		case 0:
			return slices.Insert(appendLayers(w, tensors), 0, w.upload(starts(tensors))), appendValues(w, tensors)
		case 1:
		default:
			try.Fail("the new axis must be 0 or 1, not %d", axis)
		}
		return interleave(w, tensors, func(layers []*layer) []*layer { return layers })
	})
}

// Merge returns outermost lists of n tensors, in a given order. An entry m of
// that stands for list m / n of tensor m % n.
func Merge[T array.Ordered](order array.Operand[int32], tensors ...*Tensor[T]) (*Tensor[T], error) {
	return combine(tensors, func(w *task) ([]*layer, *array.Array[T]) {
		order, all := try.Stored(w, list("entries of the order", order)), appended(w, tensors)
		picks := w.compute(order.Size(), pickMerged, order, w.upload(starts(tensors)).splits)
		if i := w.survey(picks, 0, math.MaxInt32).outside; i != none {
			m, n := at(order, i), len(tensors)
			if m < 0 {
				try.Fail("entry %d, at position %d, is negative", m, i)
			}
			try.Fail("entry %d, at position %d, stands for list %d of tensor %d, which has %d", m, i, m/n, m%n, tensors[m%n].shape.Len())
		}
		return all.pick(w, picks)
	})
}

// AddPrefix puts the value given for each row, or a scalar, at the start of that row.
func (t *Tensor[T]) AddPrefix(perRow array.Operand[T]) (*Tensor[T], error) { return t.affix(0, perRow) }

// AddSuffix puts the value given for each row, or a scalar, at the end of that row.
func (t *Tensor[T]) AddSuffix(perRow array.Operand[T]) (*Tensor[T], error) { return t.affix(1, perRow) }

func (t *Tensor[T]) affix(place int, perRow array.Operand[T]) (*Tensor[T], error) {
	return t.derive(func(w *task) ([]*layer, *array.Array[T]) {
		extra := New(borrowed(w.regular(t.rows().rows(), 1)), oneEach(t.shape, -2, "values for rows", perRow))
		pair := slices.Insert([]*Tensor[T]{New(borrowed(t.rows()), t.values)}, place, extra)
		return interleave(w, pair, func(layers []*layer) []*layer { return t.shape.withRows(w.join(layers...)) })
	})
}

// combine is makeTensor from tensors that can be appended.
func combine[T array.Ordered](tensors []*Tensor[T], body func(*task) ([]*layer, *array.Array[T])) (*Tensor[T], error) {
	return makeTensor(nil, func(w *task) ([]*layer, *array.Array[T]) {
		if len(tensors) == 0 {
			try.Fail("it needs at least one tensor")
		}
		for i, t := range tensors {
			try.Must(t.Err())
			if axes, want := t.shape.NumAxes(), tensors[0].shape.NumAxes(); axes != want {
				try.Fail("tensor %d has %d axes, and tensor 0 has %d", i, axes, want)
			}
		}
		w.Queue = tensors[0].shape.Queue()
		return body(w)
	})
}

// interleave stacks tensors on axis 1, and lets finish change the result's layers.
func interleave[T array.Ordered](w *task, tensors []*Tensor[T], finish func([]*layer) []*layer) ([]*layer, *array.Array[T]) {
	lists := tensors[0].shape.Len()
	for i, t := range tensors {
		if t.shape.Len() != lists {
			try.Fail("on axis 1 the tensors must have as many lists, but tensor %d has %d, and tensor 0 has %d", i, t.shape.Len(), lists)
		}
	}
	all := appended(w, tensors)
	inner, elements := w.descend(all.layers, w.transposition(len(tensors), lists), true)
	layers := finish(slices.Insert(inner, 0, w.regular(lists, len(tensors))))
	return layers, try.Get(array.Take(all.values, elements, 0).Eval())
}

// starts returns where each tensor's lists start among those of all, and where the last end.
func starts[T array.Ordered](tensors []*Tensor[T]) []int32 {
	starts := []int32{0}
	for i, t := range tensors {
		starts = append(starts, int32(try.Countable(int(starts[i])+t.shape.Len())))
	}
	return starts
}

func totalSize[T array.Ordered](tensors []*Tensor[T], axis int) (n int) {
	for _, t := range tensors {
		n += t.shape.TotalSize(axis)
	}
	return try.Countable(n)
}

func appended[T array.Ordered](w *task, tensors []*Tensor[T]) source[T] {
	return source[T]{appendLayers(w, tensors), try.Temporary(w, appendValues(w, tensors))}
}

func appendLayers[T array.Ordered](w *task, tensors []*Tensor[T]) (layers []*layer) {
	for axis := range tensors[0].shape.all() {
		elements := totalSize(tensors, axis+1)
		joined := w.layer(try.Blank[int32](w, totalSize(tensors, axis)+1), elements, 0)
		row, offset, known := 0, 0, true
		for _, t := range tensors {
			l := t.shape.all()[axis]
			try.Must(l.splits.AddScalar(int32(offset)).On(w.Queue).Into(joined.splits.Slice("?:?", row, row+l.rows()+1)))
			row, offset = row+l.rows(), offset+l.elements
			joined.longest, known = max(joined.longest, l.longest), known && (l.longest > 0 || l.elements == 0)
		}
		if !known {
			joined.longest = 0
		}
		layers = append(layers, joined)
	}
	return layers
}

func appendValues[T array.Ordered](w *task, tensors []*Tensor[T]) *array.Array[T] {
	return filled(w, totalSize(tensors, -1), func(all *array.Array[T]) {
		offset := 0
		for _, t := range tensors {
			try.Must(t.values.On(w.Queue).Into(all.Slice("?:?", offset, offset+t.values.Size())))
			offset += t.values.Size()
		}
	})
}
