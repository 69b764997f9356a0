package array

import (
	"slices"

	"github.com/anywarp/anywarp/internal/graph"
)

// Take picks elements along an axis. In the result, the indexes' axes replace that one:
//
//	array.Take(x, i, 0) // x[i]
//	array.Take(x, i, 1) // x[:, i]
//
// A negative index counts from the end. One that is out of range is a fault, as in
// a kernel: reading the result, or the queue's next wait, gives an error that names it.
func Take[T Element, I Integer](x Operand[T], indexes Operand[I], axis int) Expr[T] {
	return expr[T](graph.Take(nodeOf(x), nodeOf(indexes), axis))
}

// Mask returns NumPy's x[keep]. keep has the shape of x, or of its leading axes,
// and those become one axis. Mask waits for the queue, to learn that axis's length.
func Mask[T Element](x Operand[T], keep Operand[bool]) (*Array[T], error) {
	return made[T](graph.Mask(nodeOf(x), nodeOf(keep)))
}

// NonZero returns a row of indexes for each element that is not zero or false, in
// row-major order. The shape is (count, rank). It waits for the queue.
func NonZero[T Element](x Operand[T]) (*Array[int64], error) {
	return made[int64](graph.NonZero(nodeOf(x)))
}

// Unique returns the distinct elements, sorted, along one axis. All NaNs count as
// one, and so do the two zeros; the first in x stands for them. It waits for the queue.
// Complex elements are sorted by real part, and then by imaginary part.
func Unique[T Element](x Operand[T]) (*Array[T], error) { return made[T](graph.Unique(nodeOf(x))) }

// UniqueCounts is [Unique], and how often each of its elements occurs.
func UniqueCounts[T Element](x Operand[T]) (values *Array[T], counts *Array[int64], err error) {
	distinct, times := graph.UniqueCounts(nodeOf(x))
	return wrap[T](distinct), wrap[int64](times), distinct.Err()
}

// A Side is where a value goes among elements that equal it.
type Side bool

// The sides.
const (
	Left  Side = false // before them; the default
	Right Side = true  // after them
)

// SearchSorted returns the index at which each value would go, to keep sorted's
// last axis in the order of [Sort]. With one such row, the values have any shape.
// With more, each row has its own row of values: all axes but the last broadcast.
func SearchSorted[T Ordered](sorted, values Operand[T], side ...Side) Expr[int64] {
	return expr[int64](graph.SearchSorted(nodeOf(sorted), nodeOf(values), slices.Contains(side, Right)))
}

// TopK returns the k greatest elements along an axis, greatest first, and their
// indexes; or if [Ascending], the k least. They are the first k of [Sort] and
// [ArgSort], so NaN is the greatest of all, and a tie goes to the lower index.
func TopK[T Ordered](x Operand[T], k, axis int, direction ...Direction) (values *Array[T], indexes *Array[int64], err error) {
	keys, places := graph.TopK(nodeOf(x), k, axis, !slices.Contains(direction, Ascending))
	return wrap[T](keys), wrap[int64](places), keys.Err()
}
