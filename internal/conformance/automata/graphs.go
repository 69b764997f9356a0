package automata

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/anywarp/anywarp/fsa"
)

// gridScore returns a multiple of 2^-6, so that sums are exact in float32 and in any order.
func gridScore(r *rand.Rand) float32 { return float32(r.IntN(256)-192) / 64 }

// A maker makes random graphs, whose inner states are numbered in no useful order.
type maker struct {
	*rand.Rand
	labels     int // how many, epsilon included
	transducer bool
	loops      bool // from a state to itself
	cycles     bool // of any length, through the start too
}

// An edge is an arc yet to be given its labels and score.
type edge struct{ source, target int }

func (m maker) graph(states int, edges []edge) fsa.Graph {
	number := make([]int32, states)
	for i, inner := range m.Perm(states - 2) {
		number[i+1] = int32(inner + 1)
	}
	number[states-1] = int32(states - 1)
	g := fsa.Graph{States: states, Transducer: m.transducer}
	for _, i := range m.Perm(len(edges)) {
		arc := fsa.Arc{Source: number[edges[i].source], Target: number[edges[i].target], Score: gridScore(m.Rand)}
		arc.Label, arc.Aux = m.Int32N(int32(m.labels)), m.Int32N(int32(m.labels))
		if edges[i].target == states-1 {
			arc.Label, arc.Aux = fsa.Final, fsa.Final
		}
		if !m.transducer {
			arc.Aux = 0
		}
		if m.IntN(16) == 0 {
			arc.Score = float32(impossible)
		}
		g.Arcs = append(g.Arcs, arc)
	}
	slices.SortStableFunc(g.Arcs, func(a, b fsa.Arc) int { return cmp.Compare(a.Source, b.Source) })
	return g
}

// small returns a graph that often has parallel arcs, and states that are unreachable or dead.
func (m maker) small() fsa.Graph {
	states := 3 + m.IntN(6)
	var edges []edge
	for source := range states - 1 {
		for range max(m.IntN(4), 2-source) {
			target := source + 1 + m.IntN(min(3, states-1-source))
			if m.cycles && m.IntN(3) == 0 {
				target = m.IntN(source + 1)
			}
			edges = append(edges, edge{source, target})
		}
		if m.loops && m.IntN(3) == 0 {
			edges = append(edges, edge{source, source})
		}
	}
	return m.graph(states, edges)
}

// batch returns n small graphs, and among them the smallest that there are.
func (m maker) batch(n int) []fsa.Graph {
	graphs := []fsa.Graph{{}, m.graph(2, nil), m.graph(2, []edge{{0, 1}})}
	for range n {
		graphs = slices.Insert(graphs, m.IntN(len(graphs)+1), m.small())
	}
	return graphs
}

// fan returns a graph whose start leads to a wave of states. Most of those lead
// to one of a second wave, or to the one state that they have in common.
func (m maker) fan(width int) fsa.Graph {
	common, final := 2*width+1, 2*width+2
	edges := []edge{{common, final}}
	for i := 1; i <= width; i++ {
		edges = append(edges, edge{0, i}, edge{width + i, final})
		switch m.IntN(5) {
		case 0, 1:
			edges = append(edges, edge{i, common})
		case 2, 3:
			edges = append(edges, edge{i, width + 1 + m.IntN(width)})
		}
	}
	return m.graph(final+1, edges)
}

// chain returns a graph of one possible path.
func (m maker) chain(arcs int) fsa.Graph {
	var edges []edge
	for i := range arcs {
		edges = append(edges, edge{i, i + 1})
	}
	g := m.graph(arcs+1, edges)
	for i := range g.Arcs {
		g.Arcs[i].Score = gridScore(m.Rand)
	}
	return g
}

// web returns a graph to decode with. The start has so many arcs, each other state so many, and a third may end.
func (m maker) web(states, fromStart, fromOthers int) fsa.Graph {
	var edges []edge
	for source := range states - 1 {
		arcs := fromOthers
		if source == 0 {
			arcs = fromStart
		}
		for range arcs {
			edges = append(edges, edge{source, m.IntN(states - 1)})
		}
		if source%3 == 1 {
			edges = append(edges, edge{source, states - 1})
		}
	}
	return m.graph(states, edges)
}
