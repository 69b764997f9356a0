package sim

import "github.com/anywarp/anywarp/internal/compiler/ir"

// A moment is a stretch of one block's time, which a barrier or a fence ends.
// Moments are numbered across the launch, from 1.
type moment uint64

// tick starts a block's next moment.
func (m *machine) tick(b *block) moment {
	b.now = moment(len(m.owners))
	m.owners = append(m.owners, b.serial)
	return b.now
}

// A history is what fences have ordered for a thread.
//
// A fence and a later atomic write publish all that happens before the fence, to
// whoever reads that write, or a later one to the same word, and then fences. A
// barrier may come between a fence and its atomic, so that one thread can signal
// or listen for its whole block.
type history struct {
	known    *clock // happens before its next access
	observed *clock // will be known after its next fence
	released *clock // is published by its atomic writes
	polled   *clock // was last added to observed, which a spin need not do again
}

// Actors are numbered so that those of one block are neighbours in a clock.

func threadActor(serial, index int) actor { return actor(serial<<(threadBits+2) | index) }
func warpActor(serial, warp int) actor    { return threadActor(serial, ir.MaxThreads+warp) }
func blockActor(serial int) actor         { return threadActor(serial, 2*ir.MaxThreads) }

// ordered reports whether an access happens before what t does now.
func (m *machine) ordered(access stamp, t *thread) bool {
	when, index := access.moment(), access.thread()
	serial := m.owners[when]
	if b := t.block; serial == b.serial && (index == t.index || when < b.synced || index^t.index < m.warpSize && when < b.warps[t.warp].synced) {
		return true
	}
	return t.known != nil && (when < t.known.of(blockActor(serial)) ||
		when < t.known.of(warpActor(serial, index/m.warpSize)) ||
		when < t.known.of(threadActor(serial, index)))
}

// synchronise orders the accesses of a block or a warp, at a barrier whose moment
// goes in synced. Threads that have ended count as having reached it.
func (m *machine) synchronise(group []thread, synced *moment) {
	*synced = m.tick(group[0].block)
	if !m.hasFences {
		return
	}
	var all history
	for i := range group {
		t := &group[i]
		all.known, all.observed, all.released = join(all.known, t.known), join(all.observed, t.observed), join(all.released, t.released)
	}
	for i := range group {
		group[i].history = all
	}
}

func (m *machine) fence(t *thread) {
	b := t.block
	own := join(clockOf(blockActor(b.serial), b.synced), clockOf(threadActor(b.serial, t.index), m.tick(b)))
	if synced := b.warps[t.warp].synced; synced > b.synced {
		own = join(own, clockOf(warpActor(b.serial, t.warp), synced))
	}
	t.known, t.observed = join(t.known, t.observed), nil
	t.released = join(t.known, own)
}

// communicate passes on what fences have released, through an atomic access. One
// whose result is unused observes nothing: a device need not even wait for it.
func (t *thread) communicate(s *step, k kind, p *place) {
	published := p.shadow.released[p.address]
	if !s.unread && published != t.polled {
		t.observed, t.polled = join(t.observed, published), published
	}
	if k == atomicWrite && t.released != nil {
		p.shadow.released[p.address] = join(published, t.released)
	}
}
