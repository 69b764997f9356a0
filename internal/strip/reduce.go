package strip

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/simd"
)

// sharedResults bounds the partial results that tasks leave for a second pass.
const sharedResults = 1 << 17

// A reduction is the part of a job that only Reduce uses.
//
// A tile has a part along the kept axes and a part along the reduced ones, so its
// strip is a matrix. The tiles that feed one part of the output form a series.
// Where the series are too few to busy every core, each is cut into chunks.
type reduction struct {
	simd.Reducer
	op      formula.Reduction
	out     view
	size    int         // of an element that is folded
	narrow  simd.Kernel // casts a result to the output's type, if that differs
	reduced span
	across  bool // the kept axes are a strip's fastest, so columns are folded, not rows

	terms            int // elements folded into each result
	series           int
	seriesLen        int // in tiles
	seriesPerTask    int
	chunks, chunkLen int // in a series; in tiles

	partialBytes, indexOffset int // of a partial; of the indexes within it
	stack, spare, constant    int // offsets in a worker's scratch
}

func reduceWith(loops *simd.Set, f formula.Formula, r formula.Reduction, kept, reduced []int,
	inputs []Operand, out Operand, outType dtype.Type,
) error {
	reducer, ok := loops.Reducer(r, f.Type())
	if !ok {
		return fmt.Errorf("host: %v is not defined for %v", r, f.Type())
	}
	if slices.Contains(reduced, 0) {
		return mapWith(loops, emptyResult(r, outType), kept, nil, out)
	}

	j := newJob(loops, f, inputs)
	defer j.release()
	j.reduction = reduction{Reducer: reducer, op: r, size: f.Type().Size()}
	if j.Find == nil && outType != f.Type() {
		j.narrow = loops.Cast(f.Type(), outType)
	}
	j.orderAxes(kept, reduced)
	j.chooseTile()
	j.out = view{Operand: out, size: outType.Size()}
	if err := j.compile(); err != nil {
		return err
	}

	results, series := j.count(j.kept)
	j.terms, j.seriesLen = j.count(j.reduced)
	j.series = series
	j.reservePartials()
	shares := j.shares(results * j.terms)
	j.cutSeries(min(arith.CeilDiv(shares, series), sharedResults/results))
	j.seriesPerTask = arith.CeilDiv(series, shares)
	tasks := arith.CeilDiv(series, j.seriesPerTask)
	if j.chunks == 1 {
		return j.run(tasks, tasks, (*worker).reduceSeries)
	}

	j.shared.grow(series * j.chunks * j.partialBytes)
	if err := j.run(series*j.chunks, shares, (*worker).reduceChunk); err != nil {
		return err
	}
	return j.run(series, 1, (*worker).mergeChunks)
}

// emptyResult returns the formula for a Sum or a Mean of nothing.
func emptyResult(r formula.Reduction, t dtype.Type) formula.Formula {
	value := 0.0
	if r == formula.Mean {
		value = math.NaN()
	}
	return formula.Formula{
		{Op: formula.Scalar, Type: dtype.Float64, Bits: math.Float64bits(value)},
		{Op: formula.Cast, Type: t},
	}
}

// orderAxes lays out a strip in the order of the inputs' memory, as far as it
// may. An index is only found along a row, and needs the reduced axes in order.
func (j *job) orderAxes(kept, reduced []int) {
	j.kept, j.reduced = j.addAxes(kept, 0), j.addAxes(reduced, len(kept))
	slowestFirst := func(a, b axis) int { return cmp.Compare(j.widestStride(b), j.widestStride(a)) }
	slices.SortStableFunc(j.axes[:len(kept)], slowestFirst)
	if j.Find != nil || len(reduced) == 0 {
		return
	}
	slices.SortStableFunc(j.axes[len(kept):], slowestFirst)
	if len(kept) == 0 {
		return
	}
	k, r := j.axes[len(kept)-1], j.axes[len(j.axes)-1]
	if j.across = cmp.Or(slowestFirst(r, k), cmp.Compare(r.len, k.len)) < 0; j.across {
		slices.Reverse(j.axes)
		slices.Reverse(j.axes[:len(reduced)])
		slices.Reverse(j.axes[len(reduced):])
		j.reduced, j.kept = span{0, len(reduced)}, span{len(reduced), len(j.axes)}
	}
}

// widestStride returns the most that any input moves along a. An axis along
// which none moves is best kept outermost.
func (j *job) widestStride(a axis) int {
	widest := 0
	for i := range j.views {
		widest = max(widest, arith.Abs(j.views[i].stride(a)))
	}
	return cmp.Or(widest, math.MaxInt)
}

// reservePartials finds room in scratch for all that folding a series needs.
func (j *job) reservePartials() {
	width := 1
	for _, a := range j.axes[j.kept.first:j.kept.end] {
		width *= a.tile
	}
	j.indexOffset = arith.RoundUp(width*j.size, cacheLine)
	j.partialBytes = j.indexOffset
	if j.Find != nil {
		j.partialBytes += arith.RoundUp(width*dtype.Int64.Size(), cacheLine)
	}
	j.stack = j.reserve(j.partialBytes * (bits.Len(uint(j.seriesLen)) + 1))
	j.spare = j.reserve(j.tileLen * j.size)
	j.constant = j.reserve(simd.SplatBytes)
}

// cutSeries divides a series into at most the given number of chunks. Their
// length is a power of two, which makes each a subtree of the one that fold
// builds: where the cuts fall then has no effect on the result.
func (j *job) cutSeries(most int) {
	j.chunkLen = max(leafLen, 1<<bits.Len(uint(arith.CeilDiv(j.seriesLen, max(most, 1))-1)))
	j.chunks = arith.CeilDiv(j.seriesLen, j.chunkLen)
}
