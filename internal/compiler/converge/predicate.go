package converge

import (
	"slices"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// A predicator carries out a plan. Whatever passes between guarded pieces of
// code, or through a common construct, goes by way of a variable.
type predicator struct {
	*plan
	*ir.Copier

	state, x, y variable // x and y are the operands of the thread's fault
	variables   map[*ir.Value]variable
	allocations []*ir.Instr

	labels []label          // those at which some thread waits, so far
	jumpTo map[label]func() // builds a real jump
	checks []*ir.Instr      // one for each site
	tally  *tally
}

// predicate replaces a kernel's body.
func predicate(k *ir.Kernel, plan *plan) {
	c, old := ir.NewCopier(&k.Func, nil)
	p := &predicator{plan: plan, Copier: c, variables: map[*ir.Value]variable{}, jumpTo: map[label]func(){}}
	p.state, p.x, p.y = p.lasting(ir.U32), p.lasting(ir.I64), p.lasting(ir.I64)
	for in := range old.All() {
		if in.Op.IsAllocation() {
			p.Bind(in.Results, []*ir.Value{p.allocate(*in)})
		}
	}
	p.prepareVotes()
	if p.parks {
		p.Loop(nil, nil, func(self *ir.Instr, _ []*ir.Value) {
			p.region(old)
			p.repeatWhile(self, p.vote(p.toleranceOf(nil), p.isBelow(finished)))
		})
	} else {
		p.Block(nil, p.body(nil, old))
	}
	p.report()
	p.Return()
	k.Body.Instrs = append(p.allocations, k.Body.Instrs...)
}

// body returns the Body for a region, which a real jump to a construct's end leaves.
func (p *predicator) body(construct *ir.Instr, r *ir.Region) ir.Body {
	return func(self *ir.Instr) {
		p.jumpTo[label{construct, atEnd}] = func() { p.Break(self) }
		p.region(r)
	}
}

func (p *predicator) region(r *ir.Region) {
	for rest := r.Instrs; len(rest) > 0 && p.Reachable(); {
		private := slices.IndexFunc(rest, func(in *ir.Instr) bool { return p.common[in] })
		switch private {
		case 0:
			p.commonInstr(rest[0])
			rest = rest[1:]
		case -1:
			p.stretch(rest)
			return
		default:
			p.stretch(rest[:private])
			rest = rest[private:]
		}
	}
}

func (p *predicator) commonInstr(in *ir.Instr) {
	p.Pos = in.Pos
	switch args := p.Copies(in.Args); {
	case len(in.Regions) > 0:
		p.construct(in, args)
	case isBarrier(in) && p.parks:
		p.park(in)
	case in.Op.IsCollective():
		p.collective(in, args)
	case in.Op == ir.Check:
		p.If(args[0], nil, nil, func(*ir.Instr) {
			p.remember(p.runs(in), p.faultAt(in, args))
			p.jumpTo[destination(in)]()
		})
	case in.Op.IsJump():
		where := everywhere()
		joins := func(other *ir.Instr) bool { return p.deferred[other] && other.Op == in.Op }
		if slices.ContainsFunc(p.jumps[in.Target], joins) {
			where = p.runs(in) // those that wait there have brought their own values
		}
		p.assign(where, in.Receivers(), args)
		p.jumpTo[destination(in)]()
	default:
		p.Bind(in.Results, p.Like(in, args))
	}
}

func (p *predicator) construct(in *ir.Instr, args []*ir.Value) {
	p.declare(in.Results)
	switch {
	case in.Op == ir.Loop:
		p.loop(in, args)
	case in.Op == ir.Block:
		p.Block(nil, p.body(in, in.Regions[0]))
	case p.deferred[in]:
		p.waitAt(p.Op(ir.And, p.runs(in), p.Op(ir.Not, args[0])), label{in, atElse})
		p.region(in.Regions[0])
		p.wake(label{in, atElse})
		p.region(in.Regions[1])
	default:
		p.If(args[0], nil, p.body(in, in.Regions[0]), p.body(in, in.Regions[1]))
	}
	p.wake(label{in, atEnd})
	p.recall(in.Results)
}

func (p *predicator) loop(in *ir.Instr, args []*ir.Value) {
	body, again := in.Regions[0], label{in, atAgain}
	p.declare(body.Params)
	p.assign(p.unlessParked(), body.Params, args)
	p.Loop(nil, nil, func(self *ir.Instr, _ []*ir.Value) {
		p.recall(body.Params)
		if !p.votes[in] {
			p.jumpTo[again] = func() { p.Continue(self) }
			p.body(in, body)(self)
			return
		}
		p.Block(nil, func(iteration *ir.Instr) {
			p.jumpTo[again] = func() { p.Break(iteration) }
			p.body(in, body)(self)
		})
		p.wake(again)
		p.repeatWhile(self, p.vote(p.toleranceOf(in), p.is(running)))
	})
}

func (p *predicator) repeatWhile(loop *ir.Instr, condition *ir.Value) {
	p.BreakUnless(condition, loop)
	p.Continue(loop)
}

// unlessParked returns where it is safe to set a variable for the code that follows.
// Threads that are merely idle do not need the old value, and may need the new one.
func (p *predicator) unlessParked() *ir.Value {
	if p.parks {
		return p.is(running)
	}
	return everywhere()
}

func (p *predicator) collective(in *ir.Instr, args []*ir.Value) {
	if in.Op == ir.Ballot {
		args[0] = p.Op(ir.And, p.runs(in), args[0])
	}
	p.declare(in.Results)
	p.assign(p.unlessParked(), in.Results, p.Like(in, args))
	p.recall(in.Results)
}

// park holds the threads that come to a barrier while any that it waits for can
// still move. Threads parked elsewhere cannot, so even a kernel whose threads
// wait in different places comes to an end.
func (p *predicator) park(barrier *ir.Instr) {
	parked, among := warpParked, perWarp
	if barrier.Op == ir.Barrier {
		parked, among = blockParked, p.toleranceOf(barrier)
	}
	here := parked + p.first[barrier]
	p.set(p.is(running), p.state, u32(here))
	stragglers := p.vote(among, p.isBelow(parked))
	p.set(p.Op(ir.And, p.is(here), p.Op(ir.Not, stragglers)), p.state, u32(running))
	if among == perWarp { // the block's vote is a barrier in itself
		p.Like(barrier, nil)
	}
}
