// Package rowwise scans, reduces and sorts the rows of a sequence on the host.
//
// Work is cut by steps, of which each element is one and the end of each row is
// another. So one giant row and a million empty ones are shared out alike. The
// cuts of a fold depend on nothing but the rows, and a stable sort has only one
// answer, so results have the same bits however many cores there are.
//
// No output overlaps an input. A panic in a formula.Func comes back as an *ir.Fault.
package rowwise

import (
	"unsafe"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/kernels/rows"
	"github.com/anywarp/anywarp/internal/strip"
)

// A Sequence is the values of a formula over a shape, in row-major order.
type Sequence struct {
	Formula formula.Formula
	Inputs  []strip.Operand
	Shape   []int // of one axis at least
	Rows    rows.Rows
}

// An Output is where results go, cast to its type.
type Output struct {
	strip.Operand
	Type dtype.Type
}

// A cut lies between two steps: so many rows have ended, and so many elements have passed.
type cut struct{ row, position int }

func stepsOf(r *rows.Rows) int { return r.Elements + r.Count }

// cutAt returns the cut before a step, or else the end.
func cutAt(r *rows.Rows, step int) cut {
	step = min(step, stepsOf(r))
	row := rows.Search(r.Count, func(row int) bool { return r.Start(row+1)+row >= step })
	return cut{row, step - row}
}

func sliceAt[T any](data unsafe.Pointer, n int) []T { return unsafe.Slice((*T)(data), n) }
