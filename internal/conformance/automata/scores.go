package automata

import (
	"fmt"
	"math"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/fsa"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

var scoreChecks = []check.Check{
	{Name: "scores/tropical", Run: func(t check.T, q *device.Queue) { scores(t, q, fsa.Tropical, math.Max, 0) }},
	{Name: "scores/log", Run: func(t check.T, q *device.Queue) { scores(t, q, fsa.Log, logAdd, 1e-10) }},
	{Name: "shortest-path", Run: shortestPath},
}

// A tally is the sums over paths, for a batch.
type tally struct{ forward, backward, totals, posteriors []float64 }

func (y *tally) include(g fsa.Graph, add func(a, b float64) float64) {
	forward, backward, posteriors := impossibles(g.States), impossibles(g.States), impossibles(len(g.Arcs))
	arcs := leaving(g)
	for from := range g.States {
		walk(g, arcs, from, func(p path, end int) bool {
			if from == 0 {
				forward[end] = add(forward[end], p.score(g))
			}
			if end == g.States-1 {
				backward[from] = add(backward[from], p.score(g))
			}
			return true
		})
	}
	total := totalOf(g, add)
	for _, p := range accepted(g, anyLength) {
		if score := p.score(g); score != impossible {
			for _, i := range p {
				posteriors[i] = add(posteriors[i], score-total)
			}
		}
	}
	y.forward, y.backward = append(y.forward, forward...), append(y.backward, backward...)
	y.totals, y.posteriors = append(y.totals, total), append(y.posteriors, posteriors...)
}

func totalOf(g fsa.Graph, add func(a, b float64) float64) float64 {
	total := impossible
	for _, p := range accepted(g, anyLength) {
		total = add(total, p.score(g))
	}
	return total
}

func scores(t check.T, q *device.Queue, semiring fsa.Semiring, add func(a, b float64) float64, tolerance float64) {
	for _, s := range samples(q, maker{}) {
		var want tally
		for _, g := range s.graphs {
			want.include(g, add)
		}
		agrees := func(name string, compute func(fsa.Semiring) (*array.Array[float64], error), want []float64) {
			got, err := compute(semiring)
			check.OK(t, err)
			near(t, s.name+": "+name, got, want, tolerance)
		}
		b := upload(t, q, s.graphs...)
		agrees("forward", b.ForwardScores, want.forward)
		agrees("backward", b.BackwardScores, want.backward)
		agrees("totals", b.TotalScores, want.totals)
		agrees("posteriors", b.ArcPosteriors, want.posteriors)
	}
}

func shortestPath(t check.T, q *device.Queue) {
	ties := maker{Rand: seeded(2), labels: 3}.batch(sized(q, 6, 200))
	for _, g := range ties {
		for i := range g.Arcs {
			g.Arcs[i].Score = 0
		}
	}
	for _, s := range append(samples(q, maker{}), sample{"ties", ties}) {
		b, err := upload(t, q, s.graphs...).ShortestPath()
		check.OK(t, err)
		first := firstArcs(s.graphs)
		for i, got := range download(t, b, 1, len(s.graphs)) {
			isBestPath(t, fmt.Sprint(s.name, ", item ", i), got, s.graphs[i], first[i])
		}
	}
}

func isBestPath(t check.T, context string, got derived, g fsa.Graph, first int) {
	t.Helper()
	best := totalOf(g, math.Max)
	if best == impossible {
		sameGraph(t, context, got, derived{})
		return
	}
	copies(t, context, got, g.Arcs, first)
	state, score := int32(0), 0.0
	for i, arc := range got.Arcs {
		original := g.Arcs[got.origins[0][i]-first]
		if int(arc.Source) != i || int(arc.Target) != i+1 || original.Source != state {
			t.Fatalf("%s: arc %d is %+v and comes from %+v, which does not go on from state %d", context, i, arc, original, state)
		}
		state, score = original.Target, score+float64(arc.Score)
	}
	if got.States != len(got.Arcs)+1 || int(state) != g.States-1 || score != best {
		t.Fatalf("%s: %d states and %d arcs reach state %d with %v, want state %d with %v", context, got.States, len(got.Arcs), state, score, g.States-1, best)
	}
}
