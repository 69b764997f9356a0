package ragged

import (
	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/try"
	"github.com/anywarp/anywarp/internal/typed"
)

// A Padding changes how short lists are filled out. With none, the filling goes on the right.
type Padding uint8

const (
	// Left puts the filling before the list's own items.
	Left Padding = 1 << iota
	// Replicate fills with the list's nearest item, unless it has none.
	Replicate
)

// windowOn waits for the window that shows all of a layer's rows.
func (w *task) windowOn(l *layer, padding []Padding) window {
	width := w.width(l)
	whole := window{width: width, columns: width}
	for _, p := range padding {
		if whole.padding |= p; p > Left|Replicate {
			try.Fail("%d is not a Padding; give Left, Replicate, both or none", p)
		}
	}
	return whole
}

func (w *task) padded(l *layer, view window) ints {
	return w.compute(l.rows()*view.columns, pickPadded, l.splits, view)
}

// Pad returns a tensor of two axes as a matrix that is as wide as its longest row.
func (t *Tensor[T]) Pad(fill T, padding ...Padding) (matrix *array.Array[T], err error) {
	err = try.Perform(t.Shape().Queue(), func(w *task) {
		rows := t.rows()
		if n := t.shape.NumAxes(); n != 2 {
			try.Fail("it needs two axes, and there are %d; RemoveAxis takes one away", n)
		}
		whole := w.windowOn(rows, padding)
		matrix = try.Get(takeOr(t.values, w.padded(rows, whole), fill).Reshape(rows.rows(), whole.width).Eval())
	})
	if err != nil {
		matrix = typed.FailedArray[T](err)
	}
	return matrix, err
}

// PadLists fills out the outermost lists of a tensor with three or more axes to
// one length, with empty lists. It is k2's MakeTransposable.
func (t *Tensor[T]) PadLists(padding ...Padding) (*Tensor[T], error) {
	return t.derive(func(w *task) ([]*layer, *array.Array[T]) {
		top := t.shape.deep()[0]
		whole := w.windowOn(top, padding)
		even := w.regular(top.rows(), whole.width)
		return t.below(1).pick(w, w.padded(top, whole), even)
	})
}

// Unstack removes an axis, and returns a tensor for each place along it: the
// k-th has the k-th item of every list. Short lists are padded with empty ones,
// except on the last axis, where they give nothing and padding has no effect. A
// result that would have one axis is put in a list, so that it has two.
func (t *Tensor[T]) Unstack(axis int, padding ...Padding) (parts []*Tensor[T], err error) {
	err = try.Perform(t.Shape().Queue(), func(w *task) {
		axis := t.Shape().anyAxis(axis)
		whole, lists := New(t.shape, try.Stored(w, t.values)), w.holder(t.shape, axis)
		column := w.windowOn(lists, padding)
		for column.columns = 1; column.first < column.width; column.first++ {
			parts = append(parts, try.Get(whole.column(axis, lists, column)))
		}
	})
	if err != nil {
		for _, part := range parts {
			part.Free()
		}
		return nil, err
	}
	return parts, nil
}

func (t *Tensor[T]) column(axis int, lists *layer, view window) (*Tensor[T], error) {
	return t.derive(func(w *task) ([]*layer, *array.Array[T]) {
		layers := t.shape.all()
		switch axis {
		case 0:
			inner, values := t.below(0).stretch(w, view.first, view.first+1)
			return inner[min(1, len(inner)-1):], try.Get(values.Eval())
		case len(layers):
			view.padding = 0
			outer, picks := layers[:axis-1], w.padded(lists, view)
			if len(outer) == 0 {
				outer = []*layer{w.holder(t.shape, 0)}
			}
			outer, present := w.filter(outer, picks.NotEqualScalar(none))
			return t.below(axis).pick(w, try.Stored(w, array.Take(picks, present, 0)), outer...)
		}
		return t.below(axis).pick(w, w.padded(lists, view), layers[:axis-1]...)
	})
}
