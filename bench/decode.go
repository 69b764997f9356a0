package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/fsa"
)

// usualPruning is what icefall's recipes decode with.
var usualPruning = fsa.Pruning{SearchBeam: 20, OutputBeam: 8, MinActive: 30, MaxActive: 10_000}

// A language is a decoding graph, and where each state's arcs start.
type language struct {
	fsa.Graph
	splits []int
}

// newLanguage makes a graph shaped like a recogniser's. Each history is a state with a hundred words, which
// lead to other histories. A word is two to five tokens, each of which may repeat and be followed by blanks.
func newLanguage(s speech) language {
	const words, arcsOfWord = 100, 17
	random, histories := rand.New(rand.NewPCG(seedOf("language"), 0)), int32(s.arcs/(words*arcsOfWord)+1)
	l, states := language{Graph: fsa.Graph{Transducer: true}}, histories
	arc := func(source, target, label, word int32, score float32) {
		l.Arcs = append(l.Arcs, fsa.Arc{Source: source, Target: target, Label: label, Aux: word, Score: score})
	}
	for word := int32(0); word < histories || len(l.Arcs) < s.arcs; word++ {
		from, output, score := []int32{word % histories}, 1+word, -2-float32(random.IntN(48))/8
		for range 2 + random.IntN(4) {
			label, token, blank := 1+random.Int32N(int32(s.classes-1)), states, states+1
			for _, source := range from {
				arc(source, token, label, output, score)
			}
			arc(token, token, label, 0, 0)
			arc(token, blank, 0, 0, 0)
			arc(blank, blank, 0, 0, 0)
			from, output, score, states = []int32{token, blank}, 0, 0, states+2
		}
		next := random.Int32N(histories)
		for _, source := range from {
			arc(source, next, 0, 0, 0)
		}
	}
	for history := range histories {
		arc(history, history, 0, 0, 0)
		arc(history, states, fsa.Final, fsa.Final, 0)
	}
	slices.SortStableFunc(l.Arcs, func(a, b fsa.Arc) int { return cmp.Compare(a.Source, b.Source) })
	l.States, l.splits = int(states)+1, make([]int, states+2)
	for i, a := range l.Arcs {
		l.splits[a.Source+1] = i + 1
	}
	l.splits[states+1] = len(l.Arcs)
	return l
}

func (l language) leaving(state int32) []fsa.Arc { return l.Arcs[l.splits[state]:l.splits[state+1]] }

// utter returns noisy log-probabilities that favour a random walk through the graph, by so many nats a frame.
func (l language) utter(s speech, boost float32) []float32 {
	const noise = 2
	logits, random := normals("noise", s.items*s.frames*s.classes), rand.New(rand.NewPCG(seedOf("walks"), 0))
	for i := range logits {
		logits[i] *= noise
	}
	var state int32
	for row := range s.items * s.frames {
		if row%s.frames == 0 {
			state = 0
		}
		arcs := l.leaving(state)
		if arcs[len(arcs)-1].Label == fsa.Final {
			arcs = arcs[:len(arcs)-1]
		}
		arc := arcs[random.IntN(len(arcs))]
		logits[row*s.classes+int(arc.Label)] += boost
		state = arc.Target
	}
	logSoftmax(logits, s.classes)
	return logits
}

// plainSearch returns the score of the best path that k2's search finds.
func (l language) plainSearch(logProbs []float32, classes int, p fsa.Pruning) float64 {
	active, total, width := map[int32]float64{0: 0}, math.Inf(-1), p.SearchBeam
	for frames := len(logProbs) / classes; frames > 0; frames, logProbs = frames-1, logProbs[classes:] {
		switch ending := frames < 5; {
		case len(active) > p.MaxActive && ending:
		case len(active) > p.MaxActive:
			width = 0.8 * min(width, p.SearchBeam)
		case len(active) < p.MinActive, len(active) < p.MaxActive/2 && ending:
			width = 1.25 * max(width, p.SearchBeam)
		default:
			width = float32(0.8*width) + float32(0.2*p.SearchBeam)
		}
		next, best, beam := map[int32]float64{}, math.Inf(-1), float64(width)
		for state, score := range active {
			for _, arc := range l.leaving(state) {
				if arc.Label == fsa.Final {
					continue
				}
				end := score + float64(arc.Score+logProbs[arc.Label])
				if old, seen := next[arc.Target]; end >= best-beam && (!seen || end > old) {
					next[arc.Target], best = end, max(best, end)
				}
			}
		}
		for state, score := range next {
			if score < best-beam {
				delete(next, state)
			}
		}
		active = next
	}
	for state, score := range active {
		if arcs := l.leaving(state); arcs[len(arcs)-1].Label == fsa.Final {
			total = max(total, score)
		}
	}
	return total
}

// The less sure the network is, the more states are active.
func decodeNoisy(w *workload) job { return decode(w, 6) }
func decodeClean(w *workload) job { return decode(w, 9) }

func decode(w *workload, boost float32) job {
	s := w.speech
	l := newLanguage(s)
	values := l.utter(s, boost)
	graph, _ := fsa.From(w.queue, l.Graph) // these carry their errors
	logProbs, _ := array.From(w.queue, values, s.items, s.frames, s.classes)

	// Plain Go is too slow for them all.
	checked, each := min(s.items, 8), s.frames*s.classes
	check := func() error {
		lattices, narrowed, _ := fsa.IntersectDense(graph, logProbs, nil, usualPruning)
		defer lattices.Free()
		totals, _ := lattices.TotalScores(fsa.Tropical)
		defer totals.Free()
		if len(narrowed) > 0 {
			return fmt.Errorf("%w: the device's memory is too small for the usual beams", errSkipped)
		}
		return verify(totals.Slice(":?", checked), reference{shape: []int{checked}, at: func(i int) float64 {
			return l.plainSearch(values[i*each:][:each], s.classes, usualPruning)
		}})
	}
	return job{check: check, free: func() { graph.Free(); logProbs.Free() }, time: w.timer(1, func() error {
		lattices, _, err := fsa.IntersectDense(graph, logProbs, nil, usualPruning)
		lattices.Free()
		return err
	})}
}

// onHost checks and times our own side of one of a suite's rows, on all of the host's cores.
func onHost(s *suite, name string) (ms float64, err error) {
	host, err := describe("host")
	if err != nil {
		return 0, err
	}
	r := &result{row: s.results[slices.IndexFunc(s.results, func(r *result) bool { return r.name == name })].row}
	again := suite{device: host, size: s.size, method: s.method, results: []*result{r}}
	err = again.timeOurs(&journal{progress: io.Discard})
	return r.own.ms, cmp.Or(r.own.err, err)
}
