package fsa

import (
	"math"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/kernels/wfsa"
	"github.com/anywarp/anywarp/internal/try"
	"github.com/anywarp/anywarp/ragged"
)

// A Semiring says how the scores of paths combine. Scores need automata with no cycle and
// no self-loop, in any order, and wait to check that. They are the same on every run.
type Semiring int

// The semirings.
const (
	Tropical Semiring = iota // the best
	Log                      // the log of the sum of their exponentials
)

// ForwardScores returns, for each state, that of the paths from the start to it; -Inf if there are none.
func (b *Batch) ForwardScores(s Semiring) (*array.Array[float64], error) {
	return b.scored(s, func(p paths) array.Operand[float64] { return p.forward() })
}

// BackwardScores returns, for each state, that of the paths from it to the final state.
func (b *Batch) BackwardScores(s Semiring) (*array.Array[float64], error) {
	return b.scored(s, func(p paths) array.Operand[float64] { return p.backward() })
}

// TotalScores returns, for each automaton, that of all its paths.
func (b *Batch) TotalScores(s Semiring) (*array.Array[float64], error) {
	return b.scored(s, func(p paths) array.Operand[float64] { return p.totals(p.backward()) })
}

// ArcPosteriors returns, for each arc, the score of the paths through it, less its automaton's total;
// -Inf if there are none. In the log semiring, its exponential is the total's derivative by the arc's score.
func (b *Batch) ArcPosteriors(s Semiring) (*array.Array[float64], error) {
	return b.scored(s, func(p paths) array.Operand[float64] {
		sources, backward := b.shape.RowIDs(2), p.backward()
		through := array.Take(p.forward(), sources, 0).Add(array.Cast[float64](b.scores)).Add(array.Take(backward, b.targets, 0))
		totals := array.Take(p.totals(backward), array.Take(b.shape.RowIDs(1), sources, 0), 0)
		return array.Where(array.IsFinite(totals), through.Sub(totals), totals)
	})
}

// ShortestPath returns each automaton's path of the highest score, as a linear automaton, or an empty one
// if it has none above -Inf. Where paths tie, it takes the earlier arc. The automata must have no cycles.
func (b *Batch) ShortestPath() (*Batch, error) {
	return b.derive(func(w *task) draft {
		p, arcs := w.pathsOf(b, Tropical), w.leaving(b)
		steps := try.Stored(w, w.repeated(wfsa.Unused, b.states()))
		w.each(wfsa.FollowBest, b.Len(), p.stateSplits, arcs.splits, b.targets, b.scores, p.backward(), steps)

		states := w.where(steps.NotEqualScalar(wfsa.Unused))
		leaving := try.Stored(w, array.Take(steps, states, 0))
		sources := w.where(leaving.NotEqualScalar(wfsa.None))
		d := w.draftOf(b).pick(try.Stored(w, array.Take(leaving, sources, 0)))
		d.owners, d.sources, d.targets = array.Take(d.owners, states, 0), sources, sources.AddScalar(1)
		return d
	})
}

// paths is a batch that is ready to be scored.
type paths struct {
	*task
	schedule
	batch *Batch
	log   bool
}

func (w *task) pathsOf(b *Batch, s Semiring) paths {
	if s != Tropical && s != Log {
		try.Fail("%d is not a semiring; give Tropical or Log", s)
	}
	return paths{w, w.kahn(b, false), b, s == Log}
}

func (b *Batch) scored(s Semiring, body func(paths) array.Operand[float64]) (*array.Array[float64], error) {
	return makeArray(b.Queue(), func(w *task) array.Operand[float64] {
		try.Must(b.Err())
		return body(w.pathsOf(b, s))
	})
}

func (p paths) forward() *array.Array[float64]  { return p.sweep(false, p.entering(p.batch)) }
func (p paths) backward() *array.Array[float64] { return p.sweep(true, p.leaving(p.batch)) }

func (p paths) sweep(backward bool, arcs adjacency) *array.Array[float64] {
	scores := try.Scratch[float64](p, p.batch.states())
	p.inTeams(wfsa.Score, p.batch.Len(), team, wfsa.Sweep{Backward: backward, Log: p.log},
		p.stateSplits, p.queue, p.bounds, p.depths, arcs.splits, arcs.neighbours, try.Stored(p, arcs.scores), scores)
	return scores
}

// totals picks out the backward scores of the starts.
func (p paths) totals(backward *array.Array[float64]) *array.Array[float64] {
	never, states := math.Inf(-1), try.Temporary(p.task, try.Get(p.batch.shape.Axes(0, 1)))
	return try.Stored(p, ragged.New(states, array.Where(p.isStart(p.batch), backward, array.Scalar(never))).Max(ragged.Initial(never)))
}
