package harness

import "github.com/anywarp/anywarp/simt"

// touch may write every array, and writes none. Arrays that a fault has spoiled
// can be read after it, which shows whether each thread stopped where Go's did.
func touch(t simt.Thread, _ uint64, tape []uint64, totals []int64,
	bytes []uint8, halves []int16, words []uint32, longs []int64, singles []float32, doubles []float64) {
	if t.Block() > 0 {
		tape[0], totals[0], bytes[0], halves[0], words[0], longs[0], singles[0], doubles[0] = 0, 0, 0, 0, 0, 0, 0, 0
	}
}
