package primitive

import (
	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/kernels/selection"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/rowwise"
)

// SuitsTopK reports whether TopK takes so many of rows of some length. If not, sorting them does better.
func SuitsTopK(k, length int) bool { return k <= selection.MaxK && length >= blockThreads }

// TopK stores the k keys that sort first along the last axis, in order, and their
// indexes as int64s. The outputs are contiguous, not empty, and overlap no input.
func TopK(q *engine.Queue, s Sequence, r Rows, k int, descending bool, keys, indexes Operand) error {
	onHost := func() error {
		work := newRowWork(s, r, s.mergedAxes())
		best, places := work.output(keys, nil), work.output(indexes, nil)
		return work.run(q, func(s rowwise.Sequence) error { return rowwise.TopK(s, k, descending, best.Data, places.Data) })
	}
	return perform(q, onHost, func(d *routine) { d.topK(s, r, k, Order{Descending: descending}, keys, indexes) }, s.Formula)
}

// topK does rounds until each row is one tile.
func (d *routine) topK(s Sequence, r Rows, k int, order Order, keys, indexes Operand) {
	t, last := s.Formula.Type(), len(s.Shape)-1
	m := matrix{{axes: axesOf(s.Shape, ^(layout.Axes(1) << last))}, {axes: []axis{{r.Length, last}}, width: 1}}
	if width := min(packBytes/t.Size(), heldForTopK(s, r.Length)); len(s.Inputs) > 0 && r.Length%width == 0 {
		m.pack(1, width, heaviest(s.Inputs))
	}
	var origins slice
	for length := r.Length; ; {
		held, width := heldForTopK(s, length), m[1].width
		tiles := arith.CeilDiv(length, blockThreads*held)
		kept := (tiles-1)*k + min(k, length-(tiles-1)*blockThreads*held)
		keysOut, indexesOut := keys.slice(), indexes.slice()
		if tiles > 1 {
			keysOut, indexesOut = d.alloc(r.Count*kept, t.Size()), d.alloc(r.Count*kept, 8)
		}
		l := newLaunch("selection", "TopK", append(order.settings(t), width, held/width)...).of(t.Word())
		l.pass(k, length, tiles, kept)
		l.passSlices(origins, keysOut, indexesOut)
		l.passFunc(s.loader(m))
		d.run(l, r.Count*tiles)
		if tiles == 1 {
			return
		}
		s = sequenceOf(Operand{Buffer: keysOut.buffer, Type: t, Layout: layout.Contiguous(layout.Shape{r.Count, kept})})
		m = matrix{{axes: []axis{{r.Count, 0}}}, {axes: []axis{{kept, 1}}, width: 1}}
		length, origins = kept, indexesOut
	}
}

// heldForTopK returns how many elements a thread holds. Two sizes of tile keep the kernels few.
func heldForTopK(s Sequence, length int) int {
	const few = 8
	held := max(min(foldBytes/s.Formula.Type().Size(), selection.MaxHeld, affordable(s.Formula)), 2)
	if length <= few*blockThreads {
		return min(held, few)
	}
	return held
}
