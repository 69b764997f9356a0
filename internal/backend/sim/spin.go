package sim

import (
	"slices"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

type loop struct {
	number     int
	outer      *loop
	pos        ir.Pos
	start, end int // its steps, after the one that enters it
	steering   func() []int
}

// steering returns the registers that a loop carries and that can change what it
// does. A count of attempts that only later code reads is not among them.
func (p *program) steering(l *loop) []int {
	needed := make([]bool, len(p.registers))
	for grown := true; grown; {
		grown = false
		for i := l.end - 1; i >= l.start; i-- {
			s := &p.steps[i]
			for j, arg := range s.args {
				idle := s.isJump() && !needed[s.results[j]] || s.operation != nil && !needed[s.out]
				if !idle && !needed[arg] {
					needed[arg], grown = true, true
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(p.steps[l.start-1].results), func(register int) bool { return !needed[register] })
}

// A lap follows one thread round one loop. The thread spins if it comes back to
// a state that it has been in, with memory unchanged. That proves that it cannot
// leave by itself, so no loop is ever suspected for being long.
type lap struct {
	count   int
	repeats int // how often it has come back to the state below

	state    uint64 // a hash of the steering registers
	changes  uint64 // the machine's count
	meetings int    // the thread's count
	synced   moment // the block's last barrier
}

const (
	// unwatchedLaps spares short loops the watching.
	unwatchedLaps = 4
	// lapsPerTurn keeps a long loop from starving the thread that could end it.
	lapsPerTurn = 1024
	// certainRepeats is more than threads that meet in a loop can be laps apart.
	certainRepeats = 4
)

// completeLap reports whether a thread should let another run.
func (m *machine) completeLap(t *thread, l *loop) bool {
	own := &t.laps[l.number]
	if own.count++; own.count < unwatchedLaps {
		return false
	}
	var state uint64
	for _, register := range l.steering() {
		state = mix(state, t.registers[register])
	}
	quiet := own.count > unwatchedLaps && own.changes == m.changes
	switch {
	case quiet && state == own.state:
		own.repeats++
		return true
	// Waiting twice as long each time finds a cycle of any length, as in Brent's
	// method. Threads that meet could each cycle while together they advance, so
	// theirs must stand still.
	case !quiet, own.meetings != t.meetings, own.repeats == 0 && own.count&(own.count-1) == 0:
		*own = lap{count: own.count, state: state, changes: m.changes, meetings: t.meetings, synced: t.block.synced}
	}
	return own.count%lapsPerTurn == 0
}

// repeats reports whether a thread is in a loop, and going round it in vain.
func (m *machine) repeats(t *thread, l *loop) bool {
	if t.frame == nil || t.pc < l.start || t.pc >= l.end {
		return false
	}
	own := &t.laps[l.number]
	return own.repeats >= certainRepeats && own.changes == m.changes
}

// spinOf returns the loop that a thread cannot leave until memory changes, if any.
func (m *machine) spinOf(t *thread) *loop {
loops:
	for l := m.steps[t.pc].within; l != nil; l = l.outer {
		if !m.repeats(t, l) {
			continue
		}
		var partners []thread
		if own := &t.laps[l.number]; own.synced != t.block.synced {
			partners = t.block.threads
		} else if own.meetings != t.meetings {
			partners = m.lanesOf(t)
		}
		for i := range partners {
			if u := &partners[i]; !u.ended && !m.repeats(u, l) {
				continue loops
			}
		}
		return l
	}
	return nil
}

// findDeadlock faults if every thread that may run spins.
func (m *machine) findDeadlock() bool {
	for _, b := range m.resident {
		if slices.ContainsFunc(m.eligible(b), func(t *thread) bool { return m.spinOf(t) == nil }) {
			return false
		}
	}
	b := m.resident[0]
	t := m.eligible(b)[0]
	l, hint := m.spinOf(t), ""
	if m.started < m.blocks {
		hint += "; a device need not start another block before this one ends, so wait only for blocks that have taken a ticket"
	}
	if slices.ContainsFunc(b.ready, func(u *thread) bool { return m.spinOf(u) == nil }) {
		hint += "; a device may run a block's threads one by one, so they must wait for each other with Sync"
	}
	m.fail(l.pos, "deadlock: %v spins in this loop, and no running thread will end it%s", t, hint)
	return true
}
