package fsa

import (
	"math"

	"github.com/anywarp/anywarp/internal/try"
)

// A budget is the most that one item's search and lattice may hold.
type budget struct{ tokens, slots, links int }

// Bytes of device memory.
const (
	tokenBytes = 8
	slotBytes  = 12 // with its lag
	stepBytes  = 12
	linkBytes  = 64  // at the peak of building a lattice
	itemBytes  = 512 // of the searches and their counts

	// Each of a call's arrays is rounded up to a unit of the pool, and a sort has some scratch of its own.
	callBytes = 48 << 10
)

// budgetOf divides a limit. While tokens move to a larger array, there are two. They
// and the table are freed before the lattices are built, which can therefore have it all.
func budgetOf(limit int64, e emissions) budget {
	items, longest := max(e.items, 1), 0
	for _, n := range e.lengths {
		longest = max(longest, n)
	}
	fixed := itemBytes + stepBytes*(longest+3)
	share := (int(limit)-callBytes)/items - fixed
	if least := linkBytes * (longest + 16); share < least { // which one path needs
		try.Fail("the memory limit, %d, is too small for a batch of %d with up to %d frames; the least is %d bytes", limit, e.items, longest, callBytes+items*(fixed+least))
	}
	return budget{
		tokens: min(share*3/8/tokenBytes, math.MaxInt32),
		slots:  min(share/4/slotBytes, math.MaxInt32/4),
		links:  min(share/linkBytes, math.MaxInt32/2/items),
	}
}
