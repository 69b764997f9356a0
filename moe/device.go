package moe

import (
	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/kernels/experts"
	"github.com/anywarp/anywarp/internal/quant"
	"github.com/anywarp/anywarp/internal/try"
)

// tiledFrom is the tokens that an expert must expect for it to be worth unpacking into tiles.
const tiledFrom = 4

// onDevice queues the placed experts, and returns a row of results for each assignment. The others' rows are undefined.
func (b *batch) onDevice() floats {
	e, n := b.layer.first(), b.tokens*b.k
	x, width := b.paddedRows(), padded(e.Gate.Rows)
	project := b.byRows
	if n > tiledFrom*len(b.layer.experts) {
		project = b.byTiles()
	}
	middle, results := try.Scratch[float32](b, n, width), try.Scratch[float32](b, n, e.Down.Rows)
	gated := projection(e.Gate, b.k, width)
	gated.Gated, gated.Second = true, storageOf(e.Up)
	project(gated, b.placed.gate, b.placed.up, x.Reshape(-1, experts.RunLength), middle)
	project(projection(e.Down, 1, e.Down.Rows), b.placed.down, b.placed.down, middle.Reshape(-1, experts.RunLength), results)
	return results
}

func (b *batch) paddedRows() floats {
	hidden := b.layer.Hidden()
	if padded(hidden) == hidden {
		return b.x
	}
	return try.Stored(b, array.PadConstant(b.x, 0, 0, 0, 0, padded(hidden)-hidden))
}

// rehearse launches every kernel on nothing. A recording must serve other devices, placements and batches too.
func (b *batch) rehearse() {
	var p experts.Projection
	words, ints, values := try.Scratch[uint16](b, 0), try.Scratch[int32](b, 0), try.Scratch[float32](b, 0)
	tiles, runs := try.Scratch[int32](b, 0, 3), b.paddedRows().Reshape(-1, experts.RunLength)
	b.launch(experts.ProjectRows, 0, p, words, words, ints, runs, values)
	b.launch(experts.Group, 0, ints, ints, ints, tiles)
	b.launch(experts.ProjectTiles, 0, p, words, words, ints, tiles, runs, values)
	try.Must(try.Launch(b.Queue, experts.Mix, 0, 0, 0, ints, b.weights, values, values, values))
}

func padded(columns int) int { return arith.RoundUp(columns, experts.Depth) }

func storageOf(m quant.Matrix) experts.Storage {
	return experts.Storage{Format: experts.Format(m.Format), RowWords: m.Format.Bytes(m.Columns) / 2}
}

func projection(m quant.Matrix, sharers, outWidth int) experts.Projection {
	return experts.Projection{
		Rows: int32(m.Rows), Columns: int32(m.Columns), First: storageOf(m),
		Sharers: int32(sharers), InRuns: padded(m.Columns) / experts.RunLength, OutWidth: int32(outWidth),
	}
}

type projector func(p experts.Projection, first, second *array.Array[uint16], in, out floats)

func (b *batch) byRows(p experts.Projection, first, second *array.Array[uint16], in, out floats) {
	across := arith.CeilDiv(int(p.OutWidth), experts.Threads/b.Queue.Device().WarpSize)
	b.launch(experts.ProjectRows, b.tokens*b.k*across, p, first, second, b.slots, in, out)
}

// byTiles groups the assignments by expert, for both projections.
func (b *batch) byTiles() projector {
	n, slots := b.tokens*b.k, len(b.placed.chosen)
	most := n/experts.TileTokens + slots
	members, tiles := try.Scratch[int32](b, n), try.Scratch[int32](b, most, 3)
	b.launch(experts.Group, 1, b.slots, try.Scratch[int32](b, 2*slots), members, tiles)
	return func(p experts.Projection, first, second *array.Array[uint16], in, out floats) {
		height := experts.TileRows
		if p.Gated {
			height /= 2
		}
		b.launch(experts.ProjectTiles, most*arith.CeilDiv(int(p.OutWidth), height), p, first, second, members, tiles, in, out)
	}
}

func (b *batch) launch(fn any, blocks int, args ...any) {
	try.Must(try.LaunchGrid(b.Queue, fn, blocks, experts.Threads, args...))
}
