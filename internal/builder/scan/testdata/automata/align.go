package automata

import (
	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/fsa"
)

// Align involves no batch.
func Align(logProbs array.Operand[float32]) ([]fsa.Alignment, error) {
	return fsa.Align(logProbs, nil, [][]int32{{1}})
}
