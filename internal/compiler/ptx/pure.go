package ptx

import (
	"fmt"
	"math/bits"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// Naming the rounding mode also forbids the driver to fuse a multiply and an add.
var floatOps = map[ir.Op]string{
	ir.Add: "add.rn", ir.Sub: "sub.rn", ir.Mul: "mul.rn", ir.Div: "div.rn", ir.FMA: "fma.rn", ir.Sqrt: "sqrt.rn",
	ir.Neg: "neg", ir.Abs: "abs",
}

var roundings = map[ir.Op]string{ir.Floor: "cvt.rmi", ir.Ceil: "cvt.rpi", ir.Trunc: "cvt.rzi", ir.RoundToEven: "cvt.rni"}

var integerOps = map[ir.Op]string{
	ir.Add: "add", ir.PtrAdd: "add", ir.Sub: "sub", ir.Mul: "mul.lo", ir.MulHigh: "mul.hi", ir.Div: "div", ir.Rem: "rem",
	ir.Min: "min", ir.Max: "max", ir.Shr: "shr",
}

var bitOps = map[ir.Op]string{
	ir.And: "and", ir.Or: "or", ir.Xor: "xor", ir.Not: "not", ir.Shl: "shl", ir.Reverse: "brev", ir.Bitcast: "mov",
}

var positions = map[ir.Op]string{ir.ThreadIndex: "%tid", ir.BlockIndex: "%ctaid", ir.GridSize: "%nctaid"}

func (e *emitter) pure(in *ir.Instr) {
	op, t := in.Op, in.Results[0].Type
	args, result := e.regs(in.Args), e.reg(in.Results[0])
	operands := append([]string{result}, args...)
	switch {
	case positions[op] != "":
		e.emit("mov.u32", result, fmt.Sprintf("%s.%c", positions[op], 'x'+in.Imm))
	case op.IsComparison():
		e.compare(op, in.Args[0].Type, result, args[0], args[1])
	case op == ir.Select:
		e.emit("selp"+untyped(t), result, args[1], args[2], args[0]) // the Builder never selects a Bool
	case op == ir.Convert:
		e.convert(t, in.Args[0].Type, result, args[0])
	case op == ir.ToHalf:
		e.emit("cvt.rn.f16.f32", "%h", args[0])
		e.emit("cvt.u32.u16", result, "%h")
	case op == ir.FromHalf:
		e.emit("cvt.u16.u32", "%h", args[0])
		e.emit("cvt.f32.f16", result, "%h")
	case op == ir.OnesCount, op == ir.LeadingZeros:
		count := e.temp(ir.U32)
		e.emit(map[ir.Op]string{ir.OnesCount: "popc", ir.LeadingZeros: "clz"}[op]+untyped(t), count, args[0])
		e.convert(t, ir.U32, result, count)
	case op == ir.Mul && t.IsInteger() && t.Size() == 8 && in.Args[1].IsConst && bits.OnesCount64(in.Args[1].Bits) == 1:
		// The driver makes a shift part of an address, but not a 64-bit product.
		e.emit("shl.b64", result, args[0], fmt.Sprint(bits.TrailingZeros64(in.Args[1].Bits)))
	case bitOps[op] != "":
		e.emit(bitOps[op]+untyped(t), operands...)
		e.wrap(t, result)
	case t.IsFloat():
		e.float(op, t, operands)
	case op == ir.Neg:
		e.emit("sub"+typed(t), result, "0", args[0])
		e.wrap(t, result)
	default:
		e.emit(integerOps[op]+typed(t), operands...)
		e.wrap(t, result)
	}
}

// wrap cuts a result that was computed in 32 bits down to a narrower type.
func (e *emitter) wrap(t ir.Type, register string) {
	if t.IsInteger() && t.Size() < 4 {
		e.emit("cvt"+typed(t)+exact(t), register, register)
	}
}

func (e *emitter) float(op ir.Op, t ir.Type, operands []string) {
	switch {
	case floatOps[op] != "":
		e.emit(floatOps[op]+exact(t), operands...)
	case roundings[op] != "":
		e.emit(roundings[op]+exact(t)+exact(t), operands...)
	case t == ir.F32 && e.sm >= 80:
		e.emit(op.String()+".NaN.f32", operands...)
	default:
		// Plain min and max ignore a NaN, where Go's return it.
		unordered := e.temp(ir.Bool)
		e.emit(op.String()+exact(t), operands...)
		e.emit("setp.nan"+exact(t), unordered, operands[1], operands[2])
		e.emit("@"+unordered+" add.rn"+exact(t), operands...)
	}
}

func (e *emitter) compare(op ir.Op, t ir.Type, result, x, y string) {
	comparison := "setp." + op.String()
	switch {
	case t == ir.Bool:
		x, y = e.zeroOrOne(x), e.zeroOrOne(y)
	case t.IsFloat() && op == ir.Ne:
		comparison += "u" // true for NaN
	}
	e.emit(comparison+typed(t), result, x, y)
}

func (e *emitter) zeroOrOne(predicate string) string {
	number := e.temp(ir.U32)
	e.emit("selp.u32", number, "1", "0", predicate)
	return number
}

func (e *emitter) convert(to, from ir.Type, result, x string) {
	switch {
	case to == ir.F64 && from == ir.F32:
		e.emit("cvt.f64.f32", result, x)
	case to.IsFloat():
		e.emit("cvt.rn"+exact(to)+typed(from), result, x)
	case from.IsFloat():
		// The instruction saturates, but gives 0 for NaN only at some widths.
		isNaN := e.temp(ir.Bool)
		e.emit("cvt.rzi"+exact(to)+exact(from), result, x)
		e.emit("setp.nan"+exact(from), isNaN, x, x)
		e.emit("@"+isNaN+" mov"+untyped(to), result, "0")
	default:
		e.emit("cvt"+typed(to)+typed(from), result, x)
		e.wrap(to, result)
	}
}
