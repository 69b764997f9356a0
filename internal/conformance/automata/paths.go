package automata

import (
	"math"
	"slices"

	"github.com/anywarp/anywarp/fsa"
)

// A path is the numbers of its arcs.
type path []int

// leaving returns the numbers of each state's arcs.
func leaving(g fsa.Graph) [][]int {
	arcs := make([][]int, g.States)
	for i, arc := range g.Arcs {
		arcs[arc.Source] = append(arcs[arc.Source], i)
	}
	return arcs
}

// walk visits the paths from a state, the empty one first, and extends those for which visit is true.
func walk(g fsa.Graph, arcs [][]int, from int, visit func(p path, end int) bool) {
	var extend func(p path, end int)
	extend = func(p path, end int) {
		if visit(p, end) {
			for _, i := range arcs[end] {
				extend(append(p, i), int(g.Arcs[i].Target))
			}
		}
	}
	if from < g.States {
		extend(nil, from)
	}
}

// accepted returns the paths from the start to the final state that are short enough.
func accepted(g fsa.Graph, short func(path) bool) []path {
	var paths []path
	walk(g, leaving(g), 0, func(p path, end int) bool {
		if !short(p) {
			return false
		}
		if end == g.States-1 {
			paths = append(paths, slices.Clone(p))
		}
		return true
	})
	return paths
}

func anyLength(path) bool { return true }

func (p path) score(g fsa.Graph) (sum float64) {
	for _, i := range p {
		sum += float64(g.Arcs[i].Score)
	}
	return sum
}

// through returns the path in an input, whose arcs are numbered from first, that p came from.
func (p path) through(origins []int, first int) path {
	var original path
	for _, i := range p {
		if origins[i] != -1 {
			original = append(original, origins[i]-first)
		}
	}
	return original
}

// reached returns which states can be reached from one.
func reached(g fsa.Graph, from int) []bool {
	seen := make([]bool, g.States)
	walk(g, leaving(g), from, func(_ path, end int) bool {
		isNew := !seen[end]
		seen[end] = true
		return isNew
	})
	return seen
}

// useful returns which states lie between the start and the final state.
func useful(g fsa.Graph) []bool {
	if g.States == 0 {
		return nil
	}
	reversed := fsa.Graph{States: g.States}
	for _, arc := range g.Arcs {
		reversed.Arcs = append(reversed.Arcs, fsa.Arc{Source: arc.Target, Target: arc.Source})
	}
	both := reached(g, 0)
	for state, live := range reached(reversed, g.States-1) {
		both[state] = both[state] && live
	}
	return both
}

func output(g fsa.Graph, arc fsa.Arc) int32 {
	if g.Transducer {
		return arc.Aux
	}
	return arc.Label
}

func logAdd(a, b float64) float64 {
	if most := max(a, b); most != impossible {
		return most + math.Log(math.Exp(a-most)+math.Exp(b-most))
	}
	return impossible
}

func impossibles(n int) []float64 { return slices.Repeat([]float64{impossible}, n) }
