package fsa

import (
	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/kernels/wfsa"
	"github.com/anywarp/anywarp/internal/try"
	"github.com/anywarp/anywarp/ragged"
)

// An adjacency is the arcs at one end of each state, and the states at their other ends.
type adjacency struct {
	splits, neighbours ints
	scores             array.Operand[float32]
}

func (w *task) leaving(b *Batch) adjacency {
	return adjacency{try.Stored(w, b.shape.RowSplits(2)), b.targets, b.scores}
}

func (w *task) entering(b *Batch) adjacency {
	targets, order := w.sortAll(b.targets)
	shape := try.Temporary(w, try.Get(ragged.ShapeFromRowIDs(targets, b.states())))
	return adjacency{
		splits:     try.Stored(w, shape.RowSplits(1)),
		neighbours: try.Stored(w, array.Take(b.shape.RowIDs(2), order, 0)),
		scores:     array.Take(b.scores, order, 0),
	}
}

// A schedule is the results of wfsa.Flood.
type schedule struct{ stateSplits, waves, queue, bounds, depths ints }

func (w *task) flood(b *Batch, arcs adjacency, pending array.Operand[uint32]) schedule {
	s := schedule{
		stateSplits: try.Stored(w, b.shape.RowSplits(1)),
		waves:       try.Scratch[int32](w, b.states()),
		queue:       try.Scratch[int32](w, b.states()),
		bounds:      try.Scratch[int32](w, b.states()+b.Len()),
		depths:      try.Scratch[int32](w, b.Len()),
	}
	w.inTeams(wfsa.Flood, b.Len(), team, s.stateSplits, arcs.splits, arcs.neighbours, try.Stored(w, pending), s.waves, s.queue, s.bounds, s.depths)
	return s
}

// kahn returns waves in which each state follows all that lead to it. It waits to see that there is no cycle.
func (w *task) kahn(b *Batch, excuseLoops bool) schedule {
	pending := zeros[uint32](w, b.states())
	w.each(wfsa.CountEntering, b.arcs(), try.Stored(w, b.shape.RowIDs(2)), b.targets, excuseLoops, pending)
	s := w.flood(b, w.leaving(b), pending)
	if state, found := firstTrue(s.waves.EqualScalar(wfsa.None)); found {
		owner, kind := at(b.shape.RowIDs(1), state), "a cycle or a self-loop"
		if excuseLoops {
			kind = "a cycle"
		}
		try.Fail("automaton %d has %s, on or before its state %d, so its states cannot be put in order",
			owner, kind, state-int(at(s.stateSplits, int(owner))))
	}
	return s
}
