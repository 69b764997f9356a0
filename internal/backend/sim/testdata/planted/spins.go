package planted

import "github.com/anywarp/anywarp/simt"

// raise sets the flag that the other kernels here wait for.
func raise(t simt.Thread, x []int32, mended bool) {
	if mended && t.Index() == 0 {
		simt.AtomicStore(&x[0], 1)
	}
	t.Sync()
}

// CountingSpin backs off, and counts its attempts.
func CountingSpin(t simt.Thread, x []int32, mended bool) {
	raise(t, x, mended)
	attempts, noise := int32(0), int32(1)
	for delay := 1; simt.AtomicLoad(&x[0]) == 0; delay = min(2*delay, 16) { // countingSpin
		for range delay {
			noise *= 3
		}
		attempts++
	}
	x[1+t.Global()] = attempts + noise
}

// RoundRobin polls three words in turn, with plain reads.
func RoundRobin(t simt.Thread, x []int32, mended bool) {
	if mended && t.Index() == 0 {
		x[3*t.Block()+2] = 1
	}
	t.Sync()
	for i := 0; x[3*t.Block()+i] == 0; { // roundRobin
		i = (i + 1) % 3
	}
}

// BlockSpin has one thread poll for its whole block.
func BlockSpin(t simt.Thread, x []int32, mended bool) {
	seen := simt.Shared[bool](t, 1)
	raise(t, x, mended)
	for done := false; !done; { // blockSpin
		if t.Index() == 0 {
			seen[0] = simt.AtomicLoad(&x[0]) != 0
		}
		t.Sync()
		done = seen[0]
		t.Sync()
	}
}

// SpinOnLane waits for a lane that first waits for it.
func SpinOnLane(t simt.Thread, x []int32, mended bool) {
	if t.Lane() == 1 && !mended {
		for simt.AtomicLoad(&x[0]) == 0 { // spinOnLane
		}
	}
	t.SyncWarp()
	simt.AtomicStore(&x[0], 1)
}

// SpinOnWarps has every thread wait for all of its block, with no barrier.
func SpinOnWarps(t simt.Thread, x []int32) {
	simt.AtomicAdd(&x[t.Block()], 1)
	for int(simt.AtomicLoad(&x[t.Block()])) < t.BlockSize() { // spinOnWarps
	}
}

// AwaitBlocks has one block wait for all the others.
func AwaitBlocks(t simt.Thread, x []int32, waiter int) {
	simt.AtomicAdd(&x[0], 1)
	for t.Block() == waiter && int(simt.AtomicLoad(&x[0])) < t.Blocks() { // awaitBlocks
	}
}

// Patient polls in vain for a long time, and then gives up. Only its last lane
// counts, so every other thread is the same in each iteration.
func Patient(t simt.Thread, x []int32, polls int) {
	for left := polls; t.All(left > 0) && simt.AtomicLoad(&x[0]) == 0; {
		if t.Index() == t.BlockSize()-1 {
			left--
		}
	}
	t.Sync()
	simt.AtomicAdd(&x[1], 1)
}
