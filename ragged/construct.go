package ragged

import (
	"math"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/try"
)

// NewShape returns the shape with a copy of the given row splits, for axis 1
// and onwards. It waits to check that each starts at 0 and never decreases, and
// ends at the number of rows in the next.
func NewShape(splits ...array.Operand[int32]) (*Shape, error) {
	return makeShape(nil, func(w *task) (layers []*layer) {
		if len(splits) == 0 {
			try.Fail("a shape needs the row splits of at least one axis")
		}
		w.Queue = list("row splits", splits[0]).Queue()
		for i, given := range splits {
			l := w.ofSplits(list("row splits", given), i+1)
			if i > 0 && layers[i-1].elements != l.rows() {
				try.Fail("the row splits of axis %d end at %d, but those of axis %d describe %d rows", i, layers[i-1].elements, i+1, l.rows())
			}
			layers = append(layers, l)
		}
		return layers
	})
}

func (w *task) ofSplits(given array.Expr[int32], axis int) *layer {
	if given.Size() == 0 {
		try.Fail("the row splits of axis %d are empty; with no rows, give a single 0", axis)
	}
	l := w.layer(try.Get(given.CopyTo(w.Queue)), 0, 0)
	if first := at(l.splits, 0); first != 0 {
		try.Fail("the row splits of axis %d start at %d, not 0", axis, first)
	}
	s := w.survey(l.splits, 0, math.MaxInt32)
	if i := s.fall; i != none {
		try.Fail("the row splits of axis %d decrease at position %d, from %d to %d", axis, i, at(l.splits, i-1), at(l.splits, i))
	}
	l.elements, l.longest = s.greatest, s.rise
	return l
}

// ShapeFromSizes returns the shape of two axes whose rows have the given lengths.
func ShapeFromSizes(sizes array.Operand[int32]) (*Shape, error) {
	return makeShape(array.Cast[int32](sizes).Queue(), func(w *task) []*layer {
		return []*layer{w.ofSizes(try.Stored(w, list("sizes", sizes)))}
	})
}

// ShapeFromRowIDs returns the shape of two axes with so many rows, given the row
// of each element. The ids must never decrease.
func ShapeFromRowIDs(ids array.Operand[int32], rows int) (*Shape, error) {
	return makeShape(array.Cast[int32](ids).Queue(), func(w *task) []*layer {
		ids := try.Stored(w, list("row ids", ids))
		if rows < 0 {
			try.Fail("a shape cannot have %d rows", rows)
		}
		switch s := w.survey(ids, 0, rows-1); {
		case s.outside != none:
			try.Fail("row id %d, at position %d, is out of range for %d rows", at(ids, s.outside), s.outside, rows)
		case s.fall != none:
			try.Fail("the row ids decrease at position %d, from %d to %d", s.fall, at(ids, s.fall-1), at(ids, s.fall))
		}
		l := w.ofIDs(ids, rows)
		l.longest = w.width(l)
		return []*layer{l}
	})
}

// RegularShape returns the shape of a dense array with two or more axes.
func RegularShape(q *device.Queue, lengths ...int) (*Shape, error) {
	return makeShape(q, func(w *task) (layers []*layer) {
		if len(lengths) < 2 || slices.Min(lengths) < 0 {
			try.Fail("the lengths are %v; give two or more, and none that is negative", lengths)
		}
		rows := lengths[0]
		for _, length := range lengths[1:] {
			layers = append(layers, w.regular(rows, length))
			rows *= length
		}
		return layers
	})
}

// Compose returns the shape in which each element of s is an outermost list of inner.
func (s *Shape) Compose(inner *Shape) (*Shape, error) {
	return makeShape(s.Queue(), func(w *task) []*layer {
		layers := slices.Concat(s.all(), inner.all())
		if s.TotalSize(-1) != inner.Len() {
			try.Fail("the outer shape has %d elements, and the inner one %d lists", s.TotalSize(-1), inner.Len())
		}
		if inner.Queue().Device() != w.Queue.Device() {
			try.Fail("the two shapes are on different devices")
		}
		return layers
	})
}

// Axes returns the shape that keeps only the axes from first to last, inclusive.
// It shares their memory. Axes(0, a) and Axes(a, -1) compose to s.
func (s *Shape) Axes(first, last int) (*Shape, error) {
	return makeShape(s.Queue(), func(*task) []*layer {
		first := s.axis(first, 0, len(s.all())-1)
		return s.all()[first:s.axis(last, first+1, len(s.all()))]
	})
}

// Resize adds delta to the length of each row. A negative length is an error.
func (s *Shape) Resize(delta int32) (*Shape, error) { return s.resize(delta, false) }

// ResizePinned is [Shape.Resize], except that lengths stop at 0, and empty rows stay empty.
func (s *Shape) ResizePinned(delta int32) (*Shape, error) { return s.resize(delta, true) }

func (s *Shape) resize(delta int32, pinned bool) (*Shape, error) {
	return makeShape(s.Queue(), func(w *task) []*layer {
		old, zero := s.into(-1), array.Scalar[int32](0)
		if old.elements > math.MaxInt32-int(delta) {
			try.Countable(w.width(old) + int(delta)) // or a single length would wrap
		}
		sizes := old.sizes().AddScalar(delta)
		if pinned {
			sizes = array.Where(old.sizes().Equal(zero), zero, array.Maximum(sizes, zero))
		}
		return s.withRows(w.ofSizes(try.Stored(w, sizes)))
	})
}

// withRows returns the layers with another for the last.
func (s *Shape) withRows(last *layer) []*layer {
	layers := slices.Clone(s.all())
	layers[len(layers)-1] = last
	return layers
}
