package primitive

import (
	"encoding/binary"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/kernels/rows"
	"github.com/anywarp/anywarp/internal/kernels/selection"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/rowwise"
)

// A Destination returns a contiguous operand with room for so many elements.
type Destination func(count int) (Operand, error)

// Compact stores, in order, the values at which a sequence of bools is true. With
// nil values it stores their positions, as int64s. The sequences have one shape,
// which is not empty. It waits for the queue, to learn how many there are.
func Compact(q *engine.Queue, keep Sequence, values *Sequence, to Destination) error {
	formulas := []formula.Formula{keep.Formula}
	if values != nil {
		formulas = append(formulas, values.Formula)
	}
	onHost := func() error { return compactOnHost(q, keep, values, to) }
	return perform(q, onHost, func(d *routine) {
		n := keep.Shape.Size()
		tiles := arith.CeilDiv(n, selection.Tile)
		marks, ends := d.mark(keep, tiles)
		var out Operand
		if d.err == nil && !d.dry {
			if out, d.err = to.sizedBy(q, ends.buffer, 8*(tiles-1)); d.err != nil || out.Shape.Size() == 0 {
				return
			}
		}
		var l *launch
		if values == nil {
			l = newLaunch("selection", "Locate")
		} else {
			l = newLaunch("selection", "Compact", values.inRuns()[1].width).of(values.Formula.Type().Word())
		}
		l.pass(n)
		l.passSlices(marks, ends, out.slice())
		if values != nil {
			l.passFunc(values.loader(values.inRuns()))
		}
		d.run(l, tiles)
	}, formulas...)
}

// sizedBy waits for a count, which is an int64 in a buffer.
func (to Destination) sizedBy(q *engine.Queue, b *engine.Buffer, offset int) (Operand, error) {
	var count [8]byte
	if err := q.Read(count[:], b, offset); err != nil {
		return Operand{}, err
	}
	return to(int(binary.LittleEndian.Uint64(count[:])))
}

// inRuns is packed for the kernels that compact.
func (s Sequence) inRuns() matrix {
	m := s.packed()
	if m[1].width = min(m[1].width, selection.Run); affordable(s.Formula) < selection.Share {
		m[1].width = 0
	}
	return m
}

// mark returns a bit for each element, and how many are set up to the end of each tile.
func (d *routine) mark(keep Sequence, tiles int) (marks, ends slice) {
	marks, counts, ends := d.alloc(tiles*blockThreads, 2), d.alloc(tiles, 8), d.alloc(tiles, 8)
	m := keep.inRuns()
	l := newLaunch("selection", "Mark", m[1].width)
	l.pass(keep.Shape.Size())
	l.passSlices(marks, counts)
	l.passFunc(keep.loader(m))
	d.run(l, tiles)

	sum := Operator{Formula: formula.Formula{
		{Op: formula.Input, Type: dtype.Int64},
		{Op: formula.Input, Type: dtype.Int64, Args: [3]int{1}},
		{Op: formula.Add, Type: dtype.Int64, Args: [3]int{0, 1}},
	}}
	each := layout.Contiguous(layout.Shape{tiles})
	s := sequenceOf(Operand{Buffer: counts.buffer, Type: dtype.Int64, Layout: each})
	m = matrix{1: {axes: []axis{{size: tiles}}, width: 2}} // the same kernel, even for one tile
	d.fold("Scan", s, m, Rows{Count: 1, Length: tiles}, rows.Single, sum, []access{s.storer(m, Operand{Buffer: ends.buffer, Type: dtype.Int64, Layout: each})}, 0)
	return marks, ends
}

func compactOnHost(q *engine.Queue, keep Sequence, values *Sequence, to Destination) error {
	n := keep.Shape.Size()
	buffer, err := q.Alloc(rowwise.MarksBytes(n))
	if err != nil {
		return err
	}
	defer buffer.Free()
	scratch := Operand{Buffer: buffer, Type: dtype.Uint8}

	work := newRowWork(keep, Rows{}, keep.mergedAxes())
	marks := work.output(scratch, nil)
	if err := work.run(q, func(keep rowwise.Sequence) error { return rowwise.MarksAt(marks.Data, n).Set(keep) }); err != nil {
		return err
	}
	out, err := to.sizedBy(q, buffer, 0)
	if err != nil || out.Shape.Size() == 0 {
		return err
	}

	work = new(rowWork)
	if values != nil {
		work = newRowWork(*values, Rows{}, values.mergedAxes())
	}
	work.bind(&marks.Operand, scratch, nil, false)
	kept, locates := work.output(out, nil), values == nil
	return work.run(q, func(values rowwise.Sequence) error {
		if locates {
			rowwise.MarksAt(marks.Data, n).Locate(kept.Data)
			return nil
		}
		return rowwise.MarksAt(marks.Data, n).Compact(values, kept.Data)
	})
}
