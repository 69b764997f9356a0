package planted

import "github.com/anywarp/anywarp/simt"

// Reverse reads what another warp wrote.
func Reverse(t simt.Thread, x []int32, mended bool) {
	tile, i := simt.Shared[int32](t, t.BlockSize()), t.Index()
	tile[i] = int32(i) // reverseWrite
	if t.SyncWarp(); mended {
		t.Sync()
	}
	x[t.Global()] = tile[len(tile)-1-i] // reverseRead
}

// Reuse overwrites what others may still be reading.
func Reuse(t simt.Thread, x []int32, mended bool) {
	slot := simt.Shared[int32](t, 1)
	for round := range len(x) / 64 {
		if t.Index() == 0 {
			slot[0] = int32(round) // reuseWrite
		}
		t.Sync()
		x[t.Global()] += slot[0] // reuseRead
		if t.SyncWarp(); mended {
			t.Sync()
		}
	}
}

// OneLateReader has one reader, among many, that the writer does not wait for.
func OneLateReader(t simt.Thread, x []int32, mended bool) {
	if t.Warp() == 1 || t.Index() == 7 {
		x[1+t.Index()] = x[0] // lateRead
	}
	if t.SyncWarp(); mended {
		t.Sync()
	}
	if t.Index() == t.WarpSize() {
		x[0] = 1 // lateWrite
	}
}

// CumSum scans two integers in a warp, and trusts lockstep to order its lanes.
func CumSum(t simt.Thread, x []int32, mended bool) {
	sums, lane := simt.Shared[int32](t, t.WarpSize()), t.Index()
	if lane >= 2 {
		return
	}
	sums[lane] = x[lane] // cumSumWrite
	if mended {
		t.SyncWarp()
	}
	if lane > 0 {
		x[lane] += sums[lane-1] // cumSumRead
	}
}

// VoteAsBarrier trusts a ballot and a shuffle to order memory.
func VoteAsBarrier(t simt.Thread, x []int32, mended bool) {
	i := t.Global()
	x[i] = 1 // voteWrite
	lane := simt.ShuffleXor(t, int(t.Ballot(true)&1), 1)
	if mended {
		t.SyncWarp()
	}
	x[len(x)/2+i] = x[i^lane] // voteRead
}

// Neighbour trusts Sync to order blocks.
func Neighbour(t simt.Thread, x []int32, mended bool) {
	i := t.Global()
	x[i] = 1 // neighbourWrite
	t.Sync()
	if next := i + 1; !mended || next%t.BlockSize() != 0 {
		x[len(x)/2+i] = x[next%(len(x)/2)] // neighbourRead
	}
}

// Count adds without atomics.
func Count(t simt.Thread, x []int32, mended bool) {
	if mended {
		simt.AtomicAdd(&x[0], 1)
	} else {
		x[0]++ // count
	}
}

// Peek reads plainly what others add to.
func Peek(t simt.Thread, x []int32, mended bool) {
	if t.Global() != 0 {
		simt.AtomicAdd(&x[0], 0) // peekAdd
	} else if mended {
		x[1] = simt.AtomicLoad(&x[0])
	} else {
		x[1] = x[0] // peekRead
	}
}

// Found has all threads write one word, which is fine if they agree.
func Found(t simt.Thread, x []int32, mended bool) {
	v := int32(1)
	if !mended && t.Global() == 77 {
		v = 2
	}
	x[0] = v // found
}

// Bytes gives each thread a byte of its own, or else shares one between two.
func Bytes(t simt.Thread, x []int32, mended bool) {
	tile, i := simt.Shared[uint8](t, t.BlockSize()), t.Index()
	tile[i] = uint8(i) // bytesOwn
	if !mended && i == 5 {
		tile[6] = 0 // bytesOther
	}
	t.Sync()
	x[t.Global()] = int32(tile[i])
}

// Fields has wide and narrow accesses to one page, of which the narrow come later.
func Fields(t simt.Thread, x []int32, mended bool) {
	wide, narrow := simt.Shared[int64](t, 2), simt.Shared[uint8](t, 2)
	if t.Index() == 0 {
		wide[1] = 1 // fieldsWrite
	}
	if t.SyncWarp(); t.Index() == 0 {
		narrow[0] = 1
	}
	if mended {
		t.Sync()
	}
	if t.Index() == 100 {
		x[t.Block()] = int32(wide[1]) // fieldsRead
	}
}

// Merged has stores that the optimiser makes into one, of which the second races.
func Merged(t simt.Thread, x []int32, mended bool) {
	quad := simt.Shared[int32](t, 4)
	if t.Index() == 0 {
		quad[0] = 1
		quad[1] = 2 // mergedWrite
		quad[2] = 3
		quad[3] = 4
	}
	if mended {
		t.Sync()
	}
	if t.Index() == 1 {
		x[t.Block()] = quad[1] // mergedRead
	}
}

// Shift is launched with one array as both x and y.
func Shift(t simt.Thread, x, y []int32) {
	for i := range t.Each(len(x) - 1) {
		v := x[i+1] // shiftRead
		y[i] = v    // shiftWrite
	}
}

// The moves of Replay.
const (
	Idle = iota
	Read
	Write
	AtomicRead
	AtomicWrite
)

// Replay has each thread make one move on x[0] in each round. A round's row of
// the script ends with a mask of the warps that then Sync, or -1 if the blocks do.
func Replay(t simt.Thread, x []int32, script []int32) {
	for threads := t.Blocks() * t.BlockSize(); len(script) > 0; script = script[threads+1:] {
		switch own := &x[1+t.Global()]; script[t.Global()] {
		case Read:
			*own += x[0]
		case Write:
			x[0] = int32(len(script) + t.Global()) // which no other write stores
		case AtomicRead:
			*own += simt.AtomicLoad(&x[0])
		case AtomicWrite:
			simt.AtomicAdd(&x[0], 1<<16)
		}
		if mask := script[threads]; mask < 0 {
			t.Sync()
		} else if mask>>t.Warp()&1 != 0 {
			t.SyncWarp()
		}
	}
}
