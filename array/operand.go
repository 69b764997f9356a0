package array

import (
	"slices"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/layout"
)

// An Operand is an *[Array] or an [Expr].
type Operand[T Element] interface {
	// Shape returns the length of each axis.
	Shape() []int
	// Err returns the error that the operand carries, if any.
	Err() error
	// Eval computes the operand into a new array.
	Eval() (*Array[T], error)
	// Into computes the operand into an array that exists.
	Into(dst *Array[T]) error
	// ToSlice waits for the operand's elements.
	ToSlice() ([]T, error)

	node() *graph.Node
}

type handle = graph.Handle

// A typedHandle keeps Go from converting an array or an expression to another element type. A field
// of no size would do that too, but then an expression would be allocated to become an Operand.
type typedHandle[T Element] struct{ handle }

func (x Expr[T]) node() *graph.Node { return graph.Held(x.handle) }

func nodeOf[T Element](x Operand[T]) *graph.Node {
	if x == nil {
		return nil
	}
	return x.node()
}

// Err returns the first error in making x, if there was one.
func (x Expr[T]) Err() error { return x.node().Err() }

// Shape returns the length of each axis, or nil if x carries an error.
func (x Expr[T]) Shape() []int {
	if x.Err() != nil {
		return nil
	}
	return slices.Clone(x.node().Shape)
}

// Size returns the number of elements, or 0 if x carries an error.
func (x Expr[T]) Size() int {
	if x.Err() != nil {
		return 0
	}
	return x.node().Shape.Size()
}

// Queue returns the queue that evaluates x, which for an array is its owner.
// An expression of nothing but scalars has none.
func (x Expr[T]) Queue() *device.Queue { return (*device.Queue)(x.node().Queue()) }

// On returns x, to be evaluated on q, which then owns the result. So is any
// expression built on it. The default is the queue of the first operand.
func (x Expr[T]) On(q *device.Queue) Expr[T] { return expr[T](x.node().On((*engine.Queue)(q))) }

// Eval queues the computation of x into a new, contiguous array. For an array,
// that makes a copy.
func (x Expr[T]) Eval() (*Array[T], error) { return made[T](x.node().Eval()) }

// Into queues the computation of x into dst, to whose shape it is broadcast.
// The result is as if every input were read first, so dst may overlap them:
//
//	err := u.Slice(":-2").Add(u.Slice("2:")).Into(u.Slice("1:-1")) // u[1:-1] = u[:-2] + u[2:]
func (x Expr[T]) Into(dst *Array[T]) error { return x.node().Into(dst.node()) }

// CopyTo returns a contiguous copy of x on a queue, which may be of another device.
func (x Expr[T]) CopyTo(q *device.Queue) (*Array[T], error) {
	return made[T](x.node().CopyTo((*engine.Queue)(q)))
}

// ToSlice waits for the queue, and returns the elements in row-major order.
func (x Expr[T]) ToSlice() ([]T, error) {
	var elements []T
	err := x.node().Read(func() []byte {
		elements = make([]T, x.Size())
		return bytesOf(elements)
	})
	if err != nil {
		return nil, err
	}
	return elements, nil
}

// Item waits for the queue, and returns the only element.
func (x Expr[T]) Item() (T, error) {
	var item [1]T
	if x.Err() == nil && x.Size() != 1 {
		return item[0], graph.Blame(layout.Errorf("shape %v holds %d elements, not one", x.node().Shape, x.Size()))
	}
	if err := x.node().Read(func() []byte { return bytesOf(item[:]) }); err != nil {
		return *new(T), err
	}
	return item[0], nil
}

// Download queues a copy of the elements, in row-major order, to pinned memory
// of the same size. They are there after the queue's next wait.
func (x Expr[T]) Download(dst *device.Pinned[T]) error {
	return x.node().Download((*engine.Pinned)(dst))
}
