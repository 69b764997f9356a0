package automata

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/fsa"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

var structureChecks = []check.Check{
	{Name: "contents", Run: contents},
	{Name: "arc-sort", Run: rewrites((*fsa.Batch).ArcSort, arcSorted, maker{cycles: true})},
	{Name: "top-sort", Run: rewrites((*fsa.Batch).TopSort, topSorted, maker{loops: true})},
	{Name: "connect", Run: rewrites((*fsa.Batch).Connect, connected, maker{cycles: true})},
	{Name: "invert", Run: rewrites((*fsa.Batch).Invert, inverted, maker{cycles: true})},
	{Name: "epsilon-loops", Run: rewrites((*fsa.Batch).AddEpsilonLoops, looped, maker{cycles: true})},
	{Name: "union", Run: union},
}

// A sample is the graphs of one batch.
type sample struct {
	name   string
	graphs []fsa.Graph
}

// samples returns batches whose small graphs have what m allows.
func samples(q *device.Queue, m maker) []sample {
	m.Rand, m.labels = seeded(1), 4
	transducers := m
	transducers.transducer = true
	all := []sample{
		{"no graphs", nil},
		{"empty graphs", make([]fsa.Graph, 2)},
		{"acceptors", m.batch(sized(q, 8, 600))},
		{"transducers", transducers.batch(sized(q, 8, 600))},
		{"wider than a block", []fsa.Graph{m.fan(256), {}, m.fan(257), m.small(), m.fan(1100)}},
	}
	if isFast(q) {
		all = append(all, sample{"large", []fsa.Graph{m.chain(1500), m.fan(20_000), m.chain(256)}})
	}
	return all
}

func contents(t check.T, q *device.Queue) {
	for _, s := range samples(q, maker{cycles: true}) {
		var labels, outputs, targets, sizes []int32
		var scores []float32
		states := 0
		for _, g := range s.graphs {
			for _, arc := range g.Arcs {
				labels, outputs = append(labels, arc.Label), append(outputs, output(g, arc))
				targets, scores = append(targets, int32(states)+arc.Target), append(scores, arc.Score)
			}
			states += g.States
			sizes = append(sizes, int32(g.States))
		}
		b := upload(t, q, s.graphs...)
		same(t, s.name+": labels", check.Download(t, b.Labels()), labels)
		same(t, s.name+": aux labels", check.Download(t, b.AuxLabels()), outputs)
		same(t, s.name+": targets", check.Download(t, b.Targets()), targets)
		same(t, s.name+": scores", check.Download(t, b.Scores()), scores)
		same(t, s.name+": states", check.Download(t, b.Shape().Sizes(1)), sizes)

		lower, err := b.WithScores(b.Scores().SubScalar(1))
		check.OK(t, err)
		for i, got := range download(t, lower, 0, len(s.graphs)) {
			want := s.graphs[i]
			want.Arcs = slices.Clone(want.Arcs)
			for j := range want.Arcs {
				want.Arcs[j].Score--
			}
			sameGraph(t, fmt.Sprint(s.name, " with lower scores, item ", i), got, derived{Graph: want})
		}
		same(t, s.name+": the original's scores", check.Download(t, b.Scores()), scores)
	}
}

// rewrites checks an operation whose result is laid down to the last arc.
func rewrites(operation func(*fsa.Batch) (*fsa.Batch, error), oracle func(fsa.Graph) derived, m maker) func(check.T, *device.Queue) {
	return func(t check.T, q *device.Queue) {
		for _, s := range samples(q, m) {
			b, err := operation(upload(t, q, s.graphs...))
			check.OK(t, err)
			first := firstArcs(s.graphs)
			for i, got := range download(t, b, 1, len(s.graphs)) {
				want := oracle(s.graphs[i])
				for j, origin := range want.origins[0] {
					if origin != -1 {
						want.origins[0][j] += first[i]
					}
				}
				sameGraph(t, fmt.Sprint(s.name, ", item ", i), got, want)
			}
		}
	}
}

func like(g fsa.Graph) derived {
	return derived{Graph: fsa.Graph{States: g.States, Transducer: g.Transducer}}
}

func arcSorted(g fsa.Graph) derived {
	d := like(g)
	for _, arcs := range leaving(g) {
		slices.SortStableFunc(arcs, func(i, j int) int {
			a, b := g.Arcs[i], g.Arcs[j]
			return cmp.Or(cmp.Compare(uint32(a.Label), uint32(b.Label)), cmp.Compare(a.Target, b.Target))
		})
		for _, i := range arcs {
			d.add(g.Arcs[i], i)
		}
	}
	return d
}

// renumbered returns just these states in this order, and the arcs among them.
func renumbered(g fsa.Graph, order []int) derived {
	number := map[int32]int32{}
	for i, state := range order {
		number[int32(state)] = int32(i)
	}
	d, arcs := like(g), leaving(g)
	d.States = len(order)
	for _, state := range order {
		for _, i := range arcs[state] {
			arc := g.Arcs[i]
			if target, kept := number[arc.Target]; kept {
				arc.Source, arc.Target = number[arc.Source], target
				d.add(arc, i)
			}
		}
	}
	return d
}

// topSorted uses that a state's wave is the length of the longest path into it.
func topSorted(g fsa.Graph) derived {
	wave, order := make([]int, g.States), make([]int, g.States)
	for changed := true; changed; {
		changed = false
		for _, arc := range g.Arcs {
			if arc.Source != arc.Target && wave[arc.Target] <= wave[arc.Source] {
				wave[arc.Target], changed = wave[arc.Source]+1, true
			}
		}
	}
	for state := range order {
		order[state] = state
	}
	slices.SortStableFunc(order[:max(0, g.States-1)], func(a, b int) int { return wave[a] - wave[b] })
	return renumbered(g, order)
}

func connected(g fsa.Graph) derived {
	var order []int
	for state, kept := range useful(g) {
		if kept {
			order = append(order, state)
		}
	}
	return renumbered(g, order)
}

func inverted(g fsa.Graph) derived {
	d := like(g)
	for i, arc := range g.Arcs {
		if g.Transducer {
			arc.Label, arc.Aux = arc.Aux, arc.Label
		}
		d.add(arc, i)
	}
	return d
}

func looped(g fsa.Graph) derived {
	d := like(g)
	for state, arcs := range leaving(g) {
		if state != g.States-1 {
			d.add(fsa.Arc{Source: int32(state), Target: int32(state)}, -1)
		}
		for _, i := range arcs {
			d.add(g.Arcs[i], i)
		}
	}
	return d
}

func union(t check.T, q *device.Queue) {
	for _, s := range samples(q, maker{cycles: true}) {
		b, err := upload(t, q, s.graphs...).Union()
		check.OK(t, err)
		got := download(t, b, 1, 1)[0]

		var arcs []fsa.Arc
		var want, have []string
		for _, g := range s.graphs {
			for _, p := range accepted(g, func(p path) bool { return len(p) <= 6 }) {
				for i := range p {
					p[i] += len(arcs)
				}
				want = append(want, fmt.Sprint(p))
			}
			arcs = append(arcs, g.Arcs...)
		}
		copies(t, s.name, got, append([]fsa.Arc{{}}, arcs...), -1) // so that a new arc must be an epsilon of score 0
		for _, p := range accepted(got.Graph, func(p path) bool { return len(p) <= 7 }) {
			have = append(have, fmt.Sprint(p.through(got.origins[0], 0)))
		}
		slices.Sort(have)
		slices.Sort(want)
		same(t, s.name+": paths", have, want)
	}
}

// copies checks that each arc has the labels and score of its origin, among arcs that are numbered from first.
func copies(t check.T, context string, got derived, arcs []fsa.Arc, first int) {
	t.Helper()
	for i, arc := range got.Arcs {
		origin := got.origins[0][i]
		if origin < first || origin >= first+len(arcs) {
			t.Fatalf("%s: arc %d comes from arc %d, which is not of its input", context, i, origin)
		}
		if want := arcs[origin-first]; arc.Label != want.Label || arc.Aux != want.Aux || arc.Score != want.Score {
			t.Fatalf("%s: arc %d is %+v, and comes from %+v", context, i, arc, want)
		}
	}
}
