package sim

import (
	"bytes"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// A cell keeps only so many accesses of one kind that nothing orders. With
// barriers alone, the two that lie furthest apart speak for all: whatever is
// ordered after both is ordered after the rest. Fences can order any subset, so
// no number is enough for every kernel that has them.
const (
	witnesses       = 2
	fencedWitnesses = 8
)

// watch checks an access to shared or global memory that is about to happen,
// and remembers it.
func (m *machine) watch(t *thread, s *step, k kind, p *place, stored []byte) {
	if m.fault != nil && m.unwrittenRead == 0 {
		return
	}
	reads := s.op != ir.Store && (s.op != ir.AtomicSwap || !s.unread)
	size := len(p.bytes) / len(s.lines)
	for i, line := range s.lines {
		own, from := stampOf(t, line), i*size
		// Threads may all write one value: every device leaves that value there.
		repeats := k == write && bytes.Equal(p.bytes[from:][:size], stored[from:][:size])
		page, cell, end := p.shadow.cells(p.address+from, size)
		for ; cell < end; cell++ {
			for other := range kinds {
				if !page.has(other, cell) || !k.conflicts(other) || repeats && other == write {
					continue
				}
				if earlier := m.unordered(t, page, other, cell); earlier != 0 {
					m.failRace(t, p, p.address+from, k, own, other, earlier)
				}
			}
			if reads && p.space == ir.SharedSpace && !page.has(write, cell) && !page.has(atomicWrite, cell) {
				m.failUnwritten(t, p, p.address+from, own)
			}
			m.remember(t, page, k, cell, own)
		}
	}
	if m.hasFences && k.isAtomic() {
		t.communicate(s, k, p)
	}
}

// unordered returns an access to a cell that is not ordered before what t does now.
func (m *machine) unordered(t *thread, p *page, k kind, cell int) stamp {
	var buffer [fencedWitnesses]stamp
	for _, earlier := range p.stamps(buffer[:0], k, cell) {
		if !m.ordered(earlier, t) {
			return earlier
		}
	}
	return 0
}

// remember adds an access to a cell. It replaces those of its kind that are
// ordered before it, since whatever races with them races with it too.
func (m *machine) remember(t *thread, p *page, k kind, cell int, own stamp) {
	var buffer [fencedWitnesses]stamp
	kept, most := buffer[:0], witnesses
	if m.hasFences {
		most = fencedWitnesses
	}
	for _, earlier := range p.stamps(buffer[:0], k, cell) {
		if !m.ordered(earlier, t) {
			kept = append(kept, earlier)
		}
	}
	if len(kept) < most {
		kept = append(kept, own)
	} else if last := &kept[most-1]; m.distance(kept[0], own) >= m.distance(kept[0], *last) {
		*last = own
	}
	p.setStamps(k, cell, kept)
}

// A distance is the smallest group that holds two threads.
type distance int

const (
	sameWarp distance = iota
	sameBlock
	sameGrid
)

func (m *machine) distance(a, b stamp) distance {
	switch {
	case m.owners[a.moment()] != m.owners[b.moment()]:
		return sameGrid
	case a.thread()^b.thread() >= m.warpSize:
		return sameBlock
	}
	return sameWarp
}

var remedies = [...]string{
	sameWarp:  "even lanes of one warp need a SyncWarp or a Sync between them",
	sameBlock: "they need a Sync between them",
	sameGrid:  "one block must Fence and then signal with an atomic, and the other see that and then Fence",
}

func (m *machine) failRace(t *thread, p *place, address int, k kind, own stamp, earlierKind kind, earlier stamp) {
	// A read of unwritten memory that this write was meant to precede is better told as a race.
	if m.unwrittenRead != 0 && p.space == ir.SharedSpace && earlier.line() == m.unwrittenRead.line() {
		m.fault, m.unwrittenRead = nil, 0
	}
	remedy := remedies[m.distance(own, earlier)]
	if k.isAtomic() || earlierKind.isAtomic() {
		remedy = "make both atomic, or else " + remedy
	}
	m.fail(m.lines[own.line()], "race in %s memory, at byte %d of the array: this %s by %v, and the %s at %s by %s; %s",
		p.space, address-p.start, k, t,
		earlierKind, m.lines[earlier.line()], threadName(earlier.thread(), m.blockNumber(m.owners[earlier.moment()])), remedy)
}

func (m *machine) failUnwritten(t *thread, p *place, address int, own stamp) {
	if m.fault == nil {
		m.unwrittenRead = own
		m.fail(m.lines[own.line()], "uninitialised shared memory: %v reads byte %d of the array, which no thread of the block has written", t, address-p.start)
	}
}
