package array

import "github.com/anywarp/anywarp/internal/compose"

// Concat joins operands along an axis, in which alone their shapes may differ.
// Each is computed straight into its place in the result.
func Concat[T Element](axis int, operands ...Operand[T]) Expr[T] {
	return expr[T](compose.Concat(nodesOf(operands), axis))
}

// Stack joins operands of one shape along a new axis of the result.
func Stack[T Element](axis int, operands ...Operand[T]) Expr[T] {
	return expr[T](compose.Stack(nodesOf(operands), axis))
}

// Roll moves the elements forward along each of the axes, and those that pass the
// end come round to the start. With no axis given, they move in row-major order.
func Roll[T Element](x Operand[T], shift int, axes ...int) Expr[T] {
	return expr[T](compose.Roll(nodeOf(x), shift, axes))
}

// Repeat puts count copies of each element side by side along an axis: 1, 1, 2, 2.
func Repeat[T Element](x Operand[T], count, axis int) Expr[T] {
	return expr[T](compose.Repeat(nodeOf(x), count, axis))
}

// RepeatEach is [Repeat] with a count for each index along the axis. It waits for
// the queue, to learn their total.
func RepeatEach[T Element, I Integer](x Operand[T], counts Operand[I], axis int) (*Array[T], error) {
	return made[T](compose.RepeatEach(nodeOf(x), nodeOf(counts), axis))
}

// Tile lays copies of x end to end, so many along each of its last axes: 1, 2, 1, 2.
// With more counts than axes, x gains axes at the front.
func Tile[T Element](x Operand[T], counts ...int) Expr[T] {
	return expr[T](compose.Tile(nodeOf(x), counts))
}

// A PadMode says which elements [Pad] puts beyond the ends of an axis. It is
// NumPy's name for that, and not a number, so that a width cannot be mistaken for one.
type PadMode string

// The modes, and what each makes of a b c.
const (
	Edge      PadMode = "edge"      // a a | a b c | c c
	Reflect   PadMode = "reflect"   // c b | a b c | b a
	Symmetric PadMode = "symmetric" // b a | a b c | c b
	Wrap      PadMode = "wrap"      // b c | a b c | a b
)

// Pad surrounds x with copies of its own elements. Give one width for every side,
// or two for before and after every axis, or two for each axis:
//
//	array.Pad(x, array.Edge, 0, 0, 1, 2) // np.pad(x, ((0, 0), (1, 2)), "edge")
func Pad[T Element](x Operand[T], mode PadMode, widths ...int) Expr[T] {
	return expr[T](compose.Pad(nodeOf(x), compose.PadMode(mode), widths))
}

// PadConstant is [Pad] with copies of v.
func PadConstant[T Element](x Operand[T], v T, widths ...int) Expr[T] {
	return expr[T](compose.PadConstant(nodeOf(x), Scalar(v).node(), widths))
}
