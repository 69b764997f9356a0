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
	heads := simt.Shared[uint32](t, Digits)
	opening, closing := borders[t.Block()], borders[t.Block()+1]
	start, end := tiling.cut(t.Block(), opening), tiling.cut(t.Block()+1, closing)
	count := int32(end - start)
	if count == 0 {
		return
	}
	heads[t.Index()] = 0
	b.fill(count, func(at int32) item[W] {
		tag := uint32(start) + uint32(at)
		if kind != rows.Ragged {
			tag = (uint32(start-opening.Start) + uint32(at)) % uint32(r.Length)
		}
		return item[W]{load(dense.Index{}, dense.Index{Start: start + int(at)}), tag}
	})
	t.Sync()
	b.findHeads(r, opening.Row, min(closing.Row, r.Count-1), start, count, heads)
	t.Sync()
	b.sort(less, heads, count)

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

// findHeads sets a bit, in the word of each thread, for those of its items that start a row.
func (b bench[W]) findHeads(r rows.Rows, first, last, origin int, count int32, heads []uint32) {
	mark := func(start int32) {
		if at := uint32(start); at < uint32(count) {
			simt.AtomicOr(&heads[at/uint32(b.Items)], 1<<(at%uint32(b.Items)))
		}
	}
	if last-first <= 2*len(b.keys) {
		r.Visit(b.t, first, last+1, origin, func(_ int, start, _ int32) { mark(start) })
		return
	}
	// The rows are mostly empty, and may be millions.
	for at := b.t.Index(); at < int(count); at += Digits {
		mark(int32(r.Start(r.At(origin+at, first, last)) - origin))
	}
}

// sort sorts each thread's items in registers, and then merges runs of twice the
// length each time. Where two meet, only the row that lies in both has to move.
func (b bench[W]) sort(less comparator[W], words []uint32, count int32) {
	thread, items := int32(b.t.Index()), int32(b.Items)
	own := thread * items
	// Each item of padding is a row to itself.
	heads := (words[thread] | ^uint32(0)<<uint32(min(max(count-own, 0), items))) & (1<<uint32(items) - 1)
	var held [MaxItems]item[W]
	for i := range b.Items {
		held[i] = b.get(own + int32(i))
	}
	for round := range b.Items {
		for i := 1 + round%2; i < b.Items; i += 2 {
			if x, y := held[i-1], held[i]; heads&(1<<i) == 0 && less(y.key, x.key) {
				held[i-1], held[i] = y, x
			}
		}
	}
	for i := range b.Items {
		b.put(own+int32(i), held[i])
	}

	// The first and last starts of rows in the thread's run, or else beyond every run.
	first, last := int32(1<<15), int32(0)
	if heads != 0 {
		first, last = own+int32(bits.TrailingZeros32(heads)), own+int32(bits.Len32(heads)-1)
	}
	words[thread] = uint32(first)<<16 | uint32(last)
	b.t.Sync()
	for threads := int32(1); threads*items < count; threads *= 2 {
		leader := thread &^ (2*threads - 1)
		left, right := words[leader], words[leader+threads]
		start, end := max(int32(uint16(left)), leader*items), min(int32(right>>16), (leader+2*threads)*items)
		b.merge(less, start, (leader+threads)*items, end, func() {
			if thread == leader {
				words[leader] = min(left>>16, right>>16)<<16 | uint32(max(uint16(left), uint16(right)))
			}
		})
	}
}
