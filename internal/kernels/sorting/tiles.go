package sorting

import (
	"math/bits"

	"github.com/anywarp/anywarp/internal/kernels/dense"
	"github.com/anywarp/anywarp/internal/kernels/rows"
	"github.com/anywarp/anywarp/simt"
)

// A Tiling cuts the sequence every Stride keys, or at the start of the row
// there, if that is at most Slack before. So short rows lie within one tile.
type Tiling struct{ Stride, Slack int }

// A Border is the row that holds a multiple of the stride.
type Border struct{ Row, Start, End int }

// FindBorders finds them all, and one more for the end of the sequence. It also
// clears the counts of ListPieces.
func FindBorders(t simt.Thread, kind rows.Kind, sizes rows.Sizes, splits []int32, tiling Tiling, borders []Border, listed []uint32) {
	r := rows.Rows{Kind: kind, Sizes: sizes, Splits: splits}
	for i := range t.Each(len(listed)) {
		listed[i] = 0
	}
	for i := range t.Each(len(borders)) {
		borders[i] = Border{r.Count, r.Elements, r.Elements}
		if position := i * tiling.Stride; position < r.Elements {
			row := r.At(position, 0, r.Count-1)
			borders[i] = Border{row, r.Start(row), r.Start(row + 1)}
		}
	}
}

// cut returns where a tile starts.
func (g Tiling) cut(tile int, b Border) int {
	if tile*g.Stride-b.Start <= g.Slack || b.Start == b.End {
		return b.Start
	}
	return tile * g.Stride
}

// span returns the first tile of a row, and how many passes merge it from its tiles.
func (g Tiling) span(b Border) (first, passes int) {
	last := (b.End - 1) / g.Stride
	first = min((b.Start+g.Slack)/g.Stride, last)
	return first, bits.Len(uint(last - first))
}

// A store is the two places between which a row moves with each pass. It starts
// in whichever one makes it end in the result. If there are tags, the result's
// keys may be empty.
type store[W rows.Word, I Index] struct {
	keys, spareKeys []W
	indexes         []I
	spareTags       []uint32
	tagged          bool
}

func (s store[W, I]) read(spare bool, at int) (it item[W]) {
	keys := s.keys
	if spare {
		keys = s.spareKeys
	}
	switch it.key = keys[at]; {
	case s.tagged && spare:
		it.tag = s.spareTags[at]
	case s.tagged:
		it.tag = uint32(s.indexes[at])
	}
	return it
}

func (s store[W, I]) write(spare bool, at int, it item[W]) {
	keys := s.keys
	if spare {
		keys = s.spareKeys
	}
	if !s.tagged || len(keys) > 0 {
		keys[at] = it.key
	}
	switch {
	case s.tagged && spare:
		s.spareTags[at] = it.tag
	case s.tagged:
		s.indexes[at] = I(it.tag)
	}
}

// SortTiles sorts each row's part of each tile. An index counts from the start
// of the sequence if the rows are Ragged, and else from that of the row.
func SortTiles[W rows.Word, I Index](
	t simt.Thread, size Load, kind rows.Kind, sizes rows.Sizes, splits []int32, tiling Tiling, borders []Border,
	keys, spareKeys []W, indexes []I, spareTags []uint32, less comparator[W], load dense.Load[W],
) {
	r, b := rows.Rows{Kind: kind, Sizes: sizes, Splits: splits}, newBench[W](t, size)
	heads, longest := simt.Shared[uint32](t, Digits), simt.Shared[int32](t, 1)
	opening, closing := borders[t.Block()], borders[t.Block()+1]
	start, end := tiling.cut(t.Block(), opening), tiling.cut(t.Block()+1, closing)
	count := int32(end - start)
	if count == 0 {
		return
	}
	if heads[t.Index()] = 0; t.Index() == 0 {
		longest[0] = 0
	}
	b.fill(count, func(at int32) item[W] {
		tag := uint32(start) + uint32(at)
		if kind != rows.Ragged {
			tag = (uint32(start-opening.Start) + uint32(at)) % uint32(r.Length)
		}
		return item[W]{load(dense.Index{}, dense.Index{Start: start + int(at)}), tag}
	})
	t.Sync()
	if own := simt.WarpMax(t, b.findHeads(r, opening.Row, min(closing.Row, r.Count-1), start, count, heads)); t.Lane() == 0 {
		simt.AtomicMax(&longest[0], own)
	}
	t.Sync()
	b.sort(less, heads, count, longest[0])

	// Only the first row and the last can reach into other tiles.
	moves := func(border Border) bool {
		_, passes := tiling.span(border)
		return passes&1 != 0
	}
	from, to := int32(0), count
	if moves(opening) {
		from = int32(min(opening.End, end) - start)
	}
	if closing.Start < end && moves(closing) {
		to = int32(max(closing.Start, start) - start)
	}
	out := store[W, I]{keys, spareKeys, indexes, spareTags, size.Tags > 0}
	if from == 0 && to == count {
		b.drain(count, func(at int32, it item[W]) { out.write(false, start+int(at), it) })
	} else {
		b.drain(count, func(at int32, it item[W]) { out.write(at < from || at >= to, start+int(at), it) })
	}
}
