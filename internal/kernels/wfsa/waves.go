package wfsa

import "github.com/anywarp/anywarp/simt"

// CountEntering adds up the arcs that enter each state, but for self-loops if those are excused.
func CountEntering(t simt.Thread, sources, targets []int32, excuseLoops bool, counts []uint32) {
	for arc := range t.Each(len(targets)) {
		if target := targets[arc]; target != sources[arc] || !excuseLoops {
			simt.AtomicAdd(&counts[target], 1)
		}
	}
}

// Flood visits each automaton's states in waves. A state's turn comes once so many
// arcs from visited states have reached it as pending says, self-loops aside. With
// its entering arcs, that is Kahn's order; with 1, it is a breadth-first search.
//
// It gives the wave of each state, or None. The queue has an automaton's visited
// states by wave, and bounds where each wave starts there, and the last ends. An
// automaton has one more entry in bounds than it has states.
func Flood(t simt.Thread, stateSplits, arcSplits, targets []int32, pending []uint32, waves, queue, bounds, depths []int32) {
	m, length := newTeam(t), &simt.Shared[uint32](t, 1)[0]
	first, end := stateSplits[t.Block()], stateSplits[t.Block()+1]
	queue, bounds = queue[first:end], bounds[int(first)+t.Block():]

	m.set(length, 0)
	for state := int(first + m.rank); state < int(end); state += int(m.size) {
		if waves[state] = None; pending[state] == 0 {
			waves[state], queue[m.add(length, 1)] = 0, int32(state)
		}
	}
	for wave, head := int32(0), int32(0); ; wave++ {
		tail := int32(m.read(length))
		if m.rank == 0 {
			bounds[wave], depths[t.Block()] = head, wave
		}
		if head == tail {
			return
		}
		m.eachArc(tail-head, func(i int32) (int32, int32) {
			return arcSplits[queue[head+i]], arcSplits[queue[head+i]+1]
		}, func(i, first, end int32) {
			for _, target := range targets[first:end] {
				if target != queue[head+i] && m.add(&pending[target], ^uint32(0)) == 1 {
					waves[target], queue[m.add(length, 1)] = wave+1, target
				}
			}
		})
		head = tail
	}
}
