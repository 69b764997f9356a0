package primitive

import (
	"slices"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/rowwise"
)

// Operands returns the sequences of the two operands of the formula's last step.
func (s Sequence) Operands() (first, second Sequence) {
	args := s.Formula[len(s.Formula)-1].Args
	return s.upTo(args[0]), s.upTo(args[1])
}

// upTo returns the sequence of one step, with only the steps and inputs that it needs.
func (s Sequence) upTo(last int) Sequence {
	part := Sequence{Formula: s.Formula.Only(last), Shape: s.Shape}
	for _, i := range part.Formula.Find(formula.Input) {
		number := &part.Formula[i].Args[0]
		*number, part.Inputs = len(part.Inputs), append(part.Inputs, s.Inputs[*number])
	}
	return part
}

// A lookup finds something along a table's first axes for each of some keys. They
// have one shape, but the keys do not vary along those axes, and the output lacks them.
// Only the output's size need fit an int.
type lookup struct {
	table, keys Sequence
	out         Operand
	matrix      // whose rows are those axes
}

func newLookup(table, keys Sequence, depth int, out Operand) *lookup {
	out.Layout = layout.Layout{Shape: table.Shape, Strides: append(make([]int, depth), out.Strides...), Offset: out.Offset}
	leading := layout.Axes(1)<<depth - 1
	rows := merge(axesOf(table.Shape, leading), table.Inputs)
	if len(rows) == 0 {
		rows = []axis{{size: 1}}
	}
	columns := merge(axesOf(table.Shape, ^leading), slices.Concat(table.Inputs, keys.Inputs, []Operand{out}))
	return &lookup{table, keys, out, matrix{{axes: rows}, {axes: columns, width: 1}}}
}

func (k *lookup) columns() matrix { return matrix{1: k.matrix[1]} }

func (k *lookup) results() slice {
	return slice{k.out.Buffer, k.out.Offset * k.out.Type.Size(), sizeOf(k.matrix[1].axes)}
}

func (k *lookup) onHost(q *engine.Queue, find func(table, keys rowwise.Sequence, out *rowwise.Output) error) error {
	columns := k.matrix[1].axes
	if len(columns) == 0 {
		columns = []axis{{size: 1}}
	}
	work := newRowWork(k.keys, Rows{}, columns)
	axes := slices.Concat(columns, k.matrix[0].axes)
	table := newRowWork(k.table, Rows{}, axes).sequence
	for i, o := range k.table.Inputs {
		work.bind(&table.Inputs[i], o, axes, false)
	}
	out := work.output(k.out, nil)
	return work.run(q, func(keys rowwise.Sequence) error { return find(table, keys, out) })
}

// Take sets each element of out to the table's at an int64 index through its first few
// axes, which are not empty. The shapes are those of a lookup. Negative indexes count
// from the end, and one out of range is a fault. out is contiguous, and overlaps no input.
func Take(q *engine.Queue, table, indexes Sequence, depth int, out Operand) error {
	k := newLookup(table, indexes, depth, out)
	rows := k.matrix[0].axes
	onHost := func() error {
		return k.onHost(q, func(table, indexes rowwise.Sequence, out *rowwise.Output) error {
			return rowwise.Take(table, indexes, len(rows), out.Data)
		})
	}
	return perform(q, onHost, func(d *routine) {
		const inFlight = 4
		copies, n := min(affordable(table.Formula), affordable(indexes.Formula), inFlight), k.results().length
		k.pack(1, min(packBytes/out.Type.Size(), copies), &k.out)
		width := k.matrix[1].width
		l := newLaunch("selection", "Take", width, copies/width).of(out.Type.Word())
		l.pass(n)
		l.passSlices(slice{length: sizeOf(rows)})
		l.passFunc(table.loader(k.matrix))
		l.passFunc(indexes.loader(k.columns()))
		l.passFunc(table.storer(k.columns(), k.out))
		d.guarded = true // the kernel's own check finds an index out of range
		d.run(l, arith.CeilDiv(n, blockThreads*copies))
	})
}

// SearchSorted sets each int64 of out to how many elements along the table's first
// axis sort before a value. If right, equal ones count too. The table's formula is
// just its input, and the rest is as for Take.
func SearchSorted(q *engine.Queue, table, values Sequence, right bool, out Operand) error {
	k := newLookup(table, values, 1, out)
	onHost := func() error {
		return k.onHost(q, func(table, values rowwise.Sequence, out *rowwise.Output) error {
			return rowwise.SearchSorted(table, values, right, out.Data)
		})
	}
	return perform(q, onHost, func(d *routine) {
		t, places := table.Formula.Type(), k.results()
		l := newLaunch("selection", "SearchSorted", Order{}.settings(t)...).of(t.Word())
		l.pass(places.length, table.Shape[0], arith.OneIf(right))
		l.passSlices(places)
		l.passFunc(table.loader(k.matrix))
		l.passFunc(values.loader(k.columns()))
		d.runOver(l, places.length)
	})
}
