package scan

import (
	"github.com/anywarp/anywarp/internal/kernels/dense"
	"github.com/anywarp/anywarp/internal/kernels/rows"
	"github.com/anywarp/anywarp/simt"
)

// MaxElements is the most elements in a thread's share, one bit of a uint32 each.
const MaxElements = 32

// alignment is what a tile's start is rounded down to, so that its accesses
// cover whole cache lines. Tiles that start anywhere take that many steps fewer.
const alignment = 32

// A Plan says, at compile time, how many elements a thread takes: a power of two.
type Plan struct {
	dense.Strip
	rows.Kind
}

// Steps returns how many steps a tile takes.
func (p Plan) Steps() int {
	if p.Kind == rows.Single {
		return fan * p.share()
	}
	return fan*p.share() - alignment
}

func (p Plan) share() int { return p.Packs * p.Width }

// A tile is one thread's view of its block's elements. They move to and from
// memory in packs that threads take in turns, and are folded in shared memory,
// where each thread has a share of neighbours.
type tile[W rows.Word] struct {
	folder[W]
	Plan
	extent
	number   int
	origin   int    // the position from which offsets count
	from, to uint32 // the offsets of start and end

	staged []W      // each share, and after it a pack's gap to spread a warp over the banks
	heads  []uint32 // for each share, which of its elements start a row
	before []W      // and the fold of all that goes before it in its first row
}

// open takes a tile, and stages its elements.
func open[W rows.Word](t simt.Thread, plan Plan, r rows.Rows, c chain, cuts []Cut, identity W, load dense.Load[W]) tile[W] {
	h := tile[W]{
		folder: newFolder(t, plan.Kind, identity), Plan: plan,
		staged: simt.Shared[W](t, fan*(plan.share()+plan.Width)), heads: simt.Shared[uint32](t, fan), before: simt.Shared[W](t, fan),
	}
	h.heads[t.Index()] = 0
	h.number = c.take(t, simt.Shared[int](t, 1))
	h.extent = extentOf(r, h.number, plan.Steps(), cuts)
	h.origin = h.start
	if !h.single {
		h.origin, h.from = h.start&^(alignment-1), uint32(h.start&(alignment-1))
	}
	h.to = uint32(h.end - h.origin)
	h.stage(r.Elements, load)
	if !h.single {
		h.findHeads(r)
	}
	t.Sync()
	return h
}

// pack returns the offset of one of the packs that the thread moves.
func (h tile[W]) pack(i int) uint32 { return uint32((i*fan + h.t.Index()) * h.Width) }

func (h tile[W]) owner(offset uint32) int { return int(offset / uint32(h.share())) }

// slot returns where an offset is staged.
func (h tile[W]) slot(offset uint32) int { return int(offset) + h.owner(offset)*h.Width }

func (h tile[W]) holds(offset uint32) bool { return offset-h.from < h.to-h.from }

// stage moves the loads that lie past the tile, and does not skip them, since a
// branch around each would keep them from overlapping in time.
func (h tile[W]) stage(elements int, load dense.Load[W]) {
	switch lastPack := (h.to - 1) &^ uint32(h.Width-1); {
	case h.to == h.from:
	case h.Width == 1 || h.origin+int(lastPack)+h.Width <= elements:
		var values [MaxElements]W
		for i := range h.share() {
			values[i] = load(dense.Index{}, dense.Index{Start: h.origin + int(min(h.pack(i/h.Width), lastPack)), Lane: i % h.Width})
		}
		for i := range h.share() {
			h.staged[h.slot(h.pack(i/h.Width))+i%h.Width] = values[i]
		}
	default: // the sequence ends within a pack
		for offset := uint32(h.t.Index()); offset < h.to; offset += fan {
			h.staged[h.slot(offset)] = load(dense.Index{}, dense.Index{Start: h.origin + int(offset)})
		}
	}
}

func (h tile[W]) findHeads(r rows.Rows) {
	r.Visit(h.t, h.firstRow, min(h.endRow+1, r.Count), h.origin, func(_ int, start, end int32) {
		if offset := uint32(start); h.holds(offset) && start < end {
			simt.AtomicOr(&h.heads[h.owner(offset)], 1<<(offset%uint32(h.share())))
		}
	})
}

// fold replaces each staged element with the fold, within its share, of its row
// so far. If exclusive, that leaves the element itself out. It returns the fold
// of the shares before the thread's, and of the whole tile.
func (h tile[W]) fold(op operator[W], exclusive bool) (below, all run[W]) {
	own := run[W]{value: h.identity}
	if first := uint32(h.t.Index() * h.share()); first < h.to {
		share := h.staged[h.t.Index()*(h.share()+h.Width):]
		for offset := first; offset < min(h.from, first+uint32(h.share())); offset++ {
			share[offset-first] = h.identity
		}
		for offset := h.to; offset < first+uint32(h.share()); offset++ {
			share[offset-first] = h.identity
		}
		own = h.foldShare(op, share, exclusive)
	}
	lanesBelow, warp := h.acrossLanes(op, own)
	warpsBelow, all := h.acrossWarps(op, warp)
	return h.join(op, warpsBelow, lanesBelow), all
}

func (h tile[W]) foldShare(op operator[W], share []W, exclusive bool) run[W] {
	var heads uint32
	if !h.single {
		heads = h.heads[h.t.Index()]
	}
	var values [MaxElements]W
	for i := range h.share() {
		values[i] = share[i]
	}
	sum := h.identity
	for i := range h.share() {
		v, previous := values[i], sum
		if sum = op(sum, v); heads&(1<<i) != 0 {
			sum, previous = v, h.identity
		}
		if values[i] = sum; exclusive {
			values[i] = previous
		}
	}
	for i := range h.share() {
		share[i] = values[i]
	}
	return run[W]{sum, heads != 0}
}

// settle makes result usable, given the fold of all before the thread's share.
func (h tile[W]) settle(before run[W]) {
	h.before[h.t.Index()] = before.value
	h.t.Sync()
}

// result returns the fold of a row as far as an offset, plus a lane of its pack.
func (h tile[W]) result(op operator[W], offset uint32, lane int) W {
	v, before := h.staged[h.slot(offset)+lane], h.before[h.owner(offset)]
	if !h.single && h.heads[h.owner(offset)]<<(31-offset%uint32(h.share())-uint32(lane)) != 0 {
		return v
	}
	return op(before, v)
}
