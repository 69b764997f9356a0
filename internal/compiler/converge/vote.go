package converge

import "github.com/anywarp/anywarp/internal/compiler/ir"

// A tally lets a block of several warps vote at the cost of one barrier. A
// thread says yes by writing the number of the round to a word of shared memory.
// Rounds alternate between two words, so none is written while it is being read.
type tally struct {
	words *ir.Value
	round variable
}

const wordBytes = 4

// prepareVotes makes a tally, if any vote will need one.
func (p *predicator) prepareVotes() {
	needed := p.parks && p.toleranceOf(nil) == uniform
	for in := range p.common {
		needed = needed || in != nil && in.Op == ir.Loop && p.votes[in] && p.toleranceOf(in) == uniform
	}
	if !needed {
		return
	}
	p.tally = &tally{p.allocate(ir.Instr{Op: ir.Shared, Imm: 2 * wordBytes}), p.lasting(ir.U32)}
	p.kernel.SharedBytes += ir.AllocationAlign
	p.If(p.Op(ir.Eq, threadNumber(p.Builder, p.kernel.Block), u32(0)), nil, func(*ir.Instr) {
		for i := range 2 {
			p.accessShared(ir.Store, []*ir.Value{p.Offset(p.tally.words, i*wordBytes), u32(0)})
		}
	}, nil)
	p.Append(&ir.Instr{Op: ir.Barrier})
}

// vote returns whether any thread says yes, with the given spread.
func (p *predicator) vote(among spread, yes *ir.Value) *ir.Value {
	if among == perWarp {
		return p.anyLane(yes)
	}
	if p.WarpsAlone { // one lane can speak for its warp, and spare the others' atomics
		lane := p.Op(ir.Rem, threadNumber(p.Builder, p.kernel.Block), u32(p.kernel.WarpSize))
		yes = p.Op(ir.And, p.anyLane(yes), p.Op(ir.Eq, lane, u32(0)))
	}
	// Should the number wrap round to one left long ago, the false yes costs
	// only an iteration in which no thread runs.
	round := p.Op(ir.Add, p.get(p.tally.round), u32(1))
	p.set(everywhere(), p.tally.round, round)
	word := p.Element(p.tally.words, p.Convert(ir.I64, p.Op(ir.And, round, u32(1))), wordBytes)
	p.If(yes, nil, func(*ir.Instr) { p.accessShared(ir.AtomicSwap, []*ir.Value{word, round}, ir.U32) }, nil)
	p.Append(&ir.Instr{Op: ir.Barrier})
	return p.Op(ir.Eq, p.accessShared(ir.Load, []*ir.Value{word}, ir.U32)[0], round)
}

func (p *predicator) anyLane(yes *ir.Value) *ir.Value {
	if p.kernel.WarpSize == 1 {
		return yes
	}
	return p.Op(ir.Ne, p.Append(&ir.Instr{Op: ir.Ballot, Args: []*ir.Value{yes}}, ir.U64)[0], ir.Const(ir.U64, 0))
}

func (p *predicator) accessShared(op ir.Op, args []*ir.Value, results ...ir.Type) []*ir.Value {
	return p.Append(&ir.Instr{Op: op, Args: args, Space: ir.SharedSpace}, results...)
}
