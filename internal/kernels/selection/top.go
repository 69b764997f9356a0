package selection

import (
	"github.com/anywarp/anywarp/internal/kernels/dense"
	"github.com/anywarp/anywarp/internal/kernels/rows"
	"github.com/anywarp/anywarp/internal/kernels/sorting"
	"github.com/anywarp/anywarp/simt"
)

const (
	// MaxK is the most elements that TopK finds in a tile.
	MaxK = threads / 2
	// MaxHeld is the most elements that one of its threads holds. The least is 2.
	MaxHeld = 32
)

// An entry stands for one of a tile's elements. No two are equal.
type entry[W rows.Word] struct {
	rank   W
	offset uint32
}

func (e entry[W]) before(other entry[W]) bool {
	return e.rank < other.rank || e.rank == other.rank && e.offset < other.offset
}

// A Round cuts each row into tiles, and keeps the first K elements of each in
// sorted order. Those of one row then make a shorter row, in which equal keys
// still have the order that they started with.
type Round struct {
	K             int
	Length, Tiles int // of a row
	Kept          int // from a row; its last tile may have fewer than K to give
}

// TopK does a Round, with a block for each tile. A pack divides the rows' length.
// After the first round, origins holds the index that each element started with.
//
// At least K elements are as early as the K-th of the threads' earliest, and only
// K threads hold any such. So few are left to sort, and at worst half of the tile.
func TopK[W rows.Word](t simt.Thread, o sorting.Order, strip dense.Strip, r Round, origins []int, keys []W, indexes []int, load dense.Load[W]) {
	held := strip.Packs * strip.Width
	entries, survivors := simt.Shared[entry[W]](t, MaxK*strip.Packs*strip.Width), simt.Shared[uint32](t, 1)
	if t.Index() == 0 {
		survivors[0] = 0
	}
	row := dense.Index{Start: int(uint32(t.Block()) / uint32(r.Tiles))}
	tile := t.Block() - row.Start*r.Tiles
	start := tile * threads * held
	last := uint32(min(r.Length-start, threads*held) - 1)
	pack := func(i int) uint32 { return uint32((i/strip.Width*threads + t.Index()) * strip.Width) }
	offset := func(i int) uint32 { return pack(i) + uint32(i%strip.Width) }

	var ranks [MaxHeld]W
	for i := range held {
		ranks[i] = load(row, dense.Index{Start: start + int(min(pack(i), last&^uint32(strip.Width-1))), Lane: i % strip.Width})
	}
	earliest := entry[W]{^W(0), offset(0)}
	for i := range held {
		if ranks[i] = sorting.Rank(o, ranks[i]); pack(i) > last {
			ranks[i] = ^W(0)
		}
		if ranks[i] < earliest.rank {
			earliest = entry[W]{ranks[i], offset(i)}
		}
	}
	entries[t.Index()] = earliest
	sortEntries(t, entries, threads)
	threshold := entries[r.K-1]
	t.Sync()

	for i := range held {
		if e := (entry[W]{ranks[i], offset(i)}); !threshold.before(e) {
			entries[simt.AtomicAdd(&survivors[0], 1)] = e
		}
	}
	t.Sync()
	sortEntries(t, entries, survivors[0])

	if place := tile*r.K + t.Index(); t.Index() < r.K && place < r.Kept {
		// Only a fault in another thread leaves an offset past the last.
		index := start + int(min(entries[t.Index()].offset, last))
		// A rank tells neither the sign of a zero nor one NaN from another.
		keys[row.Start*r.Kept+place] = load(row, dense.Index{Start: index})
		if len(origins) > 0 {
			index = origins[row.Start*r.Length+index]
		}
		indexes[row.Start*r.Kept+place] = index
	}
}

// sortEntries sorts the first n with Batcher's bitonic network, in the form whose
// exchanges all go one way. That needs no padding. A barrier begins and ends it.
func sortEntries[W rows.Word](t simt.Thread, entries []entry[W], n uint32) {
	for size, distance := uint32(2), uint32(1); ; {
		t.Sync()
		if size >= 2*n {
			return
		}
		mask := distance
		if 2*distance == size {
			mask = size - 1
		}
		for pair := uint32(t.Index()); pair+pair&-distance < n; pair += threads {
			i := pair + pair&-distance
			if j := i ^ mask; j < n {
				if low, high := entries[i], entries[j]; high.before(low) {
					entries[i], entries[j] = high, low
				}
			}
		}
		if distance /= 2; distance == 0 {
			size, distance = 2*size, size
		}
	}
}
