package main

import (
	"fmt"
	"math"

	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

var (
	bitwise    = map[ir.Op]string{ir.And: "AND", ir.Or: "OR", ir.Xor: "XOR"}
	arithmetic = map[ir.Op]string{ir.Add: "ADD", ir.Sub: "SUB", ir.Mul: "MUL", ir.Div: "DIV", ir.Min: "MIN", ir.Max: "MAX"}
	roundings  = map[ir.Op]operand.U8{ir.RoundToEven: 0, ir.Floor: 1, ir.Ceil: 2, ir.Trunc: 3}
)

// suffix returns the end of a mnemonic that works on lanes of type t.
func suffix(t ir.Type) string {
	switch t {
	case ir.F32:
		return "PS"
	case ir.F64:
		return "PD"
	}
	return sizeSuffix(t.Size())
}

func signed(size int) ir.Type {
	return map[int]ir.Type{1: ir.I8, 2: ir.I16, 4: ir.I32, 8: ir.I64}[size]
}

// apply emits op on operands of type t, with exactly the IR's meaning.
func (a *assembler) apply(op ir.Op, t ir.Type, v ...reg.Register) reg.Register {
	switch {
	case t == ir.Bool:
		return a.applyBool(op, v)
	case t.Size() != a.laneSize && bitwise[op] == "" && op != ir.Not:
		panic(fmt.Sprintf("no vector form of %v for %v in lanes of %d bytes", op, t, a.laneSize))
	case op.IsComparison():
		return a.compare(op, t, v[0], v[1])
	case op == ir.Select:
		return a.blend(v[0], v[1], v[2])
	case op == ir.Not:
		return a.apply(ir.Xor, t, v[0], a.constant(t, math.MaxUint64))
	case bitwise[op] != "":
		return a.compute("V"+bitwise[op]+"PS", v[1], v[0])
	case t.IsFloat():
		return a.applyFloat(op, t, v)
	}
	return a.applyInteger(op, t, v)
}

func (a *assembler) applyBool(op ir.Op, v []reg.Register) reg.Register {
	switch op {
	case ir.Ne:
		return a.logic(ir.Xor, v...)
	case ir.Eq:
		return a.logic(ir.Not, a.logic(ir.Xor, v...))
	case ir.Select:
		return a.logic(ir.Xor, v[2], a.logic(ir.And, v[0], a.logic(ir.Xor, v[1], v[2])))
	}
	return a.logic(op, v...)
}

func (a *assembler) applyFloat(op ir.Op, t ir.Type, v []reg.Register) reg.Register {
	switch op {
	case ir.Add, ir.Sub, ir.Mul, ir.Div:
		return a.plain(op, t, v[0], v[1])
	case ir.Min, ir.Max:
		// The instruction returns its second operand for a NaN or two zeros. Of
		// the results of both orders, the union of the bits is the NaN, or -0.
		one, other := a.plain(op, t, v[0], v[1]), a.plain(op, t, v[1], v[0])
		union := a.apply(ir.Or, t, one, other)
		if op == ir.Min {
			return union
		}
		// Their difference in bits is -0 for unlike zeros, and -0 - -0 is +0.
		return a.plain(ir.Sub, t, union, a.apply(ir.Xor, t, one, other))
	case ir.Neg:
		return a.apply(ir.Xor, t, v[0], a.constant(t, signBit(t)))
	case ir.Abs:
		return a.apply(ir.And, t, v[0], a.constant(t, ^signBit(t)))
	case ir.Sqrt:
		return a.compute("VSQRT"+suffix(t), v[0])
	case ir.Floor, ir.Ceil, ir.Trunc, ir.RoundToEven:
		return a.compute(map[isa]string{avx2: "VROUND", avx512: "VRNDSCALE"}[a.isa]+suffix(t), roundings[op], v[0])
	case ir.FMA:
		return a.accumulate(t, v[0], v[1], a.compute("VMOVAPS", v[2]))
	}
	panic(fmt.Sprintf("no vector form of %v for %v", op, t))
}

// plain emits the one instruction that is named for a float operation.
func (a *assembler) plain(op ir.Op, t ir.Type, x, y reg.Register) reg.Register {
	return a.compute("V"+arithmetic[op]+suffix(t), y, x)
}

// accumulate overwrites sum with x*y + sum.
func (a *assembler) accumulate(t ir.Type, x, y, sum reg.Register) reg.Register {
	a.Instruction(&avoir.Instruction{
		Opcode:   "VFMADD231" + suffix(t),
		Operands: []operand.Op{y, x, sum},
		Inputs:   []operand.Op{y, x, sum},
		Outputs:  []operand.Op{sum},
	})
	return sum
}

func (a *assembler) applyInteger(op ir.Op, t ir.Type, v []reg.Register) reg.Register {
	switch op {
	case ir.Add, ir.Sub:
		return a.compute("VP"+arithmetic[op]+suffix(t), v[1], v[0])
	case ir.Mul:
		return a.compute("VPMULL"+suffix(t), v[1], v[0])
	case ir.Neg:
		return a.apply(ir.Sub, t, a.constant(t, 0), v[0])
	case ir.Min, ir.Max:
		if t.Size() == 8 && a.isa == avx2 {
			less := a.compare(ir.Lt, t, v[0], v[1])
			if op == ir.Min {
				return a.blend(less, v[0], v[1])
			}
			return a.blend(less, v[1], v[0])
		}
		return a.compute("VP"+arithmetic[op]+map[bool]string{true: "S", false: "U"}[t.IsSigned()]+suffix(t), v[1], v[0])
	case ir.Shl:
		return a.compute("VPSLLV"+suffix(t), v[1], v[0])
	case ir.Shr:
		return a.compute("VPSR"+map[bool]string{true: "A", false: "L"}[t.IsSigned()]+"V"+suffix(t), v[1], v[0])
	}
	panic(fmt.Sprintf("no vector form of %v for %v", op, t))
}

// convert emits ir.Convert.
func (a *assembler) convert(from, to ir.Type, x reg.Register) reg.Register {
	source, bytes := low(x, a.lanes()*from.Size()), a.lanes()*to.Size()
	switch integers := from.IsInteger() && to.IsInteger(); {
	case integers && from.Size() == to.Size():
		return x
	case integers && from.Size() < to.Size():
		extend := map[bool]string{true: "VPMOVSX", false: "VPMOVZX"}[from.IsSigned()]
		return a.computeLow(bytes, extend+suffix(from)+suffix(to), source)
	case from.IsInteger() && from.Size() < 4:
		return a.convert(ir.I32, to, a.convert(from, ir.I32, x))
	case from == ir.I32 && to.IsFloat():
		return a.computeLow(bytes, "VCVTDQ2"+suffix(to), source)
	case from == ir.U32 && to == ir.F32:
		// Both halves convert exactly, so only their sum rounds.
		upper := a.convert(ir.I32, to, a.apply(ir.Shr, from, x, a.constant(from, 16)))
		lower := a.convert(ir.I32, to, a.apply(ir.And, from, x, a.constant(from, 1<<16-1)))
		return a.accumulate(to, upper, a.constant(to, ir.Float(to, 1<<16).Bits), lower)
	case from == ir.F32 && to == ir.I32:
		// The instruction gives the least integer for NaN and for all that overflows.
		n := a.blend(a.compare(ir.Eq, from, x, x), a.compute("VCVTTPS2DQ", x), a.constant(to, 0))
		tooLarge := a.compare(ir.Le, from, a.constant(from, ir.Float(from, 1<<31).Bits), x)
		return a.blend(tooLarge, a.constant(to, math.MaxInt32), n)
	case from == ir.F32 && to == ir.F64:
		return a.computeLow(bytes, "VCVTPS2PD", source)
	case from == ir.F64 && to == ir.F32:
		return a.computeLow(bytes, map[isa]string{avx2: "VCVTPD2PSY", avx512: "VCVTPD2PS"}[a.isa], source)
	}
	panic(fmt.Sprintf("no vector conversion from %v to %v", from, to))
}
