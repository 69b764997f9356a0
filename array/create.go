package array

import (
	"reflect"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/compose"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/graph"
)

// Empty is [Zeros] with whatever the memory held before, for an array that is about to be written.
func Empty[T Element](q *device.Queue, shape ...int) (*Array[T], error) {
	return made[T](graph.New((*engine.Queue)(q), dtype.For[T](), shape, func(*graph.Node) error { return nil }))
}

// Ones is [Zeros] with ones.
func Ones[T Element](q *device.Queue, shape ...int) (*Array[T], error) {
	return expr[T](compose.Constant(dtype.For[T](), 1)).Broadcast(shape...).On(q).Eval()
}

// Arange returns start, start+step and so on, up to but not including stop. Like
// [Linspace] and [Eye], it takes no memory in an expression. Floats are computed in
// float64, where rounding can add a last element as it does in NumPy.
func Arange[T Number](q *device.Queue, start, stop, step T) Expr[T] {
	return expr[T](arange((*engine.Queue)(q), dtype.For[T](), start, stop, step))
}

func arange(q *engine.Queue, t dtype.Type, start, stop, step any) *graph.Node {
	if t.IsFloat() {
		return compose.ArangeFloats(q, t, asFloat64(start), asFloat64(stop), asFloat64(step))
	}
	return compose.ArangeIntegers(q, t, asUint64(start), asUint64(stop), asUint64(step))
}

func asFloat64(v any) float64 {
	if half, ok := v.(interface{ Float32() float32 }); ok {
		v = half.Float32()
	}
	return reflect.ValueOf(v).Float()
}

func asUint64(v any) uint64 { return reflect.ValueOf(v).Convert(reflect.TypeFor[uint64]()).Uint() }

// Linspace returns n evenly spaced values from start to stop, both included.
func Linspace[T Inexact](q *device.Queue, start, stop T, n int) Expr[T] {
	return expr[T](compose.Linspace((*engine.Queue)(q), Scalar(start).node(), Scalar(stop).node(), n))
}

// Eye returns a matrix of zeros with ones on diagonal k. The main diagonal is 0,
// and those above it are positive.
func Eye[T Element](q *device.Queue, rows, columns, k int) Expr[T] {
	return expr[T](compose.Eye((*engine.Queue)(q), dtype.For[T](), rows, columns, k))
}

// Tril returns x with zeros above diagonal k of its last two axes.
func Tril[T Element](x Operand[T], k int) Expr[T] { return expr[T](compose.Tril(nodeOf(x), k)) }

// Triu returns x with zeros below diagonal k of its last two axes.
func Triu[T Element](x Operand[T], k int) Expr[T] { return expr[T](compose.Triu(nodeOf(x), k)) }

// Diag returns, for a vector, the square matrix of zeros that has it as diagonal k.
// For a matrix, it returns that diagonal.
func Diag[T Element](x Operand[T], k int) Expr[T] { return expr[T](compose.Diag(nodeOf(x), k)) }

// An Indexing says which axis of a [Meshgrid] each vector runs along.
type Indexing bool

// The indexings.
const (
	XY Indexing = false // as IJ, but the first runs across the columns and the second down the rows; NumPy's default
	IJ Indexing = true  // each has the axis of its own number
)

// Meshgrid returns each vector broadcast over a grid that has an axis for each.
// An operand of another rank is taken in row-major order.
func Meshgrid[T Element](indexing Indexing, vectors ...Operand[T]) []Expr[T] {
	return exprs[T](compose.Meshgrid(nodesOf(vectors), indexing == XY))
}
