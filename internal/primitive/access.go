package primitive

import (
	"math/bits"
	"reflect"

	"github.com/anywarp/anywarp/internal/compiler/fuse"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
)

// packBytes is the most that a device moves in one access.
const packBytes = 16

// A matrix is how a kernel sees the operands: some axes make up its rows and
// the others its columns. Along each, a pack stays within the last axis.
type matrix [2]struct {
	axes  []axis
	width int // of a pack
}

// pack gives one side packs of the given width, if they stay within its last
// axis and the operand can move them whole. Otherwise a pack is one element.
func (m *matrix) pack(side, width int, o *Operand) {
	axes := m[side].axes
	m[side].width = width
	// Kernels deal with a ragged end of the columns, when those are one axis.
	mayBeRagged := side == 1 && len(axes) == 1
	if m.packed(o) == 1 || !mayBeRagged && axes[len(axes)-1].size%width != 0 {
		m[side].width = 1
	}
}

// packed returns how many of an operand's elements one aligned access can move.
func (m *matrix) packed(o *Operand) int {
	for i := range m {
		side := &m[i]
		if side.width < 2 || len(side.axes) == 0 || o.Strides[side.axes[len(side.axes)-1].source] != 1 {
			continue
		}
		along, width := side.axes[len(side.axes)-1], min(side.width, packBytes/o.Type.Size())
		misalignment := o.Offset
		for j := range m {
			for _, a := range m[j].axes {
				if a != along {
					misalignment |= o.Strides[a.source]
				}
			}
		}
		if misalignment&(width-1) == 0 {
			return width
		}
	}
	return 1
}

// An access is a function that a kernel takes: a formula, and the operands that
// it reads or, if it is a store, the one that its result goes to.
//
// describe and build walk the same things in the same order. The first runs for
// every launch and gives the arguments, and the second only to compile.
type access struct {
	matrix
	formula  formula.Formula
	operands []Operand
	role     role
	// words makes it take and give elements as the unsigned integers of their size.
	words bool
	slots []slot
}

type role uint8

const (
	loading role = iota
	storing
	combining // its two parameters are the formula's inputs
	comparing // likewise, and its result stays a bool
)

// A slot is what the compiled code knows about one number in an access.
type slot struct {
	typ      ir.Type
	multiple uint8 // a power of two that divides it; 0 if it is the constant below
	constant uint8
}

func (a *access) describe(l *launch) {
	first := len(l.slots)
	for i := range a.matrix {
		side := &a.matrix[i]
		side.axes = merge(side.axes, a.operands)
		l.tag(len(side.axes))
		for j := len(side.axes) - 1; j > 0; j-- {
			multiple := 1
			if j == len(side.axes)-1 {
				multiple = max(side.width, 1)
			}
			magic, shift := reciprocal(uint64(side.axes[j].size))
			l.bind(ir.I64, multiple, nil, uint64(side.axes[j].size))
			l.bind(ir.U64, 1, nil, magic)
			l.bind(ir.U32, 1, nil, shift)
		}
	}
	for i := range a.operands {
		o := &a.operands[i]
		packed := a.packed(o)
		l.bind(ir.Ptr, packed*o.Type.Size(), o.Buffer, uint64(o.Offset*o.Type.Size()))
		for side := range a.matrix {
			for _, axis := range a.matrix[side].axes {
				if stride := o.Strides[axis.source]; stride == 0 || stride == 1 {
					l.slots = append(l.slots, slot{typ: ir.I64, constant: uint8(stride)})
				} else {
					l.bind(ir.I64, packed, nil, uint64(stride))
				}
			}
		}
	}
	l.tag(len(a.formula))
	for i := range a.formula {
		step := &a.formula[i]
		l.tag(int(step.Op) | int(step.Type)<<8 | step.Args[0]<<16 | step.Args[1]<<32 | step.Args[2]<<48)
		switch step.Op {
		case formula.Scalar:
			l.bind(fuse.Type(step.Type), 1, nil, step.Bits)
		case formula.Call:
			l.tag(int(reflect.ValueOf(step.Func.Value).Pointer()))
		}
	}
	a.slots = l.slots[first:]
	l.tag(len(a.slots))
	for _, s := range a.slots {
		l.key = append(l.key, s.multiple, s.constant)
	}
}

// reciprocal returns the numbers that divide by d with a multiplication: for any
// x below 2^63, x/d is the upper half of 2x*magic, shifted right.
func reciprocal(d uint64) (magic, shift uint64) {
	if d < 2 {
		return 1 << 63, 0
	}
	shift = uint64(bits.Len64(d - 1))
	magic, remainder := bits.Div64(1<<(shift-1), 0, d)
	return magic + min(remainder, 1), shift
}

func (a *access) build() (*ir.Func, error) {
	f := &ir.Func{Name: "load"}
	b := ir.NewBuilder(f)
	var bound queue
	for _, s := range a.slots {
		v := ir.Const(s.typ, uint64(s.constant))
		if s.multiple != 0 {
			v = b.Param(s.typ)
			v.Multiple = int(s.multiple)
		}
		bound = append(bound, v)
	}
	if a.role >= combining {
		return f, a.buildOperator(b, f, bound)
	}
	var coordinates []*ir.Value
	for _, side := range a.matrix {
		start, lane := b.Param(ir.I64), b.Param(ir.I64)
		coordinates = append(coordinates, unravel(b, start, lane, len(side.axes), &bound)...)
	}
	addresses := make([]*ir.Value, len(a.operands))
	for i, o := range a.operands {
		pointer, offset := bound.next(), ir.Int(0)
		for _, coordinate := range coordinates {
			offset = b.Op(ir.Add, offset, b.Op(ir.Mul, coordinate, bound.next()))
		}
		addresses[i] = b.Element(pointer, offset, o.Type.Size())
	}
	result, err := fuse.Lower(b, a.formula, func(step formula.Step) *ir.Value {
		switch {
		case step.Op == formula.Scalar:
			return bound.next()
		case a.role == storing:
			return a.param(b, step.Type)
		}
		return b.Load(fuse.Type(step.Type), addresses[step.Args[0]])
	})
	switch {
	case err != nil:
		return nil, err
	case a.role == storing:
		b.Store(addresses[0], result)
		b.Return()
	default:
		a.give(b, f, result)
	}
	return f, nil
}

func (a *access) buildOperator(b *ir.Builder, f *ir.Func, bound queue) error {
	inputs := []*ir.Value{a.param(b, a.formula[0].Type), a.param(b, a.formula[0].Type)}
	result, err := fuse.Lower(b, a.formula, func(step formula.Step) *ir.Value {
		if step.Op == formula.Scalar {
			return bound.next()
		}
		return inputs[step.Args[0]]
	})
	if err == nil {
		a.give(b, f, result)
	}
	return err
}

func (a *access) param(b *ir.Builder, t dtype.Type) *ir.Value {
	if a.words {
		return b.FromBits(fuse.Type(t), b.Param(fuse.Type(t.Word())))
	}
	return b.Param(fuse.Type(t))
}

func (a *access) give(b *ir.Builder, f *ir.Func, result *ir.Value) {
	if a.words && a.role != comparing {
		result = b.ToBits(result)
	}
	f.Results = []ir.Type{result.Type}
	b.Return(result)
}

// unravel turns a row or a column into a coordinate along each of its axes.
// The lane joins last, so that a whole pack shares the divisions.
func unravel(b *ir.Builder, index, lane *ir.Value, rank int, bound *queue) []*ir.Value {
	if rank == 0 {
		return nil
	}
	coordinates := make([]*ir.Value, rank)
	for axis := rank - 1; axis > 0; axis-- {
		size, magic, shift := bound.next(), bound.next(), bound.next()
		doubled := b.Convert(ir.U64, b.Op(ir.Mul, index, ir.Int(2)))
		outer := b.Convert(ir.I64, b.Op(ir.Shr, b.Op(ir.MulHigh, doubled, magic), shift))
		coordinates[axis], index = b.Op(ir.Sub, index, b.Op(ir.Mul, outer, size)), outer
	}
	coordinates[0] = index
	coordinates[rank-1] = b.Op(ir.Add, coordinates[rank-1], lane)
	return coordinates
}

type queue []*ir.Value

func (q *queue) next() *ir.Value {
	v := (*q)[0]
	*q = (*q)[1:]
	return v
}
