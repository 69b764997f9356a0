package softfloat

import "github.com/anywarp/anywarp/internal/compiler/ir"

// A softener builds what stands for the instructions of one function.
type softener struct {
	*ir.Builder
	lacks    Lacks
	routines library
	copies   map[*ir.Func]*ir.Func // of the kernel's own out-of-line functions
}

// replace leaves alone whatever only moves a float64: changing its type is enough.
func (s softener) replace(in *ir.Instr, args []*ir.Value) ([]*ir.Value, bool) {
	var v *ir.Value
	switch {
	case in.Op == ir.Call:
		return s.Call(s.copies[in.Callee], args...), true
	case s.lacks.isInexact(in):
		v = s.throughFloat64(in.Op, args)
	case !s.lacks.Float64, len(in.Args) == 0, len(in.Results) == 0:
		return nil, false
	case in.Op == ir.AtomicAdd && in.Results[0].Type == ir.F64:
		v = s.atomicAdd(in.Space, args[0], args[1])
	case !in.Op.IsPure(), in.Op == ir.Select, in.Args[0].Type != ir.F64 && in.Results[0].Type != ir.F64:
		return nil, false
	case in.Op == ir.Convert && in.Results[0].Type == ir.F64:
		v = s.convertFrom(args[0])
	case in.Op == ir.Convert:
		v = s.convertTo(in.Results[0].Type, args[0])
	default:
		v = s.compute(in.Op, args...)
	}
	return []*ir.Value{v}, true
}

func (s softener) call(name string, args ...*ir.Value) *ir.Value {
	return s.Call(s.routines[name], args...)[0]
}

// compute applies a pure operation to the bits of float64s.
func (s softener) compute(op ir.Op, args ...*ir.Value) *ir.Value {
	const sign = 1 << 63
	switch op {
	case ir.Bitcast:
		return args[0]
	case ir.Neg:
		return s.Op(ir.Xor, args[0], ir.Const(ir.U64, sign))
	case ir.Abs:
		return s.Op(ir.And, args[0], ir.Const(ir.U64, sign-1))
	case ir.Sub:
		return s.compute(ir.Add, args[0], s.compute(ir.Neg, args[1]))
	case ir.Ne:
		return s.Op(ir.Not, s.compute(ir.Eq, args...))
	}
	return s.call(routineFor[op], args...)
}

// convertFrom returns the bits of a number as a float64.
func (s softener) convertFrom(x *ir.Value) *ir.Value {
	switch {
	case x.Type == ir.F32:
		return s.call("FromFloat32", s.Bitcast(ir.U32, x))
	case x.Type.IsSigned():
		return s.call("FromInt", s.Convert(ir.I64, x))
	}
	return s.call("FromUint", s.Convert(ir.U64, x))
}

// convertTo is the reverse of convertFrom.
func (s softener) convertTo(t ir.Type, x *ir.Value) *ir.Value {
	if t == ir.F32 {
		return s.Bitcast(t, s.call("ToFloat32", x))
	}
	lowest, highest := t.Limits()
	var n *ir.Value
	if t.IsSigned() {
		n = s.Op(ir.Max, s.call("ToInt", x), ir.Int(int(lowest)))
	} else {
		n = s.call("ToUint", x)
	}
	return s.Convert(t, s.Op(ir.Min, n, ir.Const(n.Type, highest)))
}

func (s softener) atomicAdd(space ir.Space, pointer, addend *ir.Value) *ir.Value {
	atomic := func(op ir.Op, args ...*ir.Value) []*ir.Value {
		return s.Append(&ir.Instr{Op: op, Args: args, Space: space}, ir.U64)
	}
	return s.Loop(atomic(ir.AtomicLoad, pointer), []ir.Type{ir.U64}, func(self *ir.Instr, carried []*ir.Value) {
		old := carried[0]
		found := atomic(ir.AtomicCompareSwap, pointer, old, s.compute(ir.Add, old, addend))[0]
		s.If(s.Op(ir.Eq, found, old), nil, func(*ir.Instr) { s.Break(self, old) }, nil)
		s.Continue(self, found)
	})[0]
}

// throughFloat64 divides float32s, or takes a root. Rounding twice is harmless
// here, as float64 has over twice the digits.
func (s softener) throughFloat64(op ir.Op, args []*ir.Value) *ir.Value {
	wide := make([]*ir.Value, len(args))
	if s.lacks.Float64 {
		for i, x := range args {
			wide[i] = s.convertFrom(x)
		}
		return s.convertTo(ir.F32, s.compute(op, wide...))
	}
	// Compilers know that too, ours included, and would go back to float32. An
	// exact scaling keeps them from it.
	for i, x := range args {
		wide[i] = s.Op(ir.Mul, s.Convert(ir.F64, x), ir.Float(ir.F64, 4))
	}
	result := s.Op(op, wide...)
	if op == ir.Sqrt {
		result = s.Op(ir.Mul, result, ir.Float(ir.F64, 0.5))
	}
	return s.Convert(ir.F32, result)
}
