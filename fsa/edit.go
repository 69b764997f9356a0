package fsa

import (
	"math"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/kernels/wfsa"
	"github.com/anywarp/anywarp/internal/try"
)

// ArcSort puts each state's arcs in order of label, with [Final] last, and then of target.
// No algorithm here needs that, but other tools do.
func (b *Batch) ArcSort() (*Batch, error) {
	return b.derive(func(w *task) draft {
		labels := array.Cast[uint64](array.Cast[uint32](b.labels))
		_, order := sortRows(w, b.shape, labels.MulScalar(1<<32).Add(array.Cast[uint64](b.targets)))
		return w.draftOf(b).pick(order)
	})
}

// TopSort renumbers the states so that no arc leads to a lower one. It allows
// self-loops. Any other cycle is an error, and so is any other arc into the start.
func (b *Batch) TopSort() (*Batch, error) {
	return b.derive(func(w *task) draft {
		waves := w.kahn(b, true).waves
		if state, found := firstTrue(array.And(w.isStart(b), waves.GreaterScalar(0))); found {
			try.Fail("an arc enters the start state of automaton %d, which therefore cannot come first; Connect removes such arcs",
				at(b.shape.RowIDs(1), state))
		}
		states := try.Temporary(w, try.Get(b.shape.Axes(0, 1)))
		_, order := sortRows(w, states, array.Where(w.isFinal(b), array.Scalar[int32](math.MaxInt32), waves))
		numbers := try.Scratch[int32](w, b.states())
		try.Must(array.Put(numbers, order, w.counting(b.states()), 0))
		return w.inOrder(w.draftOf(b).renumber(numbers))
	})
}

// Connect keeps only the states that lie on some path from the start to the
// final state, in their order. An automaton that has no such path becomes empty.
func (b *Batch) Connect() (*Batch, error) {
	return b.derive(func(w *task) draft {
		reached := func(from array.Expr[bool], arcs adjacency) array.Expr[bool] {
			return w.flood(b, arcs, array.Cast[uint32](array.Not(from))).waves.NotEqualScalar(wfsa.None)
		}
		useful := try.Stored(w, array.And(reached(w.isStart(b), w.leaving(b)), reached(w.isFinal(b), w.entering(b))))
		d := w.draftOf(b)
		d.owners = array.Take(d.owners, w.where(useful), 0)
		arcs := w.where(array.And(array.Take(useful, d.sources, 0), array.Take(useful, d.targets, 0)))
		return d.pick(arcs).renumber(try.Stored(w, array.CumSum(array.Cast[int32](useful), 0, array.Exclusive)))
	})
}

// Invert swaps each arc's label and aux label. Of acceptors, it makes a copy.
func (b *Batch) Invert() (*Batch, error) {
	return b.derive(func(w *task) draft {
		d := w.draftOf(b)
		d.labels, d.aux = d.aux, d.labels
		return d
	})
}

// Union returns a batch of one automaton, which has the paths of them all. Epsilon arcs
// lead from a new start to theirs, and their final states become one.
func (b *Batch) Union() (*Batch, error) {
	return b.derive(func(w *task) draft {
		d, starts := w.draftOf(b), w.where(w.isStart(b))
		d.count = 1
		if starts.Size() == 0 {
			return d
		}
		final := int32(try.Countable(b.states()-starts.Size()+2) - 1)
		isFinal := try.Stored(w, w.isFinal(b))
		numbers := try.Stored(w, array.Where(isFinal, array.Scalar(final), array.CumSum(array.Cast[int32](array.Not(isFinal)), 0)))
		d.owners = w.repeated(0, int(final)+1)
		return w.withEpsilons(d.renumber(numbers), w.repeated(0, starts.Size()), array.Take(numbers, starts, 0))
	})
}

// AddEpsilonLoops gives every state but the final one an epsilon self-loop that scores 0, as its
// first arc. With [EpsilonAsLabel], those let the other side of a product take its epsilons.
func (b *Batch) AddEpsilonLoops() (*Batch, error) {
	return b.derive(func(w *task) draft {
		states := w.where(array.Not(w.isFinal(b)))
		return w.inOrder(w.withEpsilons(w.draftOf(b), states, states))
	})
}

func (w *task) isStart(b *Batch) array.Expr[bool] {
	return w.counting(b.states()).Equal(array.Take(b.shape.RowSplits(1), b.shape.RowIDs(1), 0))
}

func (w *task) isFinal(b *Batch) array.Expr[bool] {
	return w.counting(b.states()).AddScalar(1).Equal(array.Take(b.shape.RowSplits(1), b.shape.RowIDs(1).AddScalar(1), 0))
}
