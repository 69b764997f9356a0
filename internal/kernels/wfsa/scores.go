package wfsa

import (
	"math"

	"github.com/anywarp/anywarp/simt"
)

// A Sweep says which scores to compute.
type Sweep struct {
	Backward bool
	Log      bool // add up paths, rather than take the best
}

// Score takes Flood's waves of whole automata, and scores each state from the
// neighbours that its arcs lead to: for forward scores, the arcs are turned round.
// One thread folds a state's arcs, so the result never varies.
func Score(t simt.Thread, s Sweep, stateSplits, queue, bounds, depths, arcSplits, neighbours []int32, weights []float32, scores []float64) {
	first, end, depth := stateSplits[t.Block()], stateSplits[t.Block()+1], depths[t.Block()]
	queue, bounds = queue[first:end], bounds[int(first)+t.Block():]
	origin := first
	if s.Backward {
		origin = end - 1
	}
	for step := range depth {
		wave := step
		if s.Backward {
			wave = depth - 1 - step
		}
		for i := int(bounds[wave]) + t.Index(); i < int(bounds[wave+1]); i += t.BlockSize() {
			state, score := queue[i], 0.0
			if from, to := arcSplits[state], arcSplits[state+1]; state != origin {
				score = combine(neighbours[from:to], weights[from:to], scores, s.Log)
			}
			scores[state] = score
		}
		t.Sync()
	}
}

func combine(neighbours []int32, weights []float32, scores []float64, log bool) float64 {
	_, best := bestArc(neighbours, weights, scores)
	if !log || len(neighbours) == 1 || math.IsInf(best, 0) {
		return best
	}
	var sum float64
	for i, neighbour := range neighbours {
		sum += math.Exp(scores[neighbour] + float64(weights[i]) - best)
	}
	return best + math.Log(sum)
}

// bestArc returns the first of a tie, or None if all score -Inf.
func bestArc(neighbours []int32, weights []float32, scores []float64) (arc int32, best float64) {
	arc, best = None, math.Inf(-1)
	for i, neighbour := range neighbours {
		if score := scores[neighbour] + float64(weights[i]); score > best {
			arc, best = int32(i), score
		}
	}
	return arc, best
}

// Unused fills what a path leaves of its room.
const Unused = -2

// FollowBest is given tropical backward scores. In the room of an automaton's states,
// it writes the arc that leaves each state of the best path, and None for the last.
func FollowBest(t simt.Thread, stateSplits, arcSplits, targets []int32, weights []float32, backward []float64, path []int32) {
	for item := range t.Each(len(stateSplits) - 1) {
		start, final := stateSplits[item], stateSplits[item+1]-1
		if start > final || math.IsInf(backward[start], -1) {
			continue
		}
		step := start
		for state := start; state != final; step++ {
			first, end := arcSplits[state], arcSplits[state+1]
			arc, _ := bestArc(targets[first:end], weights[first:end], backward)
			path[step], state = first+arc, targets[first+arc]
		}
		path[step] = None
	}
}
