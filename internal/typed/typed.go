// Package typed lets the packages above array pass between its typed values and their nodes.
package typed

import (
	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/graph"
)

// Node allows a nil operand, which Cast turns into an error.
func Node[T array.Element](x array.Operand[T]) *graph.Node { return graph.NodeOf(array.Cast[T](x)) }

// Expr is given a node of type T.
func Expr[T array.Element](n *graph.Node) (x array.Expr[T]) {
	graph.Put(&x, n)
	return x
}

// Array is given a stored node of type T.
func Array[T array.Element](n *graph.Node) *array.Array[T] {
	a := new(array.Array[T])
	graph.Put(a, n)
	return a
}

// ReadOnly returns an expression that, unlike a view, no user's kernel can be given to write to.
func ReadOnly[T array.Element](a *array.Array[T]) array.Expr[T] {
	return Expr[T](graph.ReadOnly(Node(a)))
}

// FailedExpr returns an expression that carries an error.
func FailedExpr[T array.Element](err error) array.Expr[T] { return Expr[T](graph.Failed(err)) }

// FailedArray returns an array that carries an error.
func FailedArray[T array.Element](err error) *array.Array[T] { return Array[T](graph.Failed(err)) }
