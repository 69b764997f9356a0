package ragged

import (
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/try"
	"github.com/anywarp/anywarp/internal/typed"
)

// UniqueRows drops each row that equals an earlier one in the same list. For each
// row that is left, it also returns its index among t's rows, and how often it occurred.
func UniqueRows(t *Tensor[int32]) (rows *Tensor[int32], indexes, counts *array.Array[int32], err error) {
	return unique(t, func() uint64 { return math.MaxUint64 })
}

// unique takes a mask for each attempt's hashes, so that a test can make them collide.
func unique(t *Tensor[int32], mask func() uint64) (rows *Tensor[int32], indexes, counts ints, err error) {
	rows, err = t.derive(func(w *task) ([]*layer, ints) {
		axis, values := t.shape.NumAxes()-2, try.Stored(w, t.values)
		parents := w.holder(t.shape, axis).rowIDs()
		var copies ints
		for copies == nil {
			copies = w.countCopies(t.rows(), values, parents, mask())
		}
		outer, picks := w.filter(t.shape.all()[:axis], copies.GreaterScalar(0))
		counts = try.Get(array.Take(copies, picks, 0).Eval())
		indexes = try.Get(picks.Eval())
		return New(t.shape, values).below(axis).pick(w, picks, outer...)
	})
	if err != nil {
		counts.Free()
		indexes.Free()
		indexes, counts = typed.FailedArray[int32](err), typed.FailedArray[int32](err)
	}
	return rows, indexes, counts, err
}

// countCopies gives the first of each set of equal rows their number, and the
// others 0. If two different rows share a hash, it returns nil. The hash is
// drawn afresh on each call, and the result does not depend on it.
func (w *task) countCopies(l *layer, values, parents ints, mask uint64) ints {
	zeros := func(n int) ints { return try.Temporary(w, try.Get(array.Zeros[int32](w.Queue, n))) }
	n, terms := l.rows(), try.Scratch[uint64](w, l.elements)
	try.Must(try.Launch(w.Queue, hashElements, l.elements, values, l.splits, l.rowIDs(), rand.Uint64(), mask, terms))
	hashes := try.Stored(w, New(borrowed(l), terms).Sum())
	terms.Free()

	table, leaders := zeros(1<<bits.Len(uint(n+n/2))), try.Scratch[int32](w, n)
	for range 2 {
		try.Must(try.Launch(w.Queue, electLeaders, n, hashes, l.splits, parents, table, leaders))
	}
	copies, collided := zeros(n), zeros(1)
	try.Must(try.Launch(w.Queue, followLeaders, max(n, l.elements), values, l.splits, l.rowIDs(), leaders, copies, collided))
	if at(collided, 0) != 0 {
		return nil
	}
	return copies
}
