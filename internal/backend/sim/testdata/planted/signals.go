package planted

import "github.com/anywarp/anywarp/simt"

// An Omission is what a kernel that signals between blocks leaves out.
type Omission int

const (
	Nothing Omission = iota
	Release          // the fence before a signal
	Acquire          // the fence after seeing one
	Barrier          // between the thread that signals and the rest of its block
	Order            // the fence comes before the write
	Ticket           // tiles go by block number
)

func (o Omission) fence(t simt.Thread, which Omission) {
	if o != which {
		t.Fence()
	}
}

// LastBlock has one thread signal and listen for its block. x holds the count of
// arrivals, the total, and a word for each thread.
func LastBlock(t simt.Thread, x []int32, omit Omission) {
	isLast, parts := simt.Shared[bool](t, 1), x[2:][:t.Blocks()*t.BlockSize()]
	if omit == Order {
		t.Fence()
	}
	parts[t.Global()] = 1 // partWrite
	if omit != Barrier {
		t.Sync()
	}
	if t.Index() == 0 {
		if omit != Order {
			omit.fence(t, Release)
		}
		isLast[0] = int(simt.AtomicAdd(&x[0], 1)) == t.Blocks()-1
		if isLast[0] {
			omit.fence(t, Acquire)
		}
	}
	t.Sync()
	for i := t.Index(); isLast[0] && i < len(parts); i += t.BlockSize() {
		simt.AtomicAdd(&x[1], parts[i]) // partRead
	}
}

// Lock counts threads in x[1], under a lock in x[0].
func Lock(t simt.Thread, x []int32, omit Omission) {
	for done := t.Index()%16 != 0; !done; {
		if done = simt.AtomicCompareSwap(&x[0], 0, 1) == 0; done {
			omit.fence(t, Acquire)
			x[1]++ // locked
			omit.fence(t, Release)
			simt.AtomicStore(&x[0], 0)
		}
	}
}

// A Tile is one block's word to those after it, in a decoupled look-back.
type Tile struct{ Status, Own, Through int32 }

const (
	hasOwn = 1 + iota
	hasThrough
)

func takeTile(t simt.Thread, tickets []int32, omit Omission) int {
	tile := simt.Shared[int](t, 1)
	if t.Index() == 0 {
		if tile[0] = int(simt.AtomicAdd(&tickets[0], 1)); omit == Ticket {
			tile[0] = t.Block()
		}
	}
	t.Sync()
	return tile[0]
}

func (o Omission) publish(t simt.Thread, tile *Tile, word *int32, v, status int32) {
	*word = v // tileWrite
	o.fence(t, Release)
	simt.AtomicStore(&tile.Status, status)
}

func (o Omission) collect(t simt.Thread, tile *Tile, status int32) int32 {
	o.fence(t, Acquire)
	word := &tile.Own
	if status == hasThrough {
		word = &tile.Through
	}
	return *word // tileRead
}

// LookBack leaves running sums of 1, 2, 3... in the tiles. One warp of each block
// looks at as many tiles as it has lanes, and spins as a whole.
func LookBack(t simt.Thread, tickets []int32, tiles []Tile, omit Omission) {
	n := takeTile(t, tickets, omit)
	own, before := &tiles[n], int32(0)
	if t.Index() == 0 {
		omit.publish(t, own, &own.Own, int32(n+1), hasOwn)
	}
	for i, done := n-1-t.Lane(), t.Warp() > 0; !done; i -= t.WarpSize() {
		status, v := int32(hasThrough), int32(0)
		for waiting := true; waiting; waiting = t.Any(status == 0) { // warpSpin
			if i >= 0 {
				status = simt.AtomicLoad(&tiles[i].Status)
			}
		}
		complete := t.Ballot(status == hasThrough)
		if i >= 0 && complete&(1<<t.Lane()-1) == 0 {
			v = omit.collect(t, &tiles[i], status)
		}
		before, done = before+simt.WarpSum(t, v), complete != 0
	}
	if t.Sync(); t.Index() == 0 {
		omit.publish(t, own, &own.Through, before+int32(n+1), hasThrough)
	}
}

// Sweep is LookBack as Onesweep has it: each thread looks back alone, for its own digit.
func Sweep(t simt.Thread, tickets []int32, tiles []Tile, omit Omission) {
	n := takeTile(t, tickets, omit)
	digit := tiles[t.Index()*t.Blocks():]
	own, sum := &digit[n], int32(n+1)
	omit.publish(t, own, &own.Own, sum, hasOwn)
	for i, status := n-1, int32(0); i >= 0 && status != hasThrough; i-- {
		for status = 0; status == 0; { // threadSpin
			status = simt.AtomicLoad(&digit[i].Status)
		}
		sum += omit.collect(t, &digit[i], status)
	}
	omit.publish(t, own, &own.Through, sum, hasThrough)
}
