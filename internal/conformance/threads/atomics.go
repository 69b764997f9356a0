package threads

import (
	"fmt"
	"math"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/simt"
)

type (
	integerWord interface {
		simt.IntegerWord
		array.Element
	}
	floatWord interface{ float32 | float64 }
)

// A trial is a word's first value, an operand, and what a run of atomics then
// returns, for a word in an array and for one in shared memory.
type trial[T any] struct {
	first, operand T
	global, shared [atomicSteps]T
}

const atomicSteps = 12

func wordSteps[T simt.Word](p *T, x, y T) [atomicSteps]T {
	simt.AtomicStore(p, x)
	return [atomicSteps]T{
		simt.AtomicAdd(p, y), simt.AtomicSwap(p, x),
		simt.AtomicCompareSwap(p, y, 7), simt.AtomicCompareSwap(p, x, y), simt.AtomicLoad(p),
	}
}

func wantWordSteps[T simt.Word](x, y T, same bool) []T {
	if same {
		return []T{x, x + y, x, 7, 7}
	}
	return []T{x, x + y, x, x, y}
}

func integerSteps[T simt.IntegerWord](p *T, x, y T) [atomicSteps]T {
	steps := wordSteps(p, x, y)
	after := func(atomic func(*T, T) T) T {
		*p = x
		steps[10] += atomic(p, y)
		return *p
	}
	steps[5], steps[6] = after(simt.AtomicMin), after(simt.AtomicMax)
	steps[7], steps[8], steps[9] = after(simt.AtomicAnd), after(simt.AtomicOr), after(simt.AtomicXor)
	return steps
}

func wantIntegerSteps[T simt.IntegerWord](x, y T) []T {
	return append(wantWordSteps(x, y, x == y), min(x, y), max(x, y), x&y, x|y, x^y, 5*x)
}

// wantFloatSteps tells the zeros apart, since AtomicCompareSwap compares bits.
func wantFloatSteps[T floatWord](x, y T) []T {
	return wantWordSteps(x, y, math.Float64bits(float64(x)) == math.Float64bits(float64(y)))
}

func runTrials[T simt.Word](t simt.Thread, steps func(*T, T, T) [atomicSteps]T, trials []trial[T]) {
	shared, own := simt.Shared[T](t, 1), &trials[t.Block()]
	own.shared = steps(&shared[0], own.first, own.operand)
	own.global = steps(&own.global[0], own.first, own.operand)
}

func tryAtomics[T integerWord | floatWord](t check.T, q *device.Queue, steps func(*T, T, T) [atomicSteps]T, wantSteps func(x, y T) []T, values ...T) {
	const width = 2 + 2*atomicSteps
	var before, want []T
	for _, x := range values {
		for _, y := range values {
			results := append(wantSteps(x, y), make([]T, atomicSteps)...)[:atomicSteps]
			before = slices.Concat(before, []T{x, y}, make([]T, 2*atomicSteps))
			want = slices.Concat(want, []T{x, y}, results, results)
		}
	}
	trials := check.Upload(t, q, before, len(before)/width, width)
	launch(t, q, runTrials[T], kernel.Grid(len(before)/width, 1), steps, trials)
	expect(t, fmt.Sprintf("atomics on %T", values[0]), trials, want)
}

func atomicsReturnOldValues(t check.T, q *device.Queue) {
	tryAtomics(t, q, integerSteps[int32], wantIntegerSteps, 0, -1, 6, math.MinInt32, math.MaxInt32)
	tryAtomics(t, q, integerSteps[uint32], wantIntegerSteps, 0, 6, 1<<31, math.MaxUint32)
	tryAtomics(t, q, integerSteps[int64], wantIntegerSteps, 0, -1, 1<<32, math.MinInt64, math.MaxInt64)
	tryAtomics(t, q, integerSteps[uint64], wantIntegerSteps, 0, 1<<32-1, 1<<63, math.MaxUint64)
	tryAtomics(t, q, integerSteps[int], wantIntegerSteps, -1, 1<<40)
	tryAtomics(t, q, integerSteps[uint], wantIntegerSteps, 1, 1<<63)
	minusZero := math.Copysign(0, -1)
	tryAtomics(t, q, wordSteps[float32], wantFloatSteps, 0, float32(minusZero), 0.1, -3e38)
	tryAtomics(t, q, wordSteps[float64], wantFloatSteps, 0, minusZero, 0.1, -1e308)
}

// tally adds 2 for each thread: once directly, and once by trying until no other thread comes between.
func tally[T simt.Word](p *T) {
	simt.AtomicAdd(p, 1)
	for old := simt.AtomicLoad(p); ; {
		seen := simt.AtomicCompareSwap(p, old, old+1)
		if seen == old {
			return
		}
		old = seen
	}
}

// tallyTwice counts into totals[0] directly, and into totals[1] by way of shared memory.
func tallyTwice[T simt.Word](t simt.Thread, totals []T) {
	block := simt.Shared[T](t, 1)
	if t.Index() == 0 {
		block[0] = 0
	}
	t.Sync()
	tally(&totals[0])
	tally(&block[0])
	t.Sync()
	if t.Index() == 0 {
		simt.AtomicAdd(&totals[1], block[0])
	}
}

func contend(t simt.Thread, a []int32, b []uint64, c []float32, d []float64, tickets []int32) {
	tallyTwice(t, a)
	tallyTwice(t, b)
	tallyTwice(t, c)
	tallyTwice(t, d)
	tickets[1+simt.AtomicAdd(&tickets[0], 1)]++
}

func atomicsLoseNothing(t check.T, q *device.Queue) {
	const blocks, size = 12, 100
	const n = blocks * size
	a, b, c, d := zeros[int32](t, q, 2), zeros[uint64](t, q, 2), zeros[float32](t, q, 2), zeros[float64](t, q, 2)
	tickets := zeros[int32](t, q, 1+n)
	launch(t, q, contend, kernel.Grid(blocks, size), a, b, c, d, tickets)
	expect(t, "int32", a, []int32{2 * n, 2 * n})
	expect(t, "uint64", b, []uint64{2 * n, 2 * n})
	expect(t, "float32", c, []float32{2 * n, 2 * n})
	expect(t, "float64", d, []float64{2 * n, 2 * n})
	expect(t, "tickets", tickets, append([]int32{n}, slices.Repeat([]int32{1}, n)...))
}
