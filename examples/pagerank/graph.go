package main

import (
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/ragged"
)

// A graph numbers its nodes from 0, in the order of their ids.
type graph struct {
	ids       *array.Array[uint64]
	inbound   *ragged.Shape       // a row for each node, of the edges that end there
	sources   *array.Array[int64] // the node at which each of those starts
	outDegree *array.Array[int64]
}

// build makes the graph on the device. Its arrays are freed when the queue closes.
func build(q *device.Queue, edges edgeList) (g graph, err error) {
	// An array that could not be made carries the error to its first use.
	ends, _ := array.From(q, slices.Concat(edges.sources, edges.targets), 2, len(edges.sources))
	if g.ids, err = array.Unique(ends.Reshape(-1)); err != nil {
		return g, err
	}
	nodes, _ := array.SearchSorted(g.ids, ends).Eval()

	// With an edge as one number, Unique drops repeats and groups the rest by target.
	n := int64(g.ids.Size())
	distinct, _ := array.Unique(nodes.Slice("1").MulScalar(n).Add(nodes.Slice("0")))
	g.sources, _ = distinct.ModScalar(n).Eval()
	if g.inbound, err = groupBy(distinct.DivScalar(n), g.ids.Size()); err != nil {
		return g, err
	}

	outbound, err := groupBy(array.Sort(g.sources, 0), g.ids.Size())
	if err != nil {
		return g, err
	}
	g.outDegree, err = array.Cast[int64](outbound.Sizes(1)).Eval()
	return g, err
}

// groupBy returns a row for each of n nodes, given the node of each edge, in order.
func groupBy(nodes array.Operand[int64], n int) (*ragged.Shape, error) {
	return ragged.ShapeFromRowIDs(array.Cast[int32](nodes), n)
}
