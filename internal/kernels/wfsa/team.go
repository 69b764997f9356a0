package wfsa

import "github.com/anywarp/anywarp/simt"

// None stands for a state or an arc that is not there.
const None = -1

// A team is the threads of a block, whose size is a power of two.
type team struct {
	t          simt.Thread
	rank, size int32

	starts, shifts []int32 // of a tile's spans, laid end to end; and from there to their arcs
	sums           []int32 // one for each warp
}

func newTeam(t simt.Thread) team {
	return team{
		t: t, rank: int32(t.Index()), size: int32(t.BlockSize()),
		starts: simt.Shared[int32](t, t.BlockSize()),
		shifts: simt.Shared[int32](t, t.BlockSize()),
		sums:   simt.Shared[int32](t, (t.BlockSize()+t.WarpSize()-1)/t.WarpSize()),
	}
}

func (m *team) alone() bool { return m.size == 1 }

func (m *team) sync() {
	if !m.alone() {
		m.t.Sync()
	}
}

// eachArc visits the spans of arcs of so many items, and then waits for the team.
// Threads share out the arcs, however those are divided among the items, and so
// may be given a span in parts.
func (m *team) eachArc(items int32, span func(item int32) (first, end int32), visit func(item, first, end int32)) {
	if m.alone() {
		for item := range items {
			first, end := span(item)
			visit(item, first, end)
		}
		return
	}
	for base := uint32(0); base < uint32(items); base += uint32(m.size) {
		var first, end int32
		if item := base + uint32(m.rank); item < uint32(items) {
			first, end = span(int32(item))
		}
		before, total := m.offset(end - first)
		m.starts[m.rank], m.shifts[m.rank] = before, first-before
		m.sync()
		for k := uint32(m.rank); k < uint32(total); k += uint32(m.size) {
			var i uint32
			for step := uint32(m.size) / 2; step > 0; step /= 2 {
				if uint32(m.starts[i+step]) <= k {
					i += step
				}
			}
			arc := m.shifts[i] + int32(k)
			visit(int32(base+i), arc, arc+1)
		}
	}
	m.sync()
}

// offset returns the sum of the counts of the threads before this one, and of all.
// A barrier must separate one call from the next.
func (m *team) offset(count int32) (before, total int32) {
	t, upTo := m.t, count
	for distance := 1; distance < t.WarpSize(); distance *= 2 {
		if other := simt.Shuffle(t, upTo, t.Lane()-distance); distance <= t.Lane() {
			upTo += other
		}
	}
	if t.Lane() == t.WarpSize()-1 {
		m.sums[t.Warp()] = upTo
	}
	m.sync()
	for warp := t.Lane(); warp < len(m.sums); warp += t.WarpSize() {
		if total += m.sums[warp]; warp < t.Warp() {
			before += m.sums[warp]
		}
	}
	return simt.WarpSum(t, before) + upTo - count, simt.WarpSum(t, total)
}

// set is called by all threads, once they have ceased to use the word.
func (m *team) set(word *uint32, v uint32) {
	if m.rank == 0 {
		simt.AtomicStore(word, v)
	}
	m.sync()
}

// read is called by all threads, and returns what they have made of the word.
func (m *team) read(word *uint32) uint32 {
	m.sync()
	v := m.load(word)
	m.sync()
	return v
}

// These are atomics, but for a thread that is alone: on a CPU they would cost more than all its other work.

func (m *team) load(word *uint32) uint32 {
	if m.alone() {
		return *word
	}
	return simt.AtomicLoad(word)
}

func (m *team) add(word *uint32, v uint32) (old uint32) {
	if !m.alone() {
		return simt.AtomicAdd(word, v)
	}
	old, *word = *word, *word+v
	return old
}

func (m *team) raise(word *uint32, v uint32) {
	if m.alone() {
		*word = max(*word, v)
	} else {
		simt.AtomicMax(word, v)
	}
}

// fill sets a word that is 0, and returns what it held.
func (m *team) fill(word *uint32, v uint32) (old uint32) {
	if !m.alone() {
		return simt.AtomicCompareSwap(word, 0, v)
	}
	if old = *word; old == 0 {
		*word = v
	}
	return old
}
