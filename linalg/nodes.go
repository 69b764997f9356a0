package linalg

import (
	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/typed"
)

// exprOf casts a node to the type of an expression.
func exprOf[T array.Element](n *graph.Node) array.Expr[T] {
	return typed.Expr[T](graph.Cast(dtype.For[T](), n))
}

func failed[T array.Element](err error) array.Expr[T] { return exprOf[T](graph.Failed(err)) }
