package converge

import (
	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// prepare returns a copy of a kernel in the block's final shape, and without
// the operations of warps that have one lane.
func prepare(source *ir.Kernel, o Options) *ir.Kernel {
	k := new(*source)
	c, old := ir.NewCopier(&k.Func, nil)
	var position []*ir.Value
	if o.WholeWarps {
		position = flatten(k, c.Builder)
	}
	c.Replace = func(in *ir.Instr, args []*ir.Value) ([]*ir.Value, bool) {
		switch {
		case in.Op == ir.ThreadIndex && o.WholeWarps:
			return position[in.Imm:], true
		case in.Op == ir.If && !anyInstr(in.Regions[1].Instrs, isCollective) && anyInstr(in.Regions[0].Instrs, isCollective):
			// If threads take both arms, those that wait for nobody should go first.
			return c.If(c.Op(ir.Not, args[0]), ir.TypesOf(in.Results), c.Region(in, 1), c.Region(in, 0)), true
		case k.WarpSize > 1:
			return nil, false
		case in.Op == ir.Ballot:
			return []*ir.Value{c.Convert(ir.U64, c.ToBits(args[0]))}, true
		}
		return args, in.Op == ir.Shuffle || in.Op == ir.WarpBarrier
	}
	c.Copy(old.Instrs...)
	return k
}

// flatten gives a kernel's block one axis of whole warps, dismisses the padding,
// and returns the thread's position in the old shape.
func flatten(k *ir.Kernel, b *ir.Builder) []*ir.Value {
	shape, threads := k.Block, k.Threads()
	k.Block = [3]int{arith.RoundUp(threads, k.WarpSize), 1, 1}
	index := threadNumber(b, k.Block)
	if threads < k.Threads() {
		b.If(b.Op(ir.Lt, index, u32(threads)), nil, nil, func(*ir.Instr) { b.Return() })
	}
	var position []*ir.Value
	for _, size := range shape {
		if threads /= size; threads == 1 {
			position, index = append(position, index), u32(0)
		} else {
			position, index = append(position, b.Op(ir.Rem, index, u32(size))), b.Op(ir.Div, index, u32(size))
		}
	}
	return position
}

// threadNumber returns the thread's number within its block.
func threadNumber(b *ir.Builder, shape [3]int) *ir.Value {
	number, stride := u32(0), 1
	for axis, size := range shape {
		if size > 1 {
			number = b.Op(ir.Add, number, b.Op(ir.Mul, b.Pure(ir.ThreadIndex, ir.U32, axis), u32(stride)))
		}
		stride *= size
	}
	return number
}
