package qdot

import (
	"math"

	"github.com/anywarp/anywarp/internal/arith"
)

const (
	spanValues  = 256 // a whole number of blocks of every format
	groupValues = 16  // the fewest weights that share a scale in any format
	groups      = spanValues / groupValues
)

// A Span is a piece of a vector, ready to multiply weights of any format: as it
// is for floats, and rounded to bytes for quantised weights. Each group of 16
// values is rounded to its own step, where ggml has one for 32 or for 256.
type Span struct {
	values [spanValues]float32
	quants [spanValues]int8
	// Each group's step, and the sum of its rounded values. They are
	// transposed, four by four, as the kernels' sums come out.
	steps, sums [groups]float32
}

// Spans returns how many Spans hold a vector of the given length.
func Spans(length int) int { return arith.CeilDiv(length, spanValues) }

// start returns where span i of a vector begins. The last one backs up to end
// where the vector does, so that kernels have no tails and stay within a row.
func start(i, length int) int { return max(0, min(i*spanValues, length-spanValues)) }

// Set makes s span i of x.
func (s *Span) Set(x []float32, i int) {
	overlap := i*spanValues - start(i, len(x))
	clear(s.values[:overlap])
	n := copy(s.values[overlap:], x[i*spanValues:])
	clear(s.values[overlap+n:])
	for g := range groups {
		at, transposed := g*groupValues, g%4*4+g/4
		s.steps[transposed], s.sums[transposed] = round((*[groupValues]int8)(s.quants[at:]), (*[groupValues]float32)(s.values[at:]))
	}
}

// round sets quants to the multiples of step that are nearest to values. If one
// of those is not finite, nor is the step.
func round(quants *[groupValues]int8, values *[groupValues]float32) (step, sum float32) {
	const (
		magnitude = 1<<31 - 1
		tiny      = 8 << 23 // the bits of a peak whose step still has a finite inverse
		shifter   = 3 << 22 // adding it leaves the nearest integer in a float's low bits
	)
	peak := uint32(tiny)
	for _, v := range values {
		peak = max(peak, math.Float32bits(v)&magnitude)
	}
	step = math.Float32frombits(peak) / math.MaxInt8
	inverse, total := 1/step, int32(0)
	for i, v := range values {
		q := int8(math.Float32bits(v*inverse + shifter))
		quants[i] = q
		total += int32(q)
	}
	return step, step * float32(total)
}
