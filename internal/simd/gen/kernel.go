package main

import (
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// A kernel is an elementwise loop: a graph of pure instructions, from its
// parameters to its result.
type kernel struct {
	name   string
	slots  []string // the fields of a Set that it serves
	params []*ir.Value
	result *ir.Value
	bail   *ir.Value // if not nil, true for an element that Go must compute

	// An inexact kernel fuses multiply-adds where native Go may not.
	inexact bool
}

const kernelSignature = "(out unsafe.Pointer, x, y, z Source, n int) (done int)"

func (o *output) kernels(kernels []kernel) {
	for _, k := range kernels {
		name, block := o.kernel(k)
		for _, slot := range k.slots {
			if k.inexact {
				o.install("s.%s.replace(%s, %d, %d)", slot, name, block, len(k.params))
			} else {
				o.install("s.%s.prefer(%s, %d)", slot, name, block)
			}
		}
	}
}

// kernel adds a loop that works on as many vectors at once as there are
// registers for. That hides the latency of a long chain, and the cost of the
// loop around a short one. Package simd's SplatBytes allows for four.
func (o *output) kernel(k kernel) (name string, block int) {
	size, order, ways := k.laneSize(), k.schedule(), 4
	if size < 4 || len(order) > 8 {
		ways = 2
	}
	for ; ; ways /= 2 {
		name, err := o.function(k.name, kernelSignature, size, func(a *assembler) { a.loop(k, order, ways) })
		if err == nil || ways == 1 {
			o.err = errors.Join(o.err, err)
			return name, ways * o.bytes / size
		}
	}
}

func (k kernel) laneSize() int {
	size := k.result.Type.Size()
	for _, p := range k.params {
		size = max(size, p.Type.Size())
	}
	return size
}

// schedule orders the instructions depth first, so that few values are live at
// once. A Select's condition comes last, as masks have the fewest registers.
func (k kernel) schedule() []*ir.Instr {
	var order []*ir.Instr
	var visit func(v *ir.Value)
	visit = func(v *ir.Value) {
		if v == nil || v.Def == nil || slices.Contains(order, v.Def) {
			return
		}
		args := v.Def.Args
		if v.From(ir.Select) {
			args = []*ir.Value{args[1], args[2], args[0]}
		}
		for _, arg := range args {
			visit(arg)
		}
		order = append(order, v.Def)
	}
	visit(k.result)
	visit(k.bail)
	return order
}

// loop emits the whole of a kernel.
//
// There is no loop for a remainder: the last block ends at n, overlapping the
// one before it. To make that safe when out is also an operand, each block's
// results are stored only after the next block's operands are loaded.
func (a *assembler) loop(k kernel, order []*ir.Instr, ways int) {
	block := ways * a.lanes()
	out, last := a.param("out"), a.plus(a.param("n"), -block)
	address := func(base, index reg.Register, t ir.Type, way int) operand.Mem {
		return operand.Mem{Base: base, Index: index, Scale: uint8(t.Size()), Disp: way * a.lanes() * t.Size()}
	}

	type source struct{ data, mask reg.Register }
	var sources []source
	loaded := map[*ir.Value][]reg.Register{}
	for i, p := range k.params {
		name := []string{"x", "y", "z"}[i]
		sources = append(sources, source{a.param(name, "Data"), a.param(name, "Mask")})
		for range ways {
			loaded[p] = append(loaded[p], a.vector())
		}
	}
	load := func(position reg.Register) {
		for i, p := range k.params {
			index := a.GP64()
			a.MOVQ(position, index)
			a.ANDQ(sources[i].mask, index)
			for way, v := range loaded[p] {
				a.load(v, address(sources[i].data, index, p.Type, way), a.lanes()*p.Type.Size())
			}
		}
	}

	position, done := a.zero(), a.zero()
	load(position)
	a.Label("loop")
	results, bail := a.translate(k, order, loaded)
	store := func() {
		for way, v := range results {
			a.store(address(out, position, k.result.Type, way), v, a.lanes()*k.result.Type.Size())
		}
	}
	if bail != nil {
		lanes, _ := a.maskBits(bail)
		a.TESTQ(lanes, lanes)
		a.JNZ(operand.LabelRef("leave"))
	}
	a.LEAQ(operand.Mem{Base: position, Disp: block}, done)
	a.CMPQ(position, last)
	a.JGE(operand.LabelRef("final"))
	next := a.GP64()
	a.MOVQ(done, next)
	a.CMPQ(next, last)
	a.CMOVQGT(last, next)
	load(next)
	store()
	a.MOVQ(next, position)
	a.JMP(operand.LabelRef("loop"))

	a.Label("final")
	store()
	a.Label("leave")
	a.Store(done, a.Return("done"))
	a.leave()
}

// translate emits the instructions for every vector of a block, interleaved. It
// returns the results as they are stored, and the union of the masks for bail.
func (a *assembler) translate(k kernel, order []*ir.Instr, loaded map[*ir.Value][]reg.Register) (results []reg.Register, bail reg.Register) {
	ways := make([]map[*ir.Value]reg.Register, len(loaded[k.params[0]]))
	for way := range ways {
		ways[way] = map[*ir.Value]reg.Register{}
		for _, p := range k.params {
			v := loaded[p][way]
			if p.Type == ir.Bool {
				v = a.fromBools(v)
			}
			ways[way][p] = v
		}
	}
	for _, in := range order {
		for _, values := range ways {
			values[in.Results[0]] = a.instruction(in, values)
		}
	}
	for _, values := range ways {
		result := values[k.result]
		if k.result.Type == ir.Bool {
			result = a.toBools(result)
		}
		results = append(results, result)
		if bail == nil {
			bail = values[k.bail]
		} else {
			bail = a.logic(ir.Or, bail, values[k.bail])
		}
	}
	return results, bail
}

func (a *assembler) instruction(in *ir.Instr, values map[*ir.Value]reg.Register) reg.Register {
	from, to := in.Args[0].Type, in.Results[0].Type
	if in.Op == ir.Mul && to.IsInteger() && in.Args[1].IsConst && bits.OnesCount64(in.Args[1].Bits) == 1 {
		return a.compute("VPSLL"+suffix(to), operand.U8(bits.TrailingZeros64(in.Args[1].Bits)), values[in.Args[0]])
	}
	args := make([]reg.Register, len(in.Args))
	for i, arg := range in.Args {
		switch {
		case !arg.IsConst:
			args[i] = values[arg]
		case arg.Type == ir.Bool:
			args[i] = a.fromBools(a.constant(ir.U8, arg.Bits))
		default:
			args[i] = a.constant(arg.Type, arg.Bits)
		}
	}
	switch op := in.Op; {
	case op == ir.Bitcast:
		return args[0]
	case op == ir.Convert:
		return a.convert(from, to, args[0])
	case op == ir.FromHalf:
		return a.compute("VCVTPH2PS", low(args[0], a.bytes/2))
	case op == ir.ToHalf:
		return a.computeLow(a.bytes/2, "VCVTPS2PH", roundings[ir.RoundToEven], args[0])
	case op == ir.Select:
		return a.apply(op, to, args...)
	case op == ir.FMA && in.Args[2].IsConst: // its register is ours to overwrite
		return a.accumulate(to, args[0], args[1], args[2])
	case (op == ir.Min || op == ir.Max) && isOrdinary(in.Args[1]):
		return a.plain(op, to, args[1], args[0])
	}
	return a.apply(in.Op, from, args...)
}

// isOrdinary reports whether v is a float32 constant other than zero and NaN.
// Against one, the processor's minimum and maximum are Go's.
func isOrdinary(v *ir.Value) bool {
	return v.IsConst && v.Type == ir.F32 && math.Abs(float64(math.Float32frombits(uint32(v.Bits)))) > 0
}
