package array

import (
	"encoding/binary"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/graph"
)

// An Expr is a formula over arrays. It never changes, and owns no memory.
// Nothing is computed until Eval, Into, ToSlice or Item asks for it.
type Expr[T Element] struct{ typedHandle[T] }

func expr[T Element](n *graph.Node) Expr[T] { return Expr[T]{typedHandle[T]{graph.Hold(n)}} }

// Scalar returns v as an operand with no axes, which broadcasts to any shape:
//
//	array.Scalar[float32](1).Sub(x) // 1 - x
//
// Scalars are kernel arguments, so a new value compiles nothing.
func Scalar[T Element](v T) Expr[T] {
	t, bytes := dtype.For[T](), bytesOf([]T{v})
	if t.IsComplex() {
		return expr[T](graph.Complex(scalar(t.Part(), bytes[:len(bytes)/2]), scalar(t.Part(), bytes[len(bytes)/2:])))
	}
	return expr[T](scalar(t, bytes))
}

func scalar(t dtype.Type, bytes []byte) *graph.Node {
	var word [8]byte
	copy(word[:], bytes)
	return graph.Scalar(t, binary.LittleEndian.Uint64(word[:]))
}

// Slice is [Array.Slice] of the expression's result. Only the elements that it
// selects are computed, short of a reduction's or a matrix product's.
func (x Expr[T]) Slice(index string, values ...int) Expr[T] {
	return expr[T](x.node().Slice(index, values))
}

// Transpose is [Array.Transpose] of the expression's result.
func (x Expr[T]) Transpose(axes ...int) Expr[T] { return expr[T](x.node().Transpose(axes)) }

// Broadcast is [Array.Broadcast] of the expression's result.
func (x Expr[T]) Broadcast(shape ...int) Expr[T] { return expr[T](x.node().Broadcast(shape)) }

// Reshape is [Array.Reshape] of the expression's result.
func (x Expr[T]) Reshape(shape ...int) Expr[T] { return expr[T](x.node().Reshape(shape)) }

// KeepDims gives a reduction back the axes that it folded, with length 1, so
// that the result broadcasts against its input:
//
//	x.Sub(x.Mean(-1).KeepDims())
func (x Expr[T]) KeepDims() Expr[T] { return expr[T](x.node().KeepDims()) }
