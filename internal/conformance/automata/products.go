package automata

import (
	"fmt"
	"slices"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/fsa"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

var productChecks = []check.Check{
	{Name: "intersect/epsilons", Run: product{}.run},
	{Name: "intersect/epsilon-as-label", Run: product{literal: true}.run},
	{Name: "compose/epsilons", Run: product{compose: true}.run},
	{Name: "compose/epsilon-as-label", Run: product{compose: true, literal: true}.run},
}

// A product is an intersection or a composition.
type product struct {
	compose bool
	literal bool // whether epsilon is a label like any other
}

// longest is the most arcs in the input paths that are compared, since cycles make them endless.
const longest = 6

func (p product) run(t check.T, q *device.Queue) {
	r, n := seeded(3), sized(q, 5, 300)
	acceptors, transducers := maker{Rand: r, labels: 2}, maker{Rand: r, labels: 2, transducer: true}
	left, right := transducers, acceptors
	if p.compose {
		right = transducers
	}
	p.agrees(t, q, "no graphs", nil, nil)
	p.agrees(t, q, "one and none", []fsa.Graph{left.small()}, nil)
	p.agrees(t, q, "acyclic", left.batch(n), right.batch(n))
	p.agrees(t, q, "acceptors", acceptors.batch(n), acceptors.batch(n))
	p.agrees(t, q, "an acceptor first", acceptors.batch(n), transducers.batch(n))

	left.labels, left.cycles, right.labels, right.cycles = 3, true, 3, true
	p.agrees(t, q, "cyclic", left.batch(n), right.batch(n))
	p.agrees(t, q, "one and many", []fsa.Graph{left.web(4, 3, 2)}, right.batch(n))
	p.agrees(t, q, "many and one", left.batch(n), []fsa.Graph{right.web(4, 3, 2)})

	width := sized(q, 60, 250)
	p.agrees(t, q, "far larger than its inputs",
		[]fsa.Graph{left.small(), left.fan(width), {}, left.fan(1100), left.web(3, 2, 1)},
		[]fsa.Graph{right.small(), right.fan(width), right.fan(3), right.web(3, 2, 1), right.fan(1100)})
}

func (p product) agrees(t check.T, q *device.Queue, name string, as, bs []fsa.Graph) {
	t.Helper()
	operation, items := fsa.Intersect, len(as)
	if p.compose {
		operation = fsa.Compose
	}
	if items == 1 {
		items = len(bs)
	}
	var matching []fsa.Matching
	if p.literal {
		matching = append(matching, fsa.EpsilonAsLabel)
	}
	result, err := operation(upload(t, q, as...), upload(t, q, bs...), matching...)
	check.OK(t, err)
	firstA, firstB := firstArcs(as), firstArcs(bs)
	for i, got := range download(t, result, 2, items) {
		context, ia, ib := fmt.Sprint(name, ", item ", i), i%len(as), i%len(bs)
		inputs := [2]input{{as[ia], firstA[ia]}, {bs[ib], firstB[ib]}}
		if as[ia].States == 0 || bs[ib].States == 0 {
			sameGraph(t, context, got, derived{})
			continue
		}
		p.arcsAgree(t, context, got, inputs)
		p.statesAgree(t, context, got, inputs)
		p.pathsAgree(t, context, got, inputs)
	}
}

// An input is a graph, and the number in its batch of its first arc.
type input struct {
	fsa.Graph
	first int
}

// arcsAgree checks each arc's labels and score against the arcs that it is said to come from.
func (p product) arcsAgree(t check.T, context string, got derived, inputs [2]input) {
	t.Helper()
	for i, arc := range got.Arcs {
		var from [2]fsa.Arc // an input that stays where it is takes an epsilon of score 0
		for side, in := range inputs {
			if origin := got.origins[side][i]; origin >= in.first && origin < in.first+len(in.Arcs) {
				from[side] = in.Arcs[origin-in.first]
			} else if origin != -1 || p.literal || got.origins[1-side][i] == -1 {
				t.Fatalf("%s: arc %d comes from arcs %d and %d", context, i, got.origins[0][i], got.origins[1][i])
			}
		}
		want := output(inputs[1].Graph, from[1])
		if !p.compose && inputs[0].Transducer {
			want = from[0].Aux
		}
		if p.key(0, inputs[0], from[0]) != from[1].Label || arc.Label != from[0].Label ||
			output(got.Graph, arc) != want || arc.Score != from[0].Score+from[1].Score {
			t.Fatalf("%s: arc %d is %+v, and comes from %+v", context, i, arc, from)
		}
	}
}

// key returns the label by which an arc is matched.
func (p product) key(side int, in input, arc fsa.Arc) int32 {
	if p.compose && side == 0 {
		return output(in.Graph, arc)
	}
	return arc.Label
}

// statesAgree checks that each state is accessible and stands for one pair of
// states, which only the epsilon filter may have a second copy of.
func (p product) statesAgree(t check.T, context string, got derived, inputs [2]input) {
	t.Helper()
	pairs, counts := map[int][2]int32{}, map[[2]int32]int{}
	walk(got.Graph, leaving(got.Graph), 0, func(taken path, end int) bool {
		var pair [2]int32
		for side, in := range inputs {
			if original := taken.through(got.origins[side], in.first); len(original) > 0 {
				pair[side] = in.Arcs[original[len(original)-1]].Target
			}
		}
		known, seen := pairs[end]
		if !seen {
			pairs[end] = pair
			counts[pair]++
		}
		if seen && known != pair || counts[pair] > 2 || p.literal && counts[pair] > 1 {
			t.Fatalf("%s: state %d stands for %v, one of %d that do, and before for %v", context, end, pair, counts[pair], known)
		}
		return !seen
	})
	for state := range got.States - 1 {
		if _, seen := pairs[state]; !seen {
			t.Fatalf("%s: state %d of %d cannot be reached", context, state, got.States)
		}
	}
}

// pathsAgree checks that there is exactly one path for each pair of paths that spell the same.
func (p product) pathsAgree(t check.T, context string, got derived, inputs [2]input) {
	t.Helper()
	var bySpelling [2]map[string][]path
	for side, in := range inputs {
		bySpelling[side] = map[string][]path{}
		for _, taken := range accepted(in.Graph, func(taken path) bool { return len(taken) <= longest }) {
			var spelling []rune
			for _, i := range taken {
				if label := p.key(side, in, in.Arcs[i]); label != fsa.Epsilon || p.literal {
					spelling = append(spelling, 'a'+label)
				}
			}
			bySpelling[side][string(spelling)] = append(bySpelling[side][string(spelling)], taken)
		}
	}
	var have, want []string
	for spelling, as := range bySpelling[0] {
		for _, a := range as {
			for _, b := range bySpelling[1][spelling] {
				want = append(want, fmt.Sprint(a, b))
			}
		}
	}
	split := func(taken path) (a, b path) {
		return taken.through(got.origins[0], inputs[0].first), taken.through(got.origins[1], inputs[1].first)
	}
	for _, taken := range accepted(got.Graph, func(taken path) bool {
		a, b := split(taken)
		return max(len(a), len(b)) <= longest
	}) {
		have = append(have, fmt.Sprint(split(taken)))
	}
	slices.Sort(have)
	slices.Sort(want)
	same(t, context+": pairs of paths", have, want)
}
