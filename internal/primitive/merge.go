package primitive

import (
	"cmp"
	"math/bits"
	"unsafe"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/kernels/rows"
	"github.com/anywarp/anywarp/internal/kernels/sorting"
)

// mergeLoad fills up to 32 KiB of shared memory.
func mergeLoad(key dtype.Type, indexes Operand) sorting.Load {
	load := sorting.Load{Items: 15, Tags: arith.OneIf(indexes.Buffer != nil)}
	if key.Size()+4*load.Tags > 8 {
		load.Items = 9
	}
	return load
}

// chooseTiling also returns the most passes that a row may need.
func chooseTiling(r Rows, n, room int) (tiling sorting.Tiling, passes int) {
	const slack = 128 // costs each tile a thirtieth of its room, and spares most short rows a pass
	switch longest := cmp.Or(r.Length, n); {
	case n <= room:
		return sorting.Tiling{Stride: room}, 0
	case r.kind() == rows.Even && longest <= room:
		return sorting.Tiling{Stride: room / longest * longest}, 0
	case longest <= room/4:
		return sorting.Tiling{Stride: room - longest, Slack: longest}, 0
	default:
		tiling = sorting.Tiling{Stride: room - slack, Slack: slack}
		return tiling, bits.Len(uint(min(arith.CeilDiv(longest, tiling.Stride), (n-1)/tiling.Stride)))
	}
}

// mergeSort sorts tiles, and then merges the rows that lie in several.
func (d *routine) mergeSort(s Sequence, r Rows, less formula.Formula, keys, indexes Operand) {
	n, t := s.Shape.Size(), s.Formula.Type()
	load, indexType := mergeLoad(t, indexes), cmp.Or(indexes.Type, dtype.Int32)
	room := blockThreads * load.Items
	tiling, passes := chooseTiling(r, n, room)
	tiles := arith.CeilDiv(n, tiling.Stride)

	borders, listed := d.alloc(tiles+1, int(unsafe.Sizeof(sorting.Border{}))), d.alloc(passes, 4)
	sorted := keys.slice()
	var spareKeys, spareTags, pieces slice
	if passes > 0 {
		spareKeys, spareTags = d.alloc(n, t.Size()), d.alloc(n*load.Tags, 4)
		pieces = d.alloc(2*tiles, int(unsafe.Sizeof(sorting.Piece{})))
	}
	// Passes that do not recall keys are the same kernels for every sequence.
	recalls, recalled := arith.OneIf(keys.Buffer == nil), access{formula: formula.Formula{{Op: formula.Scalar, Type: t}}, words: true}
	if keys.Buffer == nil {
		recalled = s.loader(s.unpacked())
	}
	comparator := access{formula: less, role: comparing, words: true}

	l := newLaunch("sorting", "FindBorders", int(r.kind()))
	l.passRows(r, n)
	l.pass(tiling.Stride, tiling.Slack)
	l.passSlices(borders, listed)
	d.runOver(l, tiles+1)

	l = newLaunch("sorting", "SortTiles", load.Items, load.Tags, int(r.kind())).of(t.Word(), indexType)
	l.passRows(r, n)
	l.pass(tiling.Stride, tiling.Slack)
	l.passSlices(borders, sorted, spareKeys, indexes.slice(), spareTags)
	l.passFunc(comparator)
	l.passFunc(s.loader(s.unpacked()))
	d.run(l, tiles)

	for pass := range passes {
		l = newLaunch("sorting", "ListPieces", recalls).of(t.Word())
		l.pass(pass, tiling.Stride, tiling.Slack)
		l.passSlices(borders, sorted, spareKeys, indexes.slice(), listed, pieces)
		l.passFunc(comparator)
		l.passFunc(recalled)
		d.runOver(l, 2*tiles)

		l = newLaunch("sorting", "MergePieces", load.Items, load.Tags, recalls).of(t.Word(), indexType)
		l.pass(pass)
		l.passSlices(listed, pieces, sorted, spareKeys, indexes.slice(), spareTags)
		l.passFunc(comparator)
		l.passFunc(recalled)
		d.run(l, min(2*tiles, 2*d.resident()))
	}
}
