package linalg

import (
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/typed"
)

// An Operator is a linear map, such as a *[CSR].
//
// A solver may capture one call of Apply and replay its work, as
// device.Queue.Capture does. If that cannot be done, as when Apply waits or reads, the
// captured call meets an error, and the solver makes a call for every product.
type Operator[T Real] interface {
	// Apply queues the product with x into dst, and leaves x as it is. A solver gives
	// it two distinct, contiguous arrays of the shape of the right-hand side.
	Apply(dst, x *array.Array[T]) error
}

// An OperatorFunc is a function that serves as an [Operator], such as a stencil.
type OperatorFunc[T Real] func(dst, x *array.Array[T]) error

// Apply calls f.
func (f OperatorFunc[T]) Apply(dst, x *array.Array[T]) error {
	if f == nil {
		return graph.Blame(errNoOperator)
	}
	return f(dst, x)
}

// DenseOperator returns the operator that multiplies by a matrix.
func DenseOperator[T Real](a array.Operand[T]) Operator[T] {
	return OperatorFunc[T](func(dst, x *array.Array[T]) error { return store(dst, MatMul(a, x)) })
}

// store evaluates a product on its destination's queue. Unlike Into, it does not broadcast.
func store[T Real](dst *array.Array[T], product array.Expr[T]) error {
	to, from := typed.Node(dst), typed.Node(product)
	switch {
	case to.Err() != nil:
		return to.Err()
	case from.Err() == nil && !slices.Equal(from.Shape, to.Shape):
		return graph.Blame(layout.Errorf("the product has shape %v, and its destination %v", from.Shape, to.Shape))
	}
	return product.On(dst.Queue()).Into(dst)
}
