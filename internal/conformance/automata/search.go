package automata

import (
	"maps"
	"slices"

	"github.com/anywarp/anywarp/fsa"
)

// A layer is the best score of each graph state that is active before a frame.
type layer map[int32]float64

func (l layer) score(state int32) float64 {
	if score, active := l[state]; active {
		return score
	}
	return impossible
}

func (l layer) offer(state int32, score float64) { l[state] = max(l.score(state), score) }

// A step is an arc of the graph, taken at some frame. Its score includes the network's.
type step struct {
	fsa.Arc
	origin int
}

// search returns one utterance's lattice. The utterance's frames are numbered from firstRow.
func search(g input, u utterance, firstRow int, p fsa.Pruning) derived {
	if g.States == 0 {
		return derived{}
	}
	forward, steps := searchForward(g, u, p)
	final := int32(g.States - 1)
	cutoff := impossible
	if p.OutputBeam > 0 {
		cutoff = forward[len(u)+1].score(final) - float64(p.OutputBeam)
	}

	backward := make([]layer, len(u)+2)
	backward[len(u)+1] = layer{final: 0}
	for frame := len(u); frame >= 0; frame-- {
		backward[frame] = layer{}
		steps[frame] = slices.DeleteFunc(steps[frame], func(s step) bool {
			rest := float64(s.Score) + backward[frame+1].score(s.Target)
			if rest == impossible || forward[frame][s.Source]+rest < cutoff {
				return true
			}
			backward[frame].offer(s.Source, rest)
			return false
		})
	}
	if len(backward[0]) == 0 {
		return derived{}
	}

	lattice := derived{Graph: fsa.Graph{Transducer: g.Transducer}}
	number := make([]map[int32]int32, len(backward))
	for frame, kept := range backward {
		number[frame] = map[int32]int32{}
		for _, state := range slices.Sorted(maps.Keys(kept)) {
			number[frame][state] = int32(lattice.States)
			lattice.States++
		}
	}
	for frame, taken := range steps {
		row := firstRow + frame
		if frame == len(u) {
			row = -1
		}
		for _, s := range taken {
			s.Source, s.Target = number[frame][s.Source], number[frame+1][s.Target]
			lattice.add(s.Arc, s.origin, row)
		}
	}
	return lattice
}

// searchForward returns the steps that survive the search beam at each frame, and then the final ones.
func searchForward(g input, u utterance, p fsa.Pruning) (forward []layer, steps [][]step) {
	arcs, beam := leaving(g.Graph), float64(p.SearchBeam)
	forward = []layer{{0: 0}}
	for frame := range len(u) + 1 {
		active, ending := forward[frame], frame == len(u)
		var taken []step
		best := impossible
		for _, state := range slices.Sorted(maps.Keys(active)) {
			for _, i := range arcs[state] {
				s := step{g.Arcs[i], g.first + i}
				if (s.Label == fsa.Final) != ending {
					continue
				}
				if !ending {
					s.Score += u[frame][s.Label]
				}
				if float64(s.Score) != impossible {
					taken, best = append(taken, s), max(best, active[state]+float64(s.Score))
				}
			}
		}
		if ending && len(taken) == 0 && p.AllowPartial {
			taken = partialEnds(g.Graph, active)
		}
		if !ending && p.SearchBeam > 0 {
			beam = nextBeam(beam, len(active), len(u)+1-frame, p)
			taken = slices.DeleteFunc(taken, func(s step) bool { return active[s.Source]+float64(s.Score) < best-beam })
		}
		next := layer{}
		for _, s := range taken {
			next.offer(s.Target, active[s.Source]+float64(s.Score))
		}
		forward, steps = append(forward, next), append(steps, taken)
	}
	return forward, steps
}

func partialEnds(g fsa.Graph, active layer) (ends []step) {
	for _, state := range slices.Sorted(maps.Keys(active)) {
		end := fsa.Arc{Source: state, Target: int32(g.States - 1), Label: fsa.Final}
		if g.Transducer {
			end.Aux = fsa.Final
		}
		ends = append(ends, step{end, -1})
	}
	return ends
}

// nextBeam is k2's rule. The rows that are left include this frame and the final arcs.
func nextBeam(beam float64, active, rowsLeft int, p fsa.Pruning) float64 {
	usual, least, nearEnd := float64(p.SearchBeam), p.MinActive, rowsLeft <= 5
	if nearEnd {
		least = max(least, p.MaxActive/2)
	}
	switch tooMany := p.MaxActive > 0 && active > p.MaxActive; {
	case tooMany && nearEnd:
		return beam
	case tooMany:
		return 0.8 * min(beam, usual)
	case active < least:
		return 1.25 * max(beam, usual)
	}
	return beam + 0.2*(usual-beam)
}
