// Package array is N-dimensional arrays on any device, with NumPy's semantics.
// Python's operators and ndarray's methods are methods here, and np.f(x) is
// array.F(x).
//
// # Arrays and expressions
//
// An [Array] owns memory on a device. An [Expr] is a formula: it owns nothing,
// reads its inputs when it is evaluated, and can be evaluated again. Both are
// an [Operand], and arithmetic on either gives an Expr. Evaluating one fuses
// its elementwise steps, and the reduction that they feed, into one kernel:
//
//	y, err := array.Tanh(x.Mul(w)).Sum(-1).Eval()
//
// A reduction that is broadcast back over its row joins the same kernel, and
// [Assign] computes several results in one pass.
//
// Scans, sorts and selections, such as [CumSum], [Sort] and [TopK], are fused
// with what feeds them too.
//
// Work is queued, and the call returns at once. ToSlice and Item wait for it, and
// so do the calls that must learn their result's size, such as [Mask], [Unique] and [Bincount].
//
// # Errors
//
// An expression or a view carries its first error, with the place of the call,
// so a chain needs one check, at its end. A call that fails to make an array
// returns one that carries the error too, so it is always safe to use and to free.
// A nil *Array is an error too, as an argument or as a receiver.
//
// # Differences from NumPy
//
//   - Types are never promoted. Both operands have one type, and [Cast] changes it.
//   - Reductions keep their type: an int8 sum wraps. The mean of integers and the
//     sum of bools are errors, rather than wrong.
//   - Div of integers is FloorDiv. A negative integer power is truncated to 0.
//   - Casting a float to an integer saturates, and NaN gives 0.
//   - Minimum, Maximum, Min and Max count -0 as less than +0. NumPy returns either.
//   - A reduction given no axes folds them all, even if that is an empty slice of them.
//   - An index of nothing but integers gives a view with no axes, not a copy.
//   - Slice takes no arrays or masks. [Take] and [Mask] read through them, and [Put] writes.
//   - Only a view whose elements share memory is read-only, so one row of a
//     broadcast view can be written to.
package array
