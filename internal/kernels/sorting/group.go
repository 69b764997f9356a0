package sorting

import (
	"math/bits"

	"github.com/anywarp/anywarp/simt"
)

// A group is the threads that rank keys together: a warp, or where warps are
// narrow, enough of them that every group's cursors fit in shared memory.
type group struct {
	t                    simt.Thread
	size, number, member int
	cursors              []uint32 // for each group and digit, where its next key is staged
	digits               []uint8  // in place of ballots, for a group of several warps
}

func newGroup(t simt.Thread) group {
	size := max(t.WarpSize(), 32)
	return group{
		t, size, t.Index() / size, t.Index() % size,
		simt.Shared[uint32](t, Digits/size*Digits), simt.Shared[uint8](t, Digits*min(size-t.WarpSize(), 1)),
	}
}

func (g group) cursor(digit uint32) *uint32 { return &g.cursors[g.number*Digits+int(digit)] }

func (g group) sync() {
	if g.size == g.t.WarpSize() {
		g.t.SyncWarp()
	} else {
		g.t.Sync()
	}
}

// peers returns the members that have this digit.
func (g group) peers(digit uint32) (mask uint64) {
	if g.size > g.t.WarpSize() {
		g.digits[g.t.Index()] = uint8(digit)
		g.sync()
		for member, other := range g.digits[g.number*g.size:][:g.size] {
			if other == uint8(digit) {
				mask |= 1 << member
			}
		}
		return mask
	}
	mask = 1<<g.size - 1
	for bit := range digitBits {
		set := digit&(1<<bit) != 0
		agree := g.t.Ballot(set)
		if !set {
			agree = ^agree
		}
		mask &= agree
	}
	return mask
}

// claim gives each member the next place for its digit, in the members' order.
func (g group) claim(digit uint32) uint32 {
	peers := g.peers(digit)
	at := *g.cursor(digit) + uint32(bits.OnesCount64(peers&(1<<g.member-1)))
	g.sync()
	if peers>>g.member == 1 {
		*g.cursor(digit) = at + 1
	}
	g.sync()
	return at
}
