package array

import (
	"github.com/anywarp/anywarp/internal/compose"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/layout"
)

// ExpandDims returns a view with new axes of length 1, at the given places in the result.
func (a *Array[T]) ExpandDims(axes ...int) *Array[T] {
	return wrap[T](compose.ExpandDims(a.node(), axes))
}

// Squeeze returns a view without the given axes, which must have length 1. With
// none given, it drops all that do.
func (a *Array[T]) Squeeze(axes ...int) *Array[T] { return wrap[T](compose.Squeeze(a.node(), axes)) }

// Flip returns a view with the given axes reversed, or else all of them.
func (a *Array[T]) Flip(axes ...int) *Array[T] { return wrap[T](compose.Flip(a.node(), axes)) }

// MoveAxis returns a view with one axis moved, and the others in their old order.
func (a *Array[T]) MoveAxis(from, to int) *Array[T] {
	return wrap[T](compose.MoveAxis(a.node(), from, to))
}

// MatrixTranspose returns a view with the last two axes swapped.
func (a *Array[T]) MatrixTranspose() *Array[T] { return wrap[T](compose.MatrixTranspose(a.node())) }

// Diagonal returns a view of the elements whose index along axis2 is offset more
// than that along axis1. Both axes are dropped, and the diagonal's comes last:
//
//	m.Diagonal(0, 0, 1).Sum(-1) // the trace
//	m.Diagonal(0, 0, 1).Fill(1)
func (a *Array[T]) Diagonal(offset, axis1, axis2 int) *Array[T] {
	return wrap[T](a.node().Diagonal(offset, axis1, axis2))
}

// Unstack returns a view for each index along an axis, of which there may be 2^20.
func (a *Array[T]) Unstack(axis int) ([]*Array[T], error) {
	views, err := compose.Unstack(a.node(), axis)
	arrays := make([]*Array[T], len(views))
	for i, n := range views {
		arrays[i] = wrap[T](n)
	}
	return arrays, err
}

// ExpandDims is [Array.ExpandDims] of the expression's result.
func (x Expr[T]) ExpandDims(axes ...int) Expr[T] { return expr[T](compose.ExpandDims(x.node(), axes)) }

// Squeeze is [Array.Squeeze] of the expression's result.
func (x Expr[T]) Squeeze(axes ...int) Expr[T] { return expr[T](compose.Squeeze(x.node(), axes)) }

// Flip is [Array.Flip] of the expression's result.
func (x Expr[T]) Flip(axes ...int) Expr[T] { return expr[T](compose.Flip(x.node(), axes)) }

// MoveAxis is [Array.MoveAxis] of the expression's result.
func (x Expr[T]) MoveAxis(from, to int) Expr[T] { return expr[T](compose.MoveAxis(x.node(), from, to)) }

// MatrixTranspose is [Array.MatrixTranspose] of the expression's result.
func (x Expr[T]) MatrixTranspose() Expr[T] { return expr[T](compose.MatrixTranspose(x.node())) }

// Diagonal is [Array.Diagonal] of the expression's result.
func (x Expr[T]) Diagonal(offset, axis1, axis2 int) Expr[T] {
	return expr[T](x.node().Diagonal(offset, axis1, axis2))
}

// Unstack is [Array.Unstack] of the expression's result.
func (x Expr[T]) Unstack(axis int) ([]Expr[T], error) {
	views, err := compose.Unstack(x.node(), axis)
	return exprs[T](views), err
}

func exprs[T Element](nodes []*graph.Node) []Expr[T] {
	all := make([]Expr[T], len(nodes))
	for i, n := range nodes {
		all[i] = expr[T](n)
	}
	return all
}

// BroadcastShapes returns the shape that all the given ones broadcast to.
func BroadcastShapes(shapes ...[]int) ([]int, error) {
	var all layout.Shape
	for _, shape := range shapes {
		err := layout.Shape(shape).Check()
		if err == nil {
			all, err = layout.Broadcast(all, shape)
		}
		if err != nil {
			return nil, graph.Blame(err)
		}
	}
	return append([]int{}, all...), nil
}
