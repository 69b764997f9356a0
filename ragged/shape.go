package ragged

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/try"
	"github.com/anywarp/anywarp/internal/typed"
)

// A Shape is nested lists without their values. It never changes, and is safe
// for concurrent use.
type Shape struct {
	layers []*layer
	freed  atomic.Bool
	err    error
}

var (
	errNoShape = errors.New("the shape or tensor is nil, or is the zero value of its type")
	errFreed   = fmt.Errorf("the shape or tensor is gone: %w", device.ErrFreed)
)

func shapeOf(layers []*layer) *Shape {
	for _, l := range layers {
		l.holders.Add(1)
	}
	return &Shape{layers: layers}
}

func makeShape(q *device.Queue, body func(*task) []*layer) (s *Shape, err error) {
	if err = try.Perform(q, func(w *task) { s = shapeOf(body(w)) }); err != nil {
		s = &Shape{err: err}
	}
	return s, err
}

// Err returns the error in making the shape, or in using it after Free.
func (s *Shape) Err() error {
	switch {
	case s == nil, s.err == nil && s.layers == nil:
		return graph.Blame(errNoShape)
	case s.err == nil && s.freed.Load():
		return graph.Blame(errFreed)
	}
	return s.err
}

// Free returns the shape's memory, except what other shapes and tensors share.
// Freeing again does nothing.
func (s *Shape) Free() {
	if s != nil && !s.freed.Swap(true) {
		for _, l := range s.layers {
			l.release()
		}
	}
}

// Queue returns the queue that works on the shape, or nil if it carries an error.
func (s *Shape) Queue() *device.Queue {
	if s.Err() != nil {
		return nil
	}
	return s.layers[0].splits.Queue()
}

// NumAxes returns how deep the brackets go, or 0 if the shape carries an error.
func (s *Shape) NumAxes() int {
	if s.Err() != nil {
		return 0
	}
	return len(s.layers) + 1
}

// Len returns the number of outermost lists, which k2 calls dim0.
func (s *Shape) Len() int { return s.TotalSize(0) }

// TotalSize returns the number of items on an axis, or 0 if there is no such
// axis. That of axis -1 is the number of values.
func (s *Shape) TotalSize(axis int) int {
	n := s.NumAxes()
	if axis < -n || axis >= n {
		return 0
	}
	if axis = (axis + n) % n; axis == 0 {
		return s.layers[0].rows()
	}
	return s.layers[axis-1].elements
}

// RowSplits returns where each item of the axis before starts on this one, and
// then where the last ends. The axis is not 0. For a kernel, Eval makes a copy.
func (s *Shape) RowSplits(axis int) array.Expr[int32] {
	return try.Lazily(func() array.Expr[int32] { return typed.ReadOnly(s.into(axis).splits) })
}

// RowIDs returns, for each item on an axis, the item of the axis before that
// holds it. They are computed at the first call, and kept with the shape.
func (s *Shape) RowIDs(axis int) array.Expr[int32] {
	return try.Lazily(func() array.Expr[int32] { return typed.ReadOnly(s.into(axis).rowIDs()) })
}

// Sizes returns the differences of [Shape.RowSplits]: the length of each list along an axis.
func (s *Shape) Sizes(axis int) array.Expr[int32] {
	return try.Lazily(func() array.Expr[int32] { return s.into(axis).sizes() })
}

// MaxSize waits for the greatest of [Shape.Sizes], which is 0 if there are none.
func (s *Shape) MaxSize(axis int) (size int, err error) {
	err = try.Perform(s.Queue(), func(w *task) { size = w.width(s.into(axis)) })
	return size, err
}

// all returns the layers of a shape that can be used.
func (s *Shape) all() []*layer {
	try.Must(s.Err())
	return s.layers[:len(s.layers):len(s.layers)]
}

// axis resolves a user's axis, which must lie from low to high.
func (s *Shape) axis(given, low, high int) int {
	axes, axis := len(s.all())+1, given
	if axis < 0 {
		axis += axes
	}
	if axis < low || axis > high {
		try.Fail("axis %d cannot be used here; with %d axes, give one from %d to %d", given, axes, low, high)
	}
	return axis
}

func (s *Shape) anyAxis(given int) int { return s.axis(given, 0, len(s.all())) }

// into returns the layer that leads to an axis.
func (s *Shape) into(axis int) *layer { return s.all()[s.axis(axis, 1, len(s.all()))-1] }

// deep returns the layers for an operation that needs three axes.
func (s *Shape) deep() []*layer {
	if len(s.all()) < 2 {
		try.Fail("it needs three or more axes, and there are two")
	}
	return s.all()
}
