package fsa

import (
	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/kernels/wfsa"
	"github.com/anywarp/anywarp/internal/try"
	"github.com/anywarp/anywarp/ragged"
)

// A draft is a batch as formulas. Every algorithm edits or writes one, and nothing is computed until it is built.
type draft struct {
	count  int
	owners array.Operand[int32] // the automaton of each state, in order

	// Those of each arc. To be built, the sources must be in order.
	sources, targets, labels, aux array.Operand[int32]
	scores                        array.Operand[float32]
	maps                          []array.Operand[int32]
	transducer                    bool
}

// draftOf returns a batch as it is, with the arc map of a copy.
func (w *task) draftOf(b *Batch) draft {
	return draft{
		count: b.Len(), owners: b.shape.RowIDs(1), transducer: b.IsTransducer(),
		sources: b.shape.RowIDs(2), targets: b.targets, labels: b.labels, aux: b.aux, scores: b.scores,
		maps: []array.Operand[int32]{w.counting(b.arcs())},
	}
}

// pick keeps the given arcs, in that order.
func (d draft) pick(arcs ints) draft {
	take := func(x array.Operand[int32]) array.Operand[int32] { return array.Take(x, arcs, 0) }
	d.sources, d.targets, d.labels, d.aux = take(d.sources), take(d.targets), take(d.labels), take(d.aux)
	d.scores, d.maps = array.Take(d.scores, arcs, 0), []array.Operand[int32]{take(d.maps[0])}
	return d
}

// renumber gives the states of the arcs the numbers in a table.
func (d draft) renumber(table ints) draft {
	d.sources, d.targets = array.Take(table, d.sources, 0), array.Take(table, d.targets, 0)
	return d
}

// withEpsilons puts new arcs that score 0 before the others.
func (w *task) withEpsilons(d draft, sources, targets array.Operand[int32]) draft {
	before := func(v int32, x array.Operand[int32]) array.Operand[int32] {
		return array.Concat(0, w.repeated(v, sizeOf(sources)), x)
	}
	d.sources, d.targets = array.Concat(0, sources, d.sources), array.Concat(0, targets, d.targets)
	d.labels, d.aux, d.maps = before(Epsilon, d.labels), before(Epsilon, d.aux), []array.Operand[int32]{before(wfsa.None, d.maps[0])}
	d.scores = array.PadConstant(d.scores, 0, sizeOf(sources), 0)
	return d
}

// inOrder sorts the arcs by source, stably.
func (w *task) inOrder(d draft) draft {
	_, order := w.sortAll(d.sources)
	return d.pick(order)
}

// sortAll is sortRows of one row.
func (w *task) sortAll(keys array.Operand[int32]) (sorted, order ints) {
	return sortRows(w, try.Temporary(w, try.Get(ragged.RegularShape(w.Queue, 1, sizeOf(keys)))), keys)
}

// makeBatch builds the draft that body returns.
func makeBatch(q *device.Queue, body func(*task) draft) (*Batch, error) {
	b := new(Batch)
	err := try.Perform(q, func(w *task) {
		d := body(w)
		compute := func(x array.Operand[int32]) ints { return try.Get(array.Cast[int32](x).On(q).Eval()) }
		states := try.Temporary(w, try.Get(ragged.ShapeFromRowIDs(d.owners, d.count)))
		b.shape = try.Get(states.Compose(try.Temporary(w, try.Get(ragged.ShapeFromRowIDs(d.sources, sizeOf(d.owners))))))
		b.targets = compute(d.targets)
		b.labels = compute(d.labels)
		if b.aux = b.labels; d.transducer {
			b.aux = compute(d.aux)
		}
		b.scores = try.Get(array.Cast[float32](d.scores).On(q).Eval())
		for _, m := range d.maps {
			b.maps = append(b.maps, compute(m))
		}
	})
	if err != nil {
		b.Free()
		b = &Batch{err: err}
	}
	return b, err
}

// derive is makeBatch from another batch, whose error comes first.
func (b *Batch) derive(body func(*task) draft) (*Batch, error) {
	return makeBatch(b.Queue(), func(w *task) draft {
		try.Must(b.Err())
		return body(w)
	})
}
