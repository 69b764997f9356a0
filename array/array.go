package array

import (
	"unsafe"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/graph"
)

// An Array is elements in a device's memory, or a view of another Array's.
// It is safe for concurrent use.
type Array[T Element] struct{ typedHandle[T] }

//go:generate go run ../internal/arraygen

func wrap[T Element](n *graph.Node) *Array[T] { return &Array[T]{typedHandle[T]{graph.Hold(n)}} }

func made[T Element](n *graph.Node) (*Array[T], error) { return wrap[T](n), n.Err() }

func (a *Array[T]) node() *graph.Node {
	if a == nil {
		return nil
	}
	return graph.Held(a.handle)
}

// From returns an array with a copy of data, which is in row-major order. With
// no shape given, the array has one axis.
func From[T Element](q *device.Queue, data []T, shape ...int) (*Array[T], error) {
	if len(shape) == 0 {
		shape = []int{len(data)}
	}
	return made[T](graph.From((*engine.Queue)(q), dtype.For[T](), shape, bytesOf(data)))
}

// Zeros returns an array of zeros. With no shape given, it has no axes and one element.
func Zeros[T Element](q *device.Queue, shape ...int) (*Array[T], error) {
	return made[T](graph.New((*engine.Queue)(q), dtype.For[T](), shape, (*graph.Node).Zero))
}

// Full is [Zeros] with another value.
func Full[T Element](q *device.Queue, v T, shape ...int) (*Array[T], error) {
	return Scalar(v).Broadcast(shape...).On(q).Eval()
}

// Free returns the array's memory to the device's pool. Work that is already
// queued still sees it, and any later use of the array, or of any view of the
// same memory, is an error. Freeing again does nothing.
//
// Closing the array's queue frees it too, and so, in time, does forgetting it.
func (a *Array[T]) Free() { a.node().Free() }

// Slice returns a view by an index written as in NumPy, between the brackets:
//
//	u.Slice("1:-1, 2:")     // u[1:-1, 2:]
//	x.Slice("..., None")    // x[..., None]
//	x.Slice("?:?", i, i+n)  // x[i:i+n]
//
// An item is an integer, start:stop:step, None or an ellipsis. Each ? stands
// for the next of the values.
func (a *Array[T]) Slice(index string, values ...int) *Array[T] {
	return wrap[T](a.node().Slice(index, values))
}

// Transpose returns a view with the axes in the given order, or else reversed.
func (a *Array[T]) Transpose(axes ...int) *Array[T] { return wrap[T](a.node().Transpose(axes)) }

// Broadcast returns a view that repeats the elements to fill a shape. It cannot
// be written to.
func (a *Array[T]) Broadcast(shape ...int) *Array[T] { return wrap[T](a.node().Broadcast(shape)) }

// Reshape returns the elements, in row-major order, with another shape. One
// length may be -1, to be worked out. As in NumPy the result is a view if
// strides can express it, which they always can for a contiguous array, and
// otherwise a copy, which freeing the original does not free.
func (a *Array[T]) Reshape(shape ...int) *Array[T] {
	n := a.node().Reshape(shape)
	if n.Err() == nil && n.Stored() == nil {
		n = n.Eval()
	}
	return wrap[T](n)
}

// IsContiguous reports whether the elements lie in row-major order with no
// gaps, as a kernel's arguments must. Eval makes a contiguous copy.
func (a *Array[T]) IsContiguous() bool { return a.node().Err() == nil && a.node().IsContiguous() }

// Fill sets every element to v.
func (a *Array[T]) Fill(v T) error { return Scalar(v).Into(a) }

// Write copies data, in row-major order, into the array. The slice may be
// reused as soon as Write returns.
func (a *Array[T]) Write(data []T) error { return a.node().Write(bytesOf(data)) }

// Upload is [Array.Write] from pinned memory, and returns at once. Leave that
// memory unchanged until the queue's next wait.
func (a *Array[T]) Upload(src *device.Pinned[T]) error { return a.node().Upload((*engine.Pinned)(src)) }

func bytesOf[T Element](elements []T) []byte {
	var element T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(elements))), len(elements)*int(unsafe.Sizeof(element)))
}
