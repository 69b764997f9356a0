// Package prelude is all that generated programs import of the fuzzer. It knows
// no compiler, so a change to that does not make Go build them again.
package prelude

import "github.com/anywarp/anywarp/simt"

// A Program is a kernel, and how to launch it.
type Program struct {
	Seed   uint64
	Kernel func(t simt.Thread, salt uint64, tape []uint64, totals []int64,
		bytes []uint8, halves []int16, words []uint32, longs []int64, singles []float32, doubles []float64)
	Blocks  int
	Threads simt.Dim
	Items   int // each has a window of every array
}
