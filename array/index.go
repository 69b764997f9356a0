package array

import "github.com/anywarp/anywarp/internal/graph"

// TakeAt is [Take] with indexes for each of x's leading axes. They are broadcast
// together, and their shape replaces those axes:
//
//	array.TakeAt(x, i, j) // x[i, j]
func TakeAt[T Element, I Integer](x Operand[T], indexes ...Operand[I]) Expr[T] {
	return expr[T](graph.At(nodeOf(x), 0, nodesOf(indexes)...).Take())
}

// TakeAlongAxis is [Take] with a line of indexes for each of x's lines along an axis,
// such as [ArgSort] gives. The two have as many axes, and the others broadcast.
func TakeAlongAxis[T Element, I Integer](x Operand[T], indexes Operand[I], axis int) Expr[T] {
	return expr[T](graph.Along(nodeOf(x), axis, nodeOf(indexes)).Take())
}

// Put assigns to the elements that [Take] would pick. The values are broadcast to their shape:
//
//	err := array.Put(x, i, v, 1) // x[:, i] = v
//
// Where an index repeats, the last in row-major order wins. The result is as if the
// indexes and values were read first, so dst may overlap them. An index out of range is a
// fault, as in Take. Some of the other values may then have been stored, in their own places.
func Put[T Element, I Integer](dst *Array[T], indexes Operand[I], values Operand[T], axis int) error {
	return graph.At(dst.node(), axis, nodeOf(indexes)).Put(nodeOf(values))
}

// PutAt is [Put] for the elements that [TakeAt] would pick:
//
//	err := array.PutAt(x, []array.Operand[int]{i, j}, v) // x[i, j] = v
func PutAt[T Element, I Integer](dst *Array[T], indexes []Operand[I], values Operand[T]) error {
	return graph.At(dst.node(), 0, nodesOf(indexes)...).Put(nodeOf(values))
}

// PutAlongAxis is [Put] for the elements that [TakeAlongAxis] would pick.
func PutAlongAxis[T Element, I Integer](dst *Array[T], indexes Operand[I], values Operand[T], axis int) error {
	return graph.Along(dst.node(), axis, nodeOf(indexes)).Put(nodeOf(values))
}

// PutMasked is NumPy's dst[keep] = values, which are broadcast to the shape that
// [Mask] would give. If they have more than one along its first axis, it waits for the
// queue, to check that they are as many.
func PutMasked[T Element](dst *Array[T], keep Operand[bool], values Operand[T]) error {
	return graph.PutMasked(dst.node(), nodeOf(keep), nodeOf(values))
}

// ScatterAdd is [Put], but adds each value to its element, however often an index
// repeats. It is NumPy's add.at.
//
// On any device but the host, floats are added in no fixed order, so the last bits of
// a sum may vary from run to run, and a GPU may take float32 denormals for zero.
// Elements of under four bytes are summed in a wider copy of dst, and rounded once.
func ScatterAdd[T Number | Complex, I Integer](dst *Array[T], indexes Operand[I], values Operand[T], axis int) error {
	return graph.At(dst.node(), axis, nodeOf(indexes)).Add(nodeOf(values))
}

// ScatterAddAt is [ScatterAdd] for the elements that [TakeAt] would pick.
func ScatterAddAt[T Number | Complex, I Integer](dst *Array[T], indexes []Operand[I], values Operand[T]) error {
	return graph.At(dst.node(), 0, nodesOf(indexes)...).Add(nodeOf(values))
}

func nodesOf[T Element](operands []Operand[T]) []*graph.Node {
	nodes := make([]*graph.Node, len(operands))
	for i, x := range operands {
		nodes[i] = nodeOf(x)
	}
	return nodes
}
