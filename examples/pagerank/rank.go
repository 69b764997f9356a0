package main

import (
	"cmp"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/ragged"
)

// Ranks are in fixed point. Unlike floats, integers add up to the same bits in
// any order, so every device agrees, and nodes that are alike tie exactly.
const (
	one        = 1e18
	tolerance  = 1e-13 * one // of the total change in a step
	resolution = 1e-12 * one // to which ranks are rounded, to be compared
	maxSteps   = 200         // 0.85^200 is below the tolerance, whatever the graph
)

// damped is 0.85 x.
func damped(x array.Expr[int64]) array.Expr[int64] { return x.DivScalar(20).MulScalar(17) }

// pagerank returns the rank of each node, by power iteration.
func pagerank(g graph) (*array.Array[int64], error) {
	q, n := g.ids.Queue(), g.ids.Size()
	ranks, _ := array.Full(q, one/int64(n), n)
	next, _ := array.Zeros[int64](q, n)

	// These are formulas, which read the arrays anew each time they are evaluated.
	shares := ranks.Div(g.outDegree)
	inflow := ragged.New(g.inbound, array.Take(shares, g.sources, 0)).Sum()
	dangling := array.Where(g.outDegree.EqualScalar(0), ranks, array.Scalar[int64](0)).Sum()
	step := damped(inflow.Add(dangling.DivScalar(int64(n)))).AddScalar(0.15 * one / int64(n))
	change := array.Abs(next.Sub(ranks)).Sum()

	for range maxSteps {
		if err := step.Into(next); err != nil {
			return nil, err
		}
		if moved, err := change.Item(); err != nil || moved < tolerance {
			return next, err
		}
		if err := next.Into(ranks); err != nil {
			return nil, err
		}
	}
	return next, nil
}

type scored struct {
	id    uint64
	score float64
}

// top returns the k nodes of highest rank, or all if there are fewer.
func top(q *device.Queue, edges edgeList, k int) ([]scored, error) {
	g, err := build(q, edges)
	if err != nil {
		return nil, err
	}
	ranks, err := pagerank(g)
	if err != nil {
		return nil, err
	}

	rounded := ranks.AddScalar(resolution / 2).DivScalar(resolution)
	highest, nodes, _ := array.TopK(rounded, min(k, g.ids.Size()), 0) // they carry the error
	ids, idsErr := array.Take(g.ids, nodes, 0).ToSlice()
	scores, scoresErr := highest.ToSlice()
	if err := cmp.Or(scoresErr, idsErr); err != nil {
		return nil, err
	}
	best := make([]scored, len(ids))
	for i, id := range ids {
		best[i] = scored{id, float64(scores[i]) / (one / resolution)}
	}
	return best, nil
}
