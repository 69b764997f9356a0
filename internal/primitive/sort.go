package primitive

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/kernels/rows"
	"github.com/anywarp/anywarp/internal/kernels/sorting"
)

// An Order is how keys sort. Without Less, the two zeros are equal, and NaNs
// are equal to each other and above every number.
type Order struct {
	Less       *formula.Func
	Descending bool // equal keys still keep their order
}

// Sort sorts each row of a sequence that is not empty, stably. It stores the
// keys, and the index that each had: in the sequence if the rows have Splits,
// and else in its row.
//
// The outputs are contiguous and overlap no input. Indexes are int32 or int64, or
// the zero Operand. So may the keys be, if the rows are even and the indexes int64.
func Sort(q *engine.Queue, s Sequence, r Rows, order Order, keys, indexes Operand) error {
	t := s.Formula.Type()
	byRadix := r.isSingle() && order.Less == nil && s.Shape.Size() > blockThreads*mergeLoad(t, indexes).Items
	if !byRadix && indexes.Buffer != nil && r.Length > math.MaxInt32 {
		return fmt.Errorf("a row of %d elements is too long: the indexes of rows above 2^31 can be found only one row at a time, and in the built-in order", r.Length)
	}
	less := order.formula(t)
	onHost := func() error { return sortOnHost(q, s, r, order, keys, indexes) }
	return perform(q, onHost, func(d *routine) {
		switch {
		case byRadix:
			d.radixSort(s, order, keys, indexes)
		case r.kind() == rows.Even && r.Length <= shortRow(t) && order.Less == nil && indexes.Buffer == nil:
			d.sortShortRows(s, r, order, keys)
		default:
			d.mergeSort(s, r, less, keys, indexes)
		}
	}, s.Formula, less)
}

// formula returns the formula that tells whether input 0 sorts before input 1.
func (o Order) formula(t dtype.Type) formula.Formula {
	var f formula.Formula
	add := func(op formula.Op, t dtype.Type, x, y int) int {
		f = append(f, formula.Step{Op: op, Type: t, Args: [3]int{x, y}})
		return len(f) - 1
	}
	x, y := add(formula.Input, t, 0, 0), add(formula.Input, t, 1, 0)
	if o.Descending {
		x, y = y, x
	}
	switch {
	case o.Less != nil:
		return append(f, formula.Step{Op: formula.Call, Type: dtype.Bool, Args: [3]int{x, y}, Func: o.Less})
	case t.IsHalf():
		x, y = add(formula.Cast, dtype.Float32, x, 0), add(formula.Cast, dtype.Float32, y, 0)
	case t == dtype.Bool:
		x, y = add(formula.Cast, dtype.Uint8, x, 0), add(formula.Cast, dtype.Uint8, y, 0)
	}
	if t.IsFloat() {
		add(formula.And, dtype.Bool, add(formula.Not, dtype.Bool, add(formula.LessEqual, dtype.Bool, y, x), 0), add(formula.Equal, dtype.Bool, x, x))
	} else {
		add(formula.Less, dtype.Bool, x, y)
	}
	return f
}

// shortRow returns the most keys that one thread sorts in its registers.
func shortRow(key dtype.Type) int { return min(sorting.MaxShort, 256/key.Size()) }

func (d *routine) sortShortRows(s Sequence, r Rows, order Order, keys Operand) {
	t := s.Formula.Type()
	// Networks come in powers of two, so that few lengths need a new kernel.
	network := max(1<<bits.Len(uint(r.Length-1)), 4)
	perBlock := min(32<<10/(network*t.Size()), blockThreads)
	l := newLaunch("sorting", "SortShortRows", append(order.settings(t), network, perBlock)...).of(t.Word())
	l.pass(r.Count, r.Length)
	l.passSlices(keys.slice())
	l.passFunc(s.loader(s.unpacked()))
	d.run(l, arith.CeilDiv(r.Count, perBlock))
}
