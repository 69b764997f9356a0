package scan

import (
	"math/bits"

	"github.com/anywarp/anywarp/internal/kernels/rows"
	"github.com/anywarp/anywarp/simt"
)

// An operator is associative. It need not commute.
type operator[W any] = func(W, W) W

// A run is the fold of some neighbouring elements. If it is closed, a row
// starts among them, and the value leaves out all before the last such start.
type run[W any] struct {
	value  W
	closed bool
}

// A folder is a thread that joins its runs with those of the rest of its block.
type folder[W rows.Word] struct {
	t        simt.Thread
	single   bool // no run is ever closed
	identity W
	exchange []run[W] // one for each warp
}

func newFolder[W rows.Word](t simt.Thread, kind rows.Kind, identity W) folder[W] {
	return folder[W]{t, kind == rows.Single, identity, simt.Shared[run[W]](t, t.BlockSize()/t.WarpSize())}
}

func (f folder[W]) join(op operator[W], first, second run[W]) run[W] {
	if !f.single && second.closed {
		return second
	}
	return run[W]{op(first.value, second.value), !f.single && first.closed}
}

// acrossLanes returns the fold of the runs of the lanes below this one, and of all the warp's.
func (f folder[W]) acrossLanes(op operator[W], own run[W]) (below, all run[W]) {
	t, lane := f.t, int32(f.t.Lane())
	var closed uint64
	if !f.single {
		closed = t.Ballot(own.closed)
	}
	lower := uint64(1)<<lane - 1
	reach := lane + 1 - int32(bits.Len64(closed&(lower<<1|1)|1))
	v := own.value
	for distance := 1; distance < t.WarpSize(); distance *= 2 {
		if other := simt.Shuffle(t, v, int(lane)-distance); int32(distance) <= reach {
			v = op(other, v)
		}
	}
	below = run[W]{simt.Shuffle(t, v, int(lane)-1), closed&lower != 0}
	if lane == 0 {
		below.value = f.identity
	}
	return below, run[W]{simt.Shuffle(t, v, t.WarpSize()-1), closed != 0}
}

// acrossWarps returns the fold of the runs of the warps below this one, and of
// all the block's. A barrier must separate one call from the next.
func (f folder[W]) acrossWarps(op operator[W], own run[W]) (below, all run[W]) {
	if f.t.Lane() == 0 {
		f.exchange[f.t.Warp()] = own
	}
	f.t.Sync()
	all.value = f.identity
	for warp, other := range f.exchange {
		if int32(warp) == int32(f.t.Warp()) { // a GPU takes two instructions to compare 64 bits
			below = all
		}
		all = f.join(op, all, other)
	}
	return below, all
}

// Offset returns the sum of the counts of the threads before this one in its
// block. As for simt.Shared, the call lies outside every loop and branch.
func Offset[W rows.Word](t simt.Thread, count W) (offset, total W) {
	f, add := newFolder(t, rows.Single, W(0)), func(x, y W) W { return x + y }
	lanesBelow, warp := f.acrossLanes(add, run[W]{value: count})
	warpsBelow, block := f.acrossWarps(add, warp)
	return warpsBelow.value + lanesBelow.value, block.value
}
