package sim

import (
	"fmt"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/compiler/ir"
)

type block struct {
	serial   int // how many blocks started before it
	number   int
	position [3]int

	threads []thread
	warps   []warp
	ready   []*thread // the last runs next

	shared  []byte
	shadow  *shadow
	signals map[uint64]*signal // by pointer

	now    moment
	synced moment // of its last barrier
}

type warp struct {
	running int    // lanes that are ready
	synced  moment // of its last barrier
}

type thread struct {
	*frame
	history
	block       *block
	index, warp int

	pc       int
	waiting  *step
	meetings int // barriers and warp operations so far
	ended    bool
}

func (t *thread) String() string { return threadName(t.index, t.block.number) }

func threadName(index, block int) string { return fmt.Sprintf("thread %d of block %d", index, block) }

// startBlock starts the next block, in the memory of one that has ended if there is one.
func (m *machine) startBlock(b *block) *block {
	if n := m.kernel.Threads(); b == nil {
		b = &block{
			threads: make([]thread, n),
			warps:   make([]warp, arith.CeilDiv(n, m.warpSize)),
			shared:  make([]byte, m.sharedBytes),
			shadow:  newShadow(),
		}
	}
	b.serial, b.number, b.synced = m.started, m.blockNumber(m.started), 0
	b.position = position(b.number, m.grid)
	clear(b.warps)
	clear(b.signals)
	spoil(b.shared)
	b.shadow.forget()
	m.tick(b)
	for i := range b.threads {
		b.threads[i] = thread{block: b, index: i, warp: i / m.warpSize}
	}
	m.wake(b.threads)
	return b
}

func (m *machine) lanesOf(t *thread) []thread {
	lanes := t.block.threads[t.warp*m.warpSize:]
	return lanes[:min(m.warpSize, len(lanes))]
}

// arrive notes that a thread waits or has ended. The last of a warp to do so
// completes the warp's operation.
func (m *machine) arrive(t *thread) {
	w := &t.block.warps[t.warp]
	if w.running--; w.running > 0 {
		return
	}
	lanes := m.lanesOf(t)
	s := m.meeting(lanes)
	if s == nil {
		return
	}
	switch s.op {
	case ir.Barrier:
		return
	case ir.WarpBarrier, ir.GroupWait:
		m.synchronise(lanes, &w.synced)
	case ir.Ballot:
		ballot(s, lanes)
	case ir.Shuffle:
		shuffle(s, lanes)
	case ir.WarpMulAdd:
		m.warpMulAdd(s, lanes)
	}
	m.wake(lanes)
}

// passBarrier wakes a block in which no thread is ready. It reports false if all
// have ended, or if they wait in vain.
func (m *machine) passBarrier(b *block) bool {
	if m.meeting(b.threads) == nil {
		return false
	}
	m.synchronise(b.threads, &b.synced)
	m.wake(b.threads)
	return true
}

// meeting returns the step at which a group waits, or nil if all have ended or
// they are not in one place.
func (m *machine) meeting(group []thread) *step {
	var first *thread
	for i := range group {
		switch t := &group[i]; {
		case t.ended:
		case first == nil:
			first = t
		case t.waiting != first.waiting || !sameIteration(t, first):
			m.failDiverged(first, t)
			return nil
		}
	}
	if first == nil {
		return nil
	}
	return first.waiting
}

func sameIteration(t, u *thread) bool {
	for l := t.waiting.within; l != nil; l = l.outer {
		if t.laps[l.number].count != u.laps[l.number].count {
			return false
		}
	}
	return true
}

var meetingNames = map[ir.Op]string{
	ir.Barrier: "Sync", ir.WarpBarrier: "SyncWarp", ir.Shuffle: "shuffle", ir.Ballot: "ballot", ir.WarpMulAdd: "WarpMulAdd", ir.GroupWait: "GroupWait",
}

func (m *machine) failDiverged(t, other *thread) {
	here, there := t.waiting.in, other.waiting.in
	where := fmt.Sprintf("at a %s at %s", meetingNames[there.Op], there.Pos)
	if here.Pos == there.Pos && here.Op == there.Op {
		where = "here too, but in another call or iteration"
	}
	m.fail(here.Pos, "divergence: %v waits at this %s, and thread %d %s; all must reach the same one", t, meetingNames[here.Op], other.index, where)
}

func ballot(s *step, lanes []thread) {
	var votes uint64
	for lane := range lanes {
		if t := &lanes[lane]; !t.ended {
			votes |= t.registers[s.x] << lane
		}
	}
	for lane := range lanes {
		if t := &lanes[lane]; !t.ended {
			t.registers[s.out] = votes
		}
	}
}

func shuffle(s *step, lanes []thread) {
	for lane := range lanes {
		t := &lanes[lane]
		if t.ended {
			continue
		}
		if source := t.registers[s.y]; source < uint64(len(lanes)) && !lanes[source].ended {
			t.registers[s.out] = lanes[source].registers[s.x]
			t.setDoubt(s.out, lanes[source].doubtOf(s.x))
		} else {
			t.registers[s.out] = ir.U32.Canonical(undefined)
			t.setDoubt(s.out, &doubt{s.in.Pos, source})
		}
	}
}
