package automata

import (
	"fmt"
	"math"
	"slices"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/fsa"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

var memoryChecks = []check.Check{
	{Name: "memory/output-narrows", Run: outputNarrows, Alone: true},
	{Name: "memory/search-narrows", Run: searchNarrows, Alone: true},
	{Name: "memory/beam-suffices", Run: beamSuffices, Alone: true},
	{Name: "memory/ties", Run: tiesDoNotFit},
	{Name: "memory/leaks", Run: leaks, Alone: true},
}

// within decodes under a limit, and checks that the device kept to it.
func (d decoding) within(t check.T, q *device.Queue, p fsa.Pruning) (lattices []derived, narrowings []fsa.Narrowing, peak int64) {
	t.Helper()
	graphs := upload(t, q, d.graphs...)
	logProbs, lengths := d.upload(t, q)
	check.OK(t, q.Wait())
	q.ResetPeak()
	before := q.Memory().InUse
	b, narrowings, err := fsa.IntersectDense(graphs, logProbs, lengths, p)
	check.OK(t, err)
	check.OK(t, q.Wait())
	peak = q.Memory().Peak - before
	if p.MemoryLimit > 0 && peak > p.MemoryLimit {
		t.Errorf("used %d bytes, with a limit of %d", peak, p.MemoryLimit)
	}
	return download(t, b, 2, len(d.items)), narrowings, peak
}

// narrowed decodes with a limit that is too low for the exact lattices, and checks what is true of any narrowing.
func (d decoding) narrowed(t check.T, q *device.Queue, limit int64) []fsa.Narrowing {
	t.Helper()
	lattices, narrowings, _ := d.within(t, q, fsa.Pruning{MemoryLimit: limit})
	for i, got := range lattices {
		context, exact := fmt.Sprint("item ", i, " within ", limit, " bytes, narrowed as ", narrowings), d.expected(i, fsa.Pruning{})
		n := slices.IndexFunc(narrowings, func(n fsa.Narrowing) bool { return n.Item == i })
		switch {
		case n < 0:
			sameGraph(t, context, got, exact)
		case isNone(narrowings[n].SearchBeam):
			// The oracle takes 0 for no beam, and no two scores are as near as this.
			sameGraph(t, context, got, d.expected(i, fsa.Pruning{OutputBeam: max(narrowings[n].OutputBeam, 1e-3)}))
		default:
			isPartOf(t, context, got, exact)
		}
	}
	return narrowings
}

func isNone(beam float32) bool { return math.IsInf(float64(beam), 1) }

func isPartOf(t check.T, context string, got, whole derived) {
	t.Helper()
	scores := map[[2]int]float32{}
	for i, arc := range whole.Arcs {
		scores[[2]int{whole.origins[0][i], whole.origins[1][i]}] = arc.Score
	}
	for i, arc := range got.Arcs {
		if score, there := scores[[2]int{got.origins[0][i], got.origins[1][i]}]; !there || score != arc.Score {
			t.Fatalf("%s: arc %d, %+v, is not in the exact lattice", context, i, arc)
		}
	}
	if got.States == 0 || slices.Contains(useful(got.Graph), false) {
		t.Fatalf("%s: the lattice of %d states is empty, or is not connected", context, got.States)
	}
}

// outputNarrows has few states and many arcs, so that the search is small and its lattice large.
func outputNarrows(t check.T, q *device.Queue) {
	r := seeded(12)
	d := decoding{[]fsa.Graph{maker{Rand: r, labels: 20}.web(12, 250, 250)}, randomNetwork(r, 20, sized(q, 6, 100), 1, sized(q, 2, 9))}
	_, _, peak := d.within(t, q, fsa.Pruning{})
	if narrowings := d.narrowed(t, q, 2*peak*int64(len(d.items))); len(narrowings) > 0 {
		t.Errorf("narrowed as %v, though each item's share is twice the %d bytes that all of them need", narrowings, peak)
	}
	var arcs int64
	for i := range d.items {
		arcs += int64(len(d.expected(i, fsa.Pruning{}).Arcs))
	}
	narrowings := d.narrowed(t, q, 16*arcs) // an arc and its two maps take more
	if len(narrowings) == 0 || slices.ContainsFunc(narrowings, func(n fsa.Narrowing) bool { return !isNone(n.SearchBeam) }) {
		t.Errorf("narrowed as %v, want narrower output beams alone", narrowings)
	}
}

// searchNarrows has no room for a score for each state at each frame.
func searchNarrows(t check.T, q *device.Queue) {
	r, states, frames := seeded(13), sized(q, 600, 2000), sized(q, 60, 150)
	g := maker{Rand: r, labels: 20}.web(states, 3*states, 3)
	d := decoding{[]fsa.Graph{endingAnywhere(g)}, randomNetwork(r, 20, frames, 2)}
	narrowings := d.narrowed(t, q, int64(3*states*frames))
	if !slices.ContainsFunc(narrowings, func(n fsa.Narrowing) bool { return n.Item == 0 && !isNone(n.SearchBeam) }) {
		t.Errorf("narrowed as %v, want a narrower search of item 0", narrowings)
	}
}

// beamSuffices has no room for the states that the start leads to, but ample for those within the
// beam. The arcs improve as they go, so that each looks worth keeping when it is first seen.
func beamSuffices(t check.T, q *device.Queue) {
	const width = 6000
	g := fsa.Graph{States: width + 2}
	for i := range int32(width) {
		g.Arcs = append(g.Arcs, fsa.Arc{Target: i + 1, Label: i % 3, Score: float32(i) / 8})
	}
	d, p := decoding{[]fsa.Graph{endingAnywhere(g)}, randomNetwork(seeded(19), 3, 3)}, fsa.Pruning{SearchBeam: 2, MemoryLimit: 100_000}
	lattices, narrowings, _ := d.within(t, q, p)
	same(t, "narrowings", narrowings, nil)
	sameGraph(t, "the lattice", lattices[0], d.expected(0, p))
}

// endingAnywhere gives each state a loop and a final arc, so that no beam can lose every path.
func endingAnywhere(g fsa.Graph) fsa.Graph {
	result := fsa.Graph{States: g.States}
	for state, arcs := range leaving(g)[:g.States-1] {
		for _, i := range arcs {
			result.Arcs = append(result.Arcs, g.Arcs[i])
		}
		result.Arcs = append(result.Arcs,
			fsa.Arc{Source: int32(state), Target: int32(state), Score: -3},
			fsa.Arc{Source: int32(state), Target: int32(g.States - 1), Label: fsa.Final})
	}
	return result
}

// tiesDoNotFit has every path tie, first in too many arcs for the lattice, and then in too many states for the search.
func tiesDoNotFit(t check.T, q *device.Queue) {
	m := maker{Rand: seeded(14), labels: 4}
	logProbs, _ := randomNetwork(m.Rand, 4, 4).masked(m.Rand, 1, -1).upload(t, q)
	for _, g := range []fsa.Graph{m.web(12, 250, 250), m.web(3000, 2500, 2)} {
		for i := range g.Arcs {
			g.Arcs[i].Score = 0
		}
		lattices, _, err := fsa.IntersectDense(upload(t, q, g), logProbs, nil, fsa.Pruning{MemoryLimit: 100_000})
		refuses(t, "item 0", "tie", "memory limit")(lattices, err)
	}
}

// leaks runs every operation, on inputs that it takes and inputs that it refuses.
func leaks(t check.T, q *device.Queue) {
	r := seeded(15)
	m := maker{Rand: r, labels: 3, transducer: true}
	l := randomLesson("", r, 3, task{3, 1}, task{2, 3})
	logProbs, lengths := l.upload(t, q)
	graphs := [][]fsa.Graph{{m.small(), m.fan(40)}, {m.web(4, 2, 3), {}}}
	before := q.Memory()
	for _, pair := range graphs {
		b := upload(t, q, pair...)
		for _, operation := range operations(logProbs, lengths) {
			result, _ := operation.run(b)
			result.Free()
		}
		b.Free()
	}
	for _, lengths := range [][]int{lengths, nil} { // without lengths, the padding is an error
		loss, gradient, _ := fsa.CTCLoss(logProbs, lengths, l.transcripts)
		loss.Free()
		gradient.Free()
		_, _ = fsa.Align(logProbs, lengths, l.transcripts)
	}
	check.OK(t, q.Wait())
	if after := q.Memory(); after.InUse != before.InUse || after.Collected != before.Collected {
		t.Errorf("%d bytes are still in use, and %d were left to the garbage collector", after.InUse-before.InUse, after.Collected-before.Collected)
	}
	logProbs.Free()
}
