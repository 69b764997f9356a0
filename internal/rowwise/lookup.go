package rowwise

import (
	"fmt"
	"path"
	"runtime"
	"unsafe"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/kernels/rows"
	"github.com/anywarp/anywarp/internal/kernels/sorting"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/strip"
)

// A line is some evenly spaced elements of an operand, at each of which a table's last axis starts.
type line struct {
	strip.Operand
	step, along int // in elements, from one to the next and along that axis
}

func elementOf[W rows.Word](l line, i, index int) W {
	offset := i*l.step + index*l.along
	if l.Counts {
		return W(l.First + offset)
	}
	return *(*W)(unsafe.Add(l.Data, offset*int(unsafe.Sizeof(W(0)))))
}

// eachLine cuts a range of a table's positions into lines of one operand. from and to count from first.
func (v *view) eachLine(operand, first, end int, visit func(l line, from, to int)) {
	o, size, last := v.operands[operand], v.sizes[operand], len(v.shape)-1
	for position := first; position < end; {
		next := min(position-position%v.shape[last]+v.shape[last], end)
		visit(line{o.Advanced(v.offset(o.Strides, position, 0), size), o.Strides[last], o.Strides[last+1]}, position-first, next-first)
		position = next
	}
}

// bySize returns one of the forms of a function for words of 1, 2, 4 and 8 bytes.
func bySize[F any](size int, one, two, four, eight F) F {
	return [...]F{1: one, 2: two, 4: four, 8: eight}[size]
}

// Take sets each element of out, which is contiguous, to the table's at the same
// position and at an int64 index through its last few axes, which the indexes lack.
// Negative ones count from the end, and one out of range is an *ir.Fault.
func Take(table, indexes Sequence, depth int, out unsafe.Pointer) error {
	var (
		t      team
		from   = source(table, table.Formula.Type(), true)
		given  = source(indexes, dtype.Int64, false)
		axes   = layout.Shape(table.Shape[len(table.Shape)-depth:])
		length = axes.Size()
	)
	from.shape = table.Shape[:len(table.Shape)-depth]
	t.eachTile(layout.Shape(indexes.Shape).Size(), func(w *worker, first, end int) {
		picks := sliceAt[int](unsafe.Pointer(&w.out), end-first)
		for i, index := range sliceAt[int](w.load(given, span(first, end)), end-first) {
			if picks[i] = index + index>>63&length; uint(picks[i]) >= uint(length) {
				w.fail(outOfRange("Take", index, length))
				return
			}
		}
		if err := from.pick(picks, axes, first, unsafe.Add(out, first*from.size)); err != nil {
			w.fail(err)
		}
	})
	return t.err()
}

// pick gathers the operands' elements before it applies the formula, so that
// only those that are wanted are computed.
func (v *view) pick(picks []int, axes []int, first int, out unsafe.Pointer) error {
	plain := len(v.formula) == 1 && len(v.operands) == 1
	gathered := make([]strip.Operand, len(v.operands))
	for i, size := range v.sizes {
		data := out
		if !plain {
			data = unsafe.Pointer(&make([]uint64, arith.CeilDiv(len(picks)*size, 8))[0])
		}
		move := bySize(size, gatherLine[uint8], gatherLine[uint16], gatherLine[uint32], gatherLine[uint64])
		steps := picks
		if len(axes) > 1 {
			steps = offsetsOf(picks, axes, v.operands[i].Strides[len(v.shape):])
		}
		v.eachLine(i, first, first+len(picks), func(l line, from, to int) {
			if len(axes) > 1 {
				l.along = 1
			}
			move(unsafe.Add(data, from*size), l, steps[from:to])
		})
		gathered[i] = strip.Operand{Data: data, Strides: []int{1}}
	}
	if plain {
		return nil
	}
	return strip.Map(v.formula, []int{len(picks)}, gathered, strip.Operand{Data: out, Strides: []int{1}})
}

// offsetsOf returns where the elements at some row-major positions lie.
func offsetsOf(positions, shape, strides []int) []int {
	offsets, v := make([]int, len(positions)), view{shape: shape}
	for i, position := range positions {
		offsets[i] = v.offset(strides, position, 0)
	}
	return offsets
}

func gatherLine[W rows.Word](out unsafe.Pointer, l line, picks []int) {
	results := sliceAt[W](out, len(picks))
	for i, index := range picks {
		results[i] = elementOf[W](l, i, index)
	}
}

// outOfRange returns the fault that a device reports.
func outOfRange(kernel string, index, length int) error {
	_, file, line, _ := runtime.Caller(1)
	return &ir.Fault{
		Kernel: kernel, Pos: ir.Pos{File: path.Base(file), Line: line},
		Message: fmt.Sprintf("index out of range [%d] with length %d", index, length),
	}
}

// SearchSorted sets each int64 of out to how many elements along the table's last
// axis sort before a value; if right, equal ones count too. The shapes are as for
// Take, and the table's formula is just its input.
func SearchSorted(table, values Sequence, right bool, out unsafe.Pointer) error {
	var (
		t      team
		typ    = table.Formula.Type()
		sorted = source(table, typ, true)
		sought = source(values, typ, false)
		s      = search{sorting.Order{Signed: typ.IsSigned() || typ.IsFloat(), Infinity: typ.Infinity()}, table.Shape[len(table.Shape)-1], right}
		find   = bySize(typ.Size(), searchLine[uint8], searchLine[uint16], searchLine[uint32], searchLine[uint64])
		places = sliceAt[int](out, layout.Shape(values.Shape).Size())
	)
	t.each(arith.CeilDiv(len(places), tileLen), func(w *worker, tile int) {
		first, end := tile*tileLen, min((tile+1)*tileLen, len(places))
		keys := w.load(sought, span(first, end))
		sorted.eachLine(0, first, end, func(l line, from, to int) {
			find(s, l, unsafe.Add(keys, from*sought.size), places[first+from:first+to])
		})
	})
	return t.err()
}

type search struct {
	order  sorting.Order
	length int
	right  bool
}

func searchLine[W rows.Word](s search, l line, keys unsafe.Pointer, places []int) {
	for i, key := range sliceAt[W](keys, len(places)) {
		sought := sorting.Rank(s.order, key)
		places[i] = rows.Search(s.length, func(index int) bool {
			rank := sorting.Rank(s.order, elementOf[W](l, i, index))
			return rank > sought || rank == sought && !s.right
		})
	}
}
