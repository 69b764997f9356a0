// Package ragged is nested lists of uneven lengths on any device, with the
// operations of k2's ragged tensors.
//
// # Shapes and tensors
//
// A [Shape] has two or more axes, and a [Tensor] adds a flat array of values.
// The items on an axis are numbered straight through, whatever lists they lie in.
// The row splits of axis a say where each item of axis a-1 starts on axis a, and
// its row ids say the reverse:
//
//	[ [ 1 2 ] [ ] [ 3 ] ]    splits 0 2 2 3    ids 0 0 2
//
// Rows are the innermost lists. A negative axis counts from the end. Indexes are
// int32, so no axis may have more than 2^31 - 1 items. As in k2, and unlike in
// package array, an index of -1 stands for no item.
//
// # Ownership and errors
//
// A call that returns a value and an error makes new memory, which Free returns
// to the device. Each such shape or tensor can be freed without harm to the others.
//
// A call that returns only a tensor or an array.Expr is lazy. The result owns
// nothing, reads its inputs when it is evaluated, and carries its first error.
// Reductions, scans and sorts are fused with the expression that feeds them:
//
//	dots, err := ragged.New(shape, a.Mul(b)).Sum().Eval()
package ragged
