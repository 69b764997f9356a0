package fsa

import (
	"cmp"
	"math"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/kernels/wfsa"
	"github.com/anywarp/anywarp/internal/try"
	"github.com/anywarp/anywarp/ragged"
)

// Pruning says which paths [IntersectDense] may drop. The zero value drops none.
type Pruning struct {
	// SearchBeam, unless 0, drops an arc that ends further than this below the best of its frame. 20 is usual.
	SearchBeam float32
	// OutputBeam, unless 0, keeps only the arcs on paths within this of the best. 8 is usual.
	OutputBeam float32
	// MinActive and MaxActive, unless 0, are soft limits on the states of a frame. Beyond
	// them the search beam widens or narrows from frame to frame, as k2's does.
	MinActive, MaxActive int
	// AllowPartial lets paths end in any state after the last frame, for an item where none reaches the final one.
	AllowPartial bool
	// MemoryLimit is the most bytes of device memory that the call may take, its result
	// included. Each item has an equal share. The default is half of the device.
	// Log-probabilities that are not a contiguous array are first copied, which does not count.
	MemoryLimit int64
}

// A Narrowing says that an item would have passed its share of the memory limit, and
// gives the narrowest beams that it was held to. One that was not narrowed is +Inf.
type Narrowing struct {
	Item                   int
	SearchBeam, OutputBeam float32
}

// IntersectDense returns a lattice for each item: the paths of its graph that emit one label in
// each of its frames, with the log-probability of that label added to each arc's score.
// [Epsilon] is the blank, and takes a frame like any label, so a graph must have lost its true epsilons, such as
// a language model's backoffs. There is one graph for all, or one for each, and the
// log-probabilities and lengths are as for [CTCLoss].
//
// A lattice is connected and top-sorted, or empty, and is the same on every run. Its ArcMap(0) gives the
// graph's arcs. Its ArcMap(1) gives item*frames + frame, or -1 for a final arc.
//
// It waits for the device a few times, however many frames there are.
func IntersectDense(graphs *Batch, logProbs array.Operand[float32], lengths []int, p Pruning) (lattices *Batch, narrowed []Narrowing, err error) {
	lattices, err = makeBatch(queueOf(logProbs), func(w *task) draft {
		try.Must(graphs.Err())
		p.check()
		e := w.emissionsOf(logProbs, lengths)
		sameDevice(graphs, w.Queue, "the graphs and the log-probabilities")
		if graphs.Len() != 1 && graphs.Len() != e.items {
			try.Fail("there are %d graphs for %d items; give one for all, or one for each", graphs.Len(), e.items)
		}
		if arc, found := firstTrue(array.Cast[int](graphs.labels).GreaterEqualScalar(e.classes)); found {
			try.Fail("arc %d of the graphs has label %d, and the log-probabilities have only %d classes", arc, at(graphs.labels, arc), e.classes)
		}

		s := w.newSearch(graphs, e, p)
		s.advance()
		links, outputBeams := s.trace(p)
		for i, u := range s.searches {
			n := Narrowing{i, orInf(u.Forced(), wfsa.NoBeam), orInf(outputBeams[i], beamOf(p.OutputBeam))}
			if min(n.SearchBeam, n.OutputBeam) <= wfsa.NoBeam {
				narrowed = append(narrowed, n)
			}
		}
		return s.lattices(links)
	})
	if err != nil {
		narrowed = nil
	}
	return lattices, narrowed, err
}

func orInf(beam, unchanged float32) float32 {
	if beam == unchanged {
		return float32(math.Inf(1))
	}
	return beam
}

func (p Pruning) check() {
	switch {
	case !(p.SearchBeam >= 0 && p.OutputBeam >= 0):
		try.Fail("the beams are %v and %v; each is positive, or 0 for none", p.SearchBeam, p.OutputBeam)
	case p.MinActive < 0 || p.MaxActive < 0 || p.MaxActive > 0 && p.MinActive > p.MaxActive:
		try.Fail("MinActive is %d and MaxActive %d; neither is negative, and the first is at most the second", p.MinActive, p.MaxActive)
	case beamOf(p.SearchBeam) == wfsa.NoBeam && p.MaxActive > 0:
		try.Fail("MaxActive works by narrowing the search beam, so it needs a finite SearchBeam")
	case p.MemoryLimit < 0:
		try.Fail("the memory limit is %d bytes", p.MemoryLimit)
	}
}

func beamOf(given float32) float32 { return min(cmp.Or(given, wfsa.NoBeam), wfsa.NoBeam) }

func (p Pruning) policy() wfsa.Policy {
	return wfsa.Policy{
		Beam:      beamOf(p.SearchBeam),
		MinActive: int32(min(p.MinActive, math.MaxInt32)),
		MaxActive: int32(min(cmp.Or(p.MaxActive, math.MaxInt32), math.MaxInt32)),
	}
}

// lattices numbers the states that each item's links join.
func (s *search) lattices(sorted *ragged.Tensor[int64]) draft {
	w, g, links := s.task, s.graphs, try.Stored(s, sorted.Values())
	splits, ids := w.layer(sorted.Shape())
	n := links.Size()
	places, rises := try.Scratch[int64](w, n), try.Scratch[int32](w, n)
	w.each(wfsa.FindSources, n, try.Stored(w, g.shape.RowSplits(2)), links, splits, ids, places, rises)
	sources, states := try.Stored(w, array.CumSum(rises, 0)), 0
	rises.Free()
	if n > 0 {
		states = int(at(sources, -1)) + 2
	}

	owners, targets, arcs, rows, scores := try.Scratch[int32](w, states), try.Scratch[int32](w, n), try.Scratch[int32](w, n), try.Scratch[int32](w, n), try.Scratch[float32](w, n)
	w.each(wfsa.WriteLattices, n, s.classes, g.targets, g.labels, g.scores, s.values, uploadAs[int](w, s.searches),
		links, places, splits, ids, sources, owners, targets, arcs, rows, scores)
	links.Free()
	places.Free()
	labelled := func(labels ints) array.Operand[int32] {
		if g.arcs() == 0 { // all that there can be are the final arcs of partial paths
			return w.repeated(Final, n)
		}
		return array.Where(arcs.EqualScalar(wfsa.None), array.Scalar[int32](Final), array.Take(labels, arcs, 0))
	}
	return draft{
		count: s.items, owners: owners, transducer: g.IsTransducer(),
		sources: sources, targets: targets, labels: labelled(g.labels), aux: labelled(g.aux), scores: scores,
		maps: []array.Operand[int32]{arcs, rows},
	}
}
