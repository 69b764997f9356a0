package ragged

import (
	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/try"
	"github.com/anywarp/anywarp/internal/typed"
)

// A Tensor is a shape with a value for each of its elements. It is safe for concurrent use.
type Tensor[T array.Ordered] struct {
	shape  *Shape
	values array.Expr[T]
	owned  *array.Array[T] // nil if the tensor is lazy, and so borrows its shape too
}

// New returns a lazy tensor, which reads a shape and values that remain the
// caller's. The values have one axis, or are a scalar that every element takes.
func New[T array.Ordered](shape *Shape, values array.Operand[T]) *Tensor[T] {
	return &Tensor[T]{shape: shape, values: try.Lazily(func() array.Expr[T] {
		return oneEach(shape, -1, "values", values)
	})}
}

// oneEach returns x with a value for each item on an axis.
func oneEach[T array.Ordered](s *Shape, axis int, what string, x array.Operand[T]) array.Expr[T] {
	axis = s.anyAxis(axis)
	each, n := array.Cast[T](x), s.TotalSize(axis)
	try.Must(each.Err())
	if each.Queue() == nil {
		each = each.On(s.Queue())
	}
	if len(each.Shape()) == 0 {
		return each.Broadcast(n)
	}
	if list(what, each).Size() != n {
		try.Fail("there are %d %s, but axis %d has %d items, where its row splits end", each.Size(), what, axis, n)
	}
	return each
}

// Positions returns the lazy tensor whose values are 0, 1, 2 and so on. Any
// rearrangement of it gives the new shape, and the map from new elements to old.
func Positions(shape *Shape) *Tensor[int32] {
	return New(shape, counting(0, 1).first(shape.Queue(), shape.TotalSize(-1)))
}

// makeTensor returns a tensor that owns the values that body returns.
func makeTensor[T array.Ordered](q *device.Queue, body func(*task) ([]*layer, *array.Array[T])) (t *Tensor[T], err error) {
	err = try.Perform(q, func(w *task) { t = tensorOf(body(w)) })
	if err != nil {
		t = failedTensor[T](err)
	}
	return t, err
}

func tensorOf[T array.Ordered](layers []*layer, values *array.Array[T]) *Tensor[T] {
	return &Tensor[T]{shapeOf(layers), array.Cast[T](values), values}
}

func failedTensor[T array.Ordered](err error) *Tensor[T] {
	return &Tensor[T]{shape: &Shape{err: err}, values: typed.FailedExpr[T](err)}
}

// derive is makeTensor from another tensor, whose error comes first.
func (t *Tensor[T]) derive(body func(*task) ([]*layer, *array.Array[T])) (*Tensor[T], error) {
	if err := t.Err(); err != nil {
		return failedTensor[T](err), err
	}
	return makeTensor(t.shape.Queue(), body)
}

// Err returns the first error in making the tensor, or that of using it after Free.
func (t *Tensor[T]) Err() error {
	switch {
	case t == nil:
		return graph.Blame(errNoShape)
	case t.shape.Err() != nil:
		return t.shape.Err()
	}
	return t.values.Err()
}

// Shape returns the tensor's shape, which lasts until the tensor is freed.
func (t *Tensor[T]) Shape() *Shape {
	if err := t.Err(); err != nil {
		return &Shape{err: err}
	}
	return t.shape
}

// Values returns the flat values. Unless the tensor is lazy, they can be passed to a kernel.
func (t *Tensor[T]) Values() array.Expr[T] {
	if err := t.Err(); err != nil {
		return typed.FailedExpr[T](err)
	}
	return t.values
}

// Eval queues the computation of the values into a new tensor. If they are not lazy, that makes a copy.
func (t *Tensor[T]) Eval() (*Tensor[T], error) {
	return t.derive(func(*task) ([]*layer, *array.Array[T]) { return t.shape.all(), try.Get(t.values.Eval()) })
}

// Free returns the tensor's memory, except the parts of its shape that others
// share. Freeing a lazy tensor, or freeing again, does nothing.
func (t *Tensor[T]) Free() {
	if t != nil && t.owned != nil {
		t.owned.Free()
		t.shape.Free()
	}
}

// rows returns the last layer of a tensor that can be used.
func (t *Tensor[T]) rows() *layer { return t.Shape().into(-1) }

func (t *Tensor[T]) node() *graph.Node { return graph.NodeOf(t.Values()) }

// rowwise returns the lazy tensor of t's shape whose values body builds.
func rowwise[R, T array.Ordered](t *Tensor[T], body func(rows *layer) *graph.Node) *Tensor[R] {
	return &Tensor[R]{shape: t.Shape(), values: try.Lazily(func() array.Expr[R] { return typed.Expr[R](body(t.rows())) })}
}
