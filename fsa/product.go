package fsa

import (
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/kernels/wfsa"
	"github.com/anywarp/anywarp/internal/try"
	"github.com/anywarp/anywarp/ragged"
)

// A Matching changes how the labels of a product match.
type Matching int

// EpsilonAsLabel makes [Epsilon] a label like any other, as a CTC blank is.
const EpsilonAsLabel Matching = 1

// Intersect returns a path for each pair of paths with the same labels, whose score is the sum of
// theirs. It keeps the aux labels of the side that has any. All else is as for [Compose].
func Intersect(a, b *Batch, m ...Matching) (*Batch, error) {
	return a.derive(func(w *task) draft {
		try.Must(b.Err())
		if a.IsTransducer() && b.IsTransducer() {
			try.Fail("both batches are transducers, and a result has room for one aux label; did you mean Compose?")
		}
		p := w.multiply(a, a.labels, b, m)
		p.labels, p.aux = p.fromA(a.labels), p.fromB(b.aux)
		if a.IsTransducer() {
			p.aux = p.fromA(a.aux)
		}
		return p.draft
	})
}

// Compose returns a path for each pair of paths where a's aux labels are b's labels. It has a's
// labels, b's aux labels, and the sum of their scores. Epsilons move alone, with OpenFst's
// sequence filter, so that no pair counts twice.
//
// The batches have one length, or either has a single automaton that goes with each of the other's.
// They may have cycles, and arcs in any order. A result has its final state and all that its start can
// reach, some of which may be dead ends for [Batch.Connect]. If both sides are top-sorted, so is it.
func Compose(a, b *Batch, m ...Matching) (*Batch, error) {
	return a.derive(func(w *task) draft {
		try.Must(b.Err())
		p := w.multiply(a, a.aux, b, m)
		p.labels, p.aux = p.fromA(a.labels), p.fromB(b.aux)
		return p.draft
	})
}

// A product is a draft that lacks its labels.
type product struct {
	draft
	w    *task
	arcs *ragged.Shape
}

func (p product) fromA(x ints) array.Expr[int32] { return through(p, p.maps[0], x) }
func (p product) fromB(x ints) array.Expr[int32] { return through(p, p.maps[1], x) }

// through returns the values of one side's arcs, and 0 where that side stays still.
func through[T array.Ordered](p product, arcs array.Operand[int32], x array.Operand[T]) array.Expr[T] {
	var zero T
	return try.Temporary(p.w, try.Get(ragged.Take(x, ragged.New(p.arcs, arcs), zero))).Values()
}

// multiply finds the product's states one automaton to a block, and then sorts them, which gives
// them numbers that do not depend on who found which. With those known, every arc can be written at once.
func (w *task) multiply(a *Batch, labelsA ints, b *Batch, m []Matching) product {
	if slices.ContainsFunc(m, func(m Matching) bool { return m != EpsilonAsLabel }) {
		try.Fail("%v is not a way of matching; give EpsilonAsLabel or nothing", m)
	}
	sameDevice(a, b.Queue(), "the two batches")
	factorA, orderA := w.factor(a, labelsA)
	factorB, orderB := w.factor(b, b.labels)
	factors := slices.Clip(slices.Concat([]any{len(m) == 0}, factorA, factorB))

	found := w.findPairs(factors, endsOf(a, b))
	pairs := try.Stored(w, found.Values())
	pairSplits, pairIDs := w.layer(found.Shape())
	count := func(kernel any, n int, args ...any) *ragged.Shape {
		sizes := try.Scratch[int32](w, n)
		w.each(kernel, n, slices.Concat(factors, args, []any{sizes})...)
		return try.Temporary(w, try.Get(ragged.ShapeFromSizes(sizes)))
	}
	moveSplits, moveIDs := w.layer(count(wfsa.CountMoves, pairs.Size(), pairs))
	arcs := count(wfsa.CountArcs, moveIDs.Size(), pairs, moveSplits, moveIDs)
	arcSplits, arcIDs := w.layer(arcs)

	n := arcIDs.Size()
	targets, arcsA, arcsB := try.Scratch[int32](w, n), try.Scratch[int32](w, n), try.Scratch[int32](w, n)
	w.each(wfsa.WriteArcs, n, append(factors, pairs, pairSplits, pairIDs, moveSplits, moveIDs, arcSplits, arcIDs, targets, arcsA, arcsB)...)

	p := product{w: w, arcs: arcs, draft: draft{
		count: found.Shape().Len(), owners: pairIDs, transducer: a.IsTransducer() || b.IsTransducer(),
		sources: array.Take(moveIDs, arcIDs, 0), targets: targets,
	}}
	unsorted := func(order, sorted ints) ints {
		return try.Stored(w, try.Temporary(w, try.Get(ragged.Take(order, ragged.New(arcs, sorted), wfsa.None))).Values())
	}
	p.maps = []array.Operand[int32]{unsorted(orderA, arcsA), unsorted(orderB, arcsB)}
	sums := through(p, p.maps[0], a.scores).Add(through(p, p.maps[1], b.scores))
	p.scores = w.soundScores(sums, "arc %d of the result joins two scores whose sum is %v as a float32")
	return p
}

// factor returns one side as the kernels' arguments, and the order that it has put the arcs in.
func (w *task) factor(b *Batch, labels ints) (args []any, order ints) {
	sorted, order := sortRows(w, b.shape, array.Cast[uint32](labels))
	return []any{try.Stored(w, b.shape.RowSplits(2)), try.Stored(w, array.Take(b.targets, order, 0)), sorted}, order
}

// endsOf pairs the automata of two batches.
func endsOf(a, b *Batch) []wfsa.Ends {
	count := a.Len()
	if count == 1 {
		count = b.Len()
	} else if b.Len() != 1 && b.Len() != count {
		try.Fail("the batches have %d and %d automata; give as many on each side, or one on either", a.Len(), b.Len())
	}
	splitsA, splitsB := try.Get(a.shape.RowSplits(1).ToSlice()), try.Get(b.shape.RowSplits(1).ToSlice())
	ends := make([]wfsa.Ends, count)
	for item := range ends {
		i, j := item%a.Len(), item%b.Len()
		ends[item] = wfsa.Ends{StartA: splitsA[i], FinalA: splitsA[i+1] - 1, StartB: splitsB[j], FinalB: splitsB[j+1] - 1}
		if splitsA[i] == splitsA[i+1] || splitsB[j] == splitsB[j+1] {
			ends[item] = wfsa.Ends{StartA: wfsa.None, StartB: wfsa.None}
		}
	}
	return ends
}

// findPairs returns each product's states, in order. Their number cannot be known beforehand, so it starts
// again with more room for those that run out. All the earlier tries cost less than the last.
func (w *task) findPairs(factors []any, ends []wfsa.Ends) *ragged.Tensor[int64] {
	rooms := make([]int, len(ends))
	for i, e := range ends {
		rooms[i] = 64 + 4*int(min(e.FinalA-e.StartA, e.FinalB-e.StartB))
	}
	onDevice, counts := uploadAs[int32](w, ends), try.Scratch[int32](w, len(ends))
	for {
		regions := w.regions(rooms)
		table := zeros[uint32](w, try.Countable(2*regions.words.Size()), fields[uint32, wfsa.Slot]())
		w.inTeams(wfsa.FindPairs, len(ends), team, append(factors, onDevice, regions.starts, table, regions.words, counts)...)
		table.Free()
		found := try.Get(counts.ToSlice())
		if !slices.Contains(found, wfsa.None) {
			return w.sorted(regions, counts)
		}
		regions.words.Free()
		for i, n := range found {
			if n == wfsa.None {
				rooms[i] *= 4
			}
		}
	}
}
