package automata

import (
	"math"
	"slices"
)

// spelled returns the class at each position of a transcript with blanks around its tokens.
func spelled(tokens []int32) []int32 {
	classes := []int32{0}
	for _, token := range tokens {
		classes = append(classes, token, 0)
	}
	return classes
}

// trellis returns the score of the ways to be at each position after each frame, and of those that end well.
func trellis(u utterance, tokens []int32, add func(a, b float64) float64) (after [][]float64, total float64) {
	classes := spelled(tokens)
	before := impossibles(len(classes))
	before[0] = 0
	for _, frame := range u {
		now := slices.Clone(before)
		for i, class := range classes {
			if i >= 1 {
				now[i] = add(now[i], before[i-1])
			}
			if i >= 2 && class != classes[i-2] {
				now[i] = add(now[i], before[i-2])
			}
			now[i] += float64(frame[class])
		}
		after, before = append(after, now), now
	}
	total = impossible
	for _, score := range before[max(0, len(classes)-2):] {
		total = add(total, score)
	}
	return after, total
}

func reversed[S ~[]E, E any](s S) S {
	s = slices.Clone(s)
	slices.Reverse(s)
	return s
}

// A ctcOracle returns an item's loss, and fills in its gradient, which starts as zeros.
type ctcOracle func(u utterance, tokens []int32, gradient []float64) float64

// byTrellis gets its backward pass from the forward pass of the mirrored problem.
func byTrellis(u utterance, tokens []int32, gradient []float64) float64 {
	forward, total := trellis(u, tokens, logAdd)
	backward, _ := trellis(reversed(u), reversed(tokens), logAdd)
	classes := spelled(tokens)
	for frame, scores := range u {
		for i, class := range classes {
			if both := forward[frame][i] + backward[len(u)-1-frame][len(classes)-1-i]; both != impossible {
				gradient[frame*len(scores)+int(class)] -= math.Exp(both - float64(scores[class]) - total)
			}
		}
	}
	return -total
}

// byEnumeration follows the definition: it tries every class at every frame.
func byEnumeration(u utterance, tokens []int32, gradient []float64) float64 {
	sum := 0.0
	var try func(chosen []int32, score float64)
	try = func(chosen []int32, score float64) {
		if frame := len(chosen); frame < len(u) {
			for class, s := range u[frame] {
				try(append(chosen, int32(class)), score+float64(s))
			}
			return
		}
		heard := slices.DeleteFunc(slices.Compact(slices.Clone(chosen)), func(class int32) bool { return class == 0 })
		if slices.Equal(heard, tokens) {
			sum += math.Exp(score)
			for frame, class := range chosen {
				gradient[frame*len(u[frame])+int(class)] -= math.Exp(score)
			}
		}
	}
	try(nil, 0)
	if sum > 0 {
		for i := range gradient {
			gradient[i] /= sum
		}
	}
	return -math.Log(sum)
}
