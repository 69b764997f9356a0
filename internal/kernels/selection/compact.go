package selection

import (
	"math/bits"

	"github.com/anywarp/anywarp/internal/kernels/dense"
	"github.com/anywarp/anywarp/internal/kernels/rows"
	"github.com/anywarp/anywarp/internal/kernels/scan"
	"github.com/anywarp/anywarp/simt"
)

// Threads take a tile's elements in turns, a run of neighbours at a time. This
// layout is the same for every type, so marks made from one serve any other.
const (
	threads = 256
	// Run is how many neighbours a thread takes at once, and so the widest pack.
	Run  = 4
	runs = 4
	// Share is how many elements a thread takes, one bit of a uint16 each.
	Share = runs * Run
	// Tile is how many elements a block takes.
	Tile = threads * Share
)

// element returns one of the thread's share, as a lane of a pack of some width.
func element(t simt.Thread, i, width int) dense.Index {
	return dense.Index{Start: t.Block()*Tile + (i/Run*threads+t.Index())*Run + i%Run/width*width, Lane: i % width}
}

// holdsShare reports whether a thread can load all its elements with no test
// between them. A width of 0 says that so many copies of the load cost too much.
func holdsShare(t simt.Thread, width, n int) bool { return width > 0 && (t.Block()+1)*Tile <= n }

// Mark notes which elements of each thread's share are kept, and how many of each tile's.
func Mark(t simt.Thread, width, n int, marks []uint16, counts []int, keep dense.Load[uint8]) {
	var marked uint32
	if holdsShare(t, width, n) {
		var kept [Share]uint8
		for i := range Share {
			kept[i] = keep(dense.Index{}, element(t, i, max(width, 1)))
		}
		for i := range Share {
			marked |= uint32(kept[i]) << i
		}
	} else {
		for i := 0; i < Share && element(t, i, 1).Start < n; i++ {
			marked |= uint32(keep(dense.Index{}, element(t, i, 1))) << i
		}
	}
	marks[t.Global()] = uint16(marked)
	if _, total := scan.Offset(t, uint32(bits.OnesCount32(marked))); t.Index() == 0 {
		counts[t.Block()] = int(total)
	}
}

// Compact stores the marked elements in order. ends holds the running sums of Mark's counts.
func Compact[W rows.Word](t simt.Thread, width, n int, marks []uint16, ends []int, out []W, load dense.Load[W]) {
	staged := simt.Shared[W](t, Tile)
	marked, end := uint32(marks[t.Global()]), ends[t.Block()]
	whole := holdsShare(t, width, n)
	var held [Share]W
	if whole {
		for i := range Share {
			held[i] = load(dense.Index{}, element(t, i, max(width, 1)))
		}
	}
	starts, count := startsOfRuns(t, marked)
	place := func(i uint32) uint32 {
		run := i / Run
		return uint32(uint16(starts>>(16*run))) + uint32(bits.OnesCount32(marked&(1<<i-1)>>(Run*run)))
	}
	if whole {
		for i := range uint32(Share) {
			if marked&(1<<i) != 0 {
				staged[place(i)] = held[i]
			}
		}
	} else {
		for left := marked; left != 0; left &= left - 1 {
			i := bits.TrailingZeros32(left)
			staged[place(uint32(i))] = load(dense.Index{}, element(t, i, 1))
		}
	}
	t.Sync()
	for i := uint32(t.Index()); i < count; i += threads {
		out[end-int(count)+int(i)] = staged[i]
	}
}

// startsOfRuns returns how many of the tile's marks go before each of the
// thread's runs, in 16 bits each, and how many there are in all.
func startsOfRuns(t simt.Thread, marked uint32) (starts uint64, count uint32) {
	var counts uint64
	for run := range runs {
		counts |= uint64(bits.OnesCount32(marked>>(Run*run)%(1<<Run))) << (16 * run)
	}
	before, totals := scan.Offset(t, counts)
	running := totals * 0x0001_0001_0001_0001 // each field gains those below it
	return before + running<<16, uint32(running >> 48)
}

// Locate is Compact of the elements' positions.
func Locate(t simt.Thread, n int, marks []uint16, ends []int, out []uint64) {
	Compact(t, 0, n, marks, ends, out, func(_, column dense.Index) uint64 { return uint64(column.Start) })
}
