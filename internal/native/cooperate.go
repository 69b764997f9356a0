package native

import (
	"errors"
	"fmt"
	"unsafe"
)

// Barrier waits until every thread of the block is at a barrier or has ended.
func (t Thread) Barrier() {
	if !t.solitary() {
		t.lane.wait(atBarrier)
	}
}

// Ballot returns the votes of the warp's running lanes.
func (t Thread) Ballot(vote bool) uint64 {
	if t.solitary() {
		if vote {
			return 1
		}
		return 0
	}
	t.lane.vote = vote
	t.lane.wait(atBallot)
	return t.lane.votes
}

// Shuffle returns the v of another lane, or its own if that lane is not
// running. T holds no pointers, so it can travel as bytes and never escapes.
func Shuffle[T any](t Thread, v T, lane int) T {
	if t.solitary() {
		return v
	}
	l, bytes := t.lane, unsafe.Slice((*byte)(unsafe.Pointer(&v)), unsafe.Sizeof(v))
	l.offered, l.source = append(l.offered[:0], bytes...), lane
	l.wait(atShuffle)
	copy(bytes, l.received)
	return v
}

// Shared returns the same memory to the k-th call of each thread of a block.
// It holds whatever the core's last block left there.
func Shared[T any](t Thread, n int) []T {
	if t.solitary() {
		return make([]T, n)
	}
	b, call := t.lane.block, t.lane.sharedCalls
	if call == len(b.shared) {
		b.shared = append(b.shared, make([]T, n))
	}
	t.lane.sharedCalls++
	memory, ok := b.shared[call].([]T)
	if !ok || len(memory) != n {
		panic(fmt.Errorf("threads disagree on the type or length of shared array %d; all must make the same calls of Shared, in the same order", call+1))
	}
	return memory
}

// solitary reports whether the thread has nobody to cooperate with.
func (t Thread) solitary() bool {
	l := t.state()
	if l.coroutine == nil && l.block.size != single {
		panic(errors.New("a barrier, shared memory or a warp operation in a kernel whose source has none; the registered source is not what was built"))
	}
	return l.coroutine == nil
}

// wait suspends the thread until its team releases it.
func (c *coroutine) wait(reason status) {
	c.yield(reason)
	if c.failure != nil {
		panic(c.failure)
	}
}
