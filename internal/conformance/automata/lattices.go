package automata

import (
	"fmt"
	"slices"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/fsa"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

// Beams on the scores' grid test the cutoff itself. Those that the soft limits
// scale lie off it, so that how they are rounded cannot matter.
var latticeChecks = []check.Check{
	{Name: "lattices/exact", Run: decodes(fsa.Pruning{})},
	{Name: "lattices/output-beam", Run: decodes(fsa.Pruning{OutputBeam: 1.5})},
	{Name: "lattices/search-beam", Run: decodes(fsa.Pruning{SearchBeam: 2})},
	{Name: "lattices/partial", Run: decodes(fsa.Pruning{SearchBeam: 1.25, OutputBeam: 1, AllowPartial: true})},
	{Name: "lattices/soft-limits", Run: decodes(fsa.Pruning{SearchBeam: 2.3071, OutputBeam: 4, MinActive: 3, MaxActive: 10})},
	{Name: "lattices/wide", Run: wideLattices},
	{Name: "lattices/paths", Run: latticePaths},
}

// A decoding is the inputs of IntersectDense.
type decoding struct {
	graphs []fsa.Graph
	network
}

// expected returns an item's lattice.
func (d decoding) expected(item int, p fsa.Pruning) derived {
	i := item % len(d.graphs)
	return search(input{d.graphs[i], firstArcs(d.graphs)[i]}, d.items[item], item*d.frames(), p)
}

func (d decoding) agrees(t check.T, q *device.Queue, name string, p fsa.Pruning) {
	t.Helper()
	graphs := upload(t, q, d.graphs...)
	logProbs, lengths := d.upload(t, q)
	lattices, narrowings, err := fsa.IntersectDense(graphs, logProbs, lengths, p)
	check.OK(t, err)
	same(t, name+": narrowings", narrowings, nil)
	for i, got := range download(t, lattices, 2, len(d.items)) {
		sameGraph(t, fmt.Sprint(name, ", item ", i), got, d.expected(i, p))
	}
}

func decodes(p fsa.Pruning) func(check.T, *device.Queue) {
	return func(t check.T, q *device.Queue) {
		r := seeded(4)
		acceptors := maker{Rand: r, labels: 5, cycles: true, loops: true}
		transducers := acceptors
		transducers.transducer = true
		web := []fsa.Graph{transducers.web(40, 6, 3)}
		each := acceptors.batch(sized(q, 4, 400))
		lengths := append([]int{12, 0, 1}, randomLengths(r, sized(q, 0, 40), 150)...)

		decoding{nil, randomNetwork(r, 5)}.agrees(t, q, "no graphs", p)
		decoding{web, randomNetwork(r, 5)}.agrees(t, q, "no items", p)
		decoding{[]fsa.Graph{{}}, randomNetwork(r, 5, 2, 1)}.agrees(t, q, "an empty graph", p)
		decoding{acceptors.batch(0), randomNetwork(r, 5, 0, 0, 0)}.agrees(t, q, "no frames", p)
		decoding{each, randomNetwork(r, 5, randomLengths(r, len(each), 6)...).masked(r, 10, impossible)}.agrees(t, q, "a graph each", p)
		decoding{web, randomNetwork(r, 7, lengths...).masked(r, 20, impossible)}.agrees(t, q, "one graph", p)
		decoding{[]fsa.Graph{transducers.chain(5)}, randomNetwork(r, 5, 3, 4, 5, 0)}.agrees(t, q, "ending too soon or too late", p)
	}
}

// wideLattices has frames of more states than a block has threads, and than the first buffers hold.
func wideLattices(t check.T, q *device.Queue) {
	r := seeded(5)
	m := maker{Rand: r, labels: 30}
	decoding{[]fsa.Graph{m.web(3000, 2500, 2)}, randomNetwork(r, 30, 3, 1)}.agrees(t, q, "thousands of states", fsa.Pruning{})
	many := []fsa.Graph{m.web(3500, 1100, 5)} // enough arcs for the largest blocks
	decoding{many, randomNetwork(r, 30, 3)}.agrees(t, q, "many arcs", fsa.Pruning{SearchBeam: 4, OutputBeam: 3})
	if !isFast(q) {
		return
	}
	large := decoding{[]fsa.Graph{m.web(30_000, 5000, 4)}, randomNetwork(r, 30, 7, 0, 12, 3)}
	large.agrees(t, q, "large and exact", fsa.Pruning{})
	large.agrees(t, q, "large and pruned", fsa.Pruning{SearchBeam: 7.0193, OutputBeam: 5, MinActive: 30, MaxActive: 2000})
	long := decoding{many, randomNetwork(r, 30, 1200, 700)}
	long.agrees(t, q, "long", fsa.Pruning{SearchBeam: 3.5, OutputBeam: 2, AllowPartial: true})
}

// latticePaths does without the oracle's search: an exact lattice has the graph's possible paths of one length.
func latticePaths(t check.T, q *device.Queue) {
	r := seeded(6)
	graphs := maker{Rand: r, labels: 3, cycles: true, loops: true}.batch(sized(q, 5, 200))
	n := randomNetwork(r, 3, randomLengths(r, len(graphs), 5)...).masked(r, 10, impossible)
	logProbs, lengths := n.upload(t, q)
	lattices, _, err := fsa.IntersectDense(upload(t, q, graphs...), logProbs, lengths, fsa.Pruning{})
	check.OK(t, err)
	first := firstArcs(graphs)
	for i, got := range download(t, lattices, 2, len(graphs)) {
		g, u := graphs[i], n.items[i]
		var have, want []string
		for _, p := range accepted(g, func(p path) bool { return len(p) <= len(u)+1 }) {
			score := p.score(g)
			for frame, arc := range p[:len(p)-1] {
				score += float64(u[frame][g.Arcs[arc].Label])
			}
			if len(p) == len(u)+1 && score != impossible {
				want = append(want, fmt.Sprint(p, score))
			}
		}
		for _, p := range accepted(got.Graph, anyLength) {
			have = append(have, fmt.Sprint(p.through(got.origins[0], first[i]), p.score(got.Graph)))
		}
		slices.Sort(have)
		slices.Sort(want)
		same(t, fmt.Sprint("item ", i), have, want)
	}
}
