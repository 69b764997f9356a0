package main

import (
	"cmp"
	"math"
	"math/rand/v2"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/fsa"
)

// speech is the size of a batch of utterances.
type speech struct {
	items, frames, classes int
	tokens                 int // in a transcript
	arcs                   int // in the graph to decode with, at least
}

// logSoftmax turns rows of logits into log-probabilities, in multiples of 2^-8 so that their sums are exact.
func logSoftmax(logits []float32, classes int) {
	inParallel(len(logits)/classes, func(lo, hi int) struct{} {
		for i := lo; i < hi; i++ {
			row, sum := logits[i*classes:][:classes], 0.0
			for _, v := range row {
				sum += math.Exp(float64(v))
			}
			for c, v := range row {
				row[c] = float32(math.Round((float64(v)-math.Log(sum))*256) / 256)
			}
		}
		return struct{}{}
	})
}

func ctc(w *workload) job {
	s, random := w.speech, rand.New(rand.NewPCG(seedOf("transcripts"), 0))
	values := normals("logits", s.items*s.frames*s.classes)
	logSoftmax(values, s.classes)
	transcripts := make([][]int32, s.items)
	for i := range transcripts {
		for range s.tokens {
			transcripts[i] = append(transcripts[i], 1+random.Int32N(int32(s.classes-1)))
		}
	}
	logProbs, _ := array.From(w.queue, values, s.items, s.frames, s.classes) // the array carries the error

	check := func() error {
		losses, gradients, each := make([]float64, s.items), make([]float64, len(values)), s.frames*s.classes
		_ = checkEach(s.items, func(i int) error {
			losses[i] = plainCTC(values[i*each:][:each], s.classes, transcripts[i], gradients[i*each:])
			return nil
		})
		loss, gradient, _ := fsa.CTCLoss(logProbs, nil, transcripts)
		defer loss.Free()
		defer gradient.Free()
		return cmp.Or(
			verify(loss, reference{shape: []int{s.items}, relative: true, at: func(i int) float64 { return losses[i] }}),
			verify(gradient, reference{shape: logProbs.Shape(), terms: 1, at: func(i int) float64 { return gradients[i] }}),
		)
	}
	return job{bytes: 2 * 4 * len(values), check: check, free: logProbs.Free, time: w.timer(1, func() error {
		loss, gradient, err := fsa.CTCLoss(logProbs, nil, transcripts)
		loss.Free()
		gradient.Free()
		return err
	})}
}

// plainCTC is the textbook's algorithm, for a transcript that is not empty. It adds to the gradient.
func plainCTC(logProbs []float32, classes int, tokens []int32, gradient []float64) (loss float64) {
	frames, labels := len(logProbs)/classes, make([]int, 2*len(tokens)+1)
	for i, token := range tokens {
		labels[2*i+1] = int(token)
	}
	n := len(labels)
	// sweep returns the scores of arriving at each state, before it emits.
	sweep := func(frame, state func(int) int) []float64 {
		scores := make([]float64, frames*n)
		emitted := func(t, s int) float64 {
			if s < 0 {
				return math.Inf(-1)
			}
			return scores[frame(t)*n+state(s)] + float64(logProbs[frame(t)*classes+labels[state(s)]])
		}
		for t := range frames {
			for s := range n {
				score := math.Inf(-1)
				if t > 0 {
					if score = logAdd(emitted(t-1, s), emitted(t-1, s-1)); s > 1 && labels[state(s)] != labels[state(s-2)] {
						score = logAdd(score, emitted(t-1, s-2))
					}
				} else if s < 2 {
					score = 0
				}
				scores[frame(t)*n+state(s)] = score
			}
		}
		return scores
	}
	same := func(i int) int { return i }
	alpha, beta := sweep(same, same), sweep(func(t int) int { return frames - 1 - t }, func(s int) int { return n - 1 - s })
	total := logAdd(beta[0]+float64(logProbs[0]), beta[1]+float64(logProbs[labels[1]]))
	for i := range alpha {
		at := i/n*classes + labels[i%n]
		gradient[at] -= math.Exp(alpha[i] + beta[i] + float64(logProbs[at]) - total)
	}
	return -total
}

func logAdd(x, y float64) float64 {
	if math.IsInf(max(x, y), -1) {
		return x
	}
	return max(x, y) + math.Log1p(math.Exp(-math.Abs(x-y)))
}
