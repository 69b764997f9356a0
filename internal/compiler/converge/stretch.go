package converge

import (
	"slices"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// stretch copies a run of instructions that only running threads carry out,
// under one guard. Inside it, their control flow stays as it is.
func (p *predicator) stretch(instrs []*ir.Instr) {
	runs := p.runs(instrs[0])
	if runs.IsConst && !anyInstr(instrs, p.leavesStretch) {
		p.copyPrivate(instrs, nil, nil)
		return
	}
	early, late, kept := p.divide(instrs)
	p.copyPrivate(early, nil, nil)
	p.declare(kept)
	p.If(runs, nil, func(guard *ir.Instr) {
		// Checks share one way out, so that each need not name all that is kept.
		values := p.Block(ir.TypesOf(kept), func(passed *ir.Instr) {
			fault := p.Block([]ir.Type{ir.U32, ir.I64, ir.I64}, func(failed *ir.Instr) {
				if p.copyPrivate(late, guard, failed); p.Reachable() {
					p.Break(passed, p.Copies(kept)...)
				}
			})
			p.remember(everywhere(), fault)
			p.Break(guard)
		})
		p.assign(everywhere(), kept, values)
	}, nil)
	p.recall(kept)
}

func (p *predicator) leavesStretch(in *ir.Instr) bool { return leaves(in) && p.common[in.Target] }

// copyPrivate copies instructions, of which those that leave the stretch break
// from its guard, or from the block that collects its faults.
func (p *predicator) copyPrivate(instrs []*ir.Instr, guard, failed *ir.Instr) {
	p.Replace = func(in *ir.Instr, args []*ir.Value) ([]*ir.Value, bool) {
		switch {
		case in.Op.IsAllocation():
			return p.Copies(in.Results), true
		case !p.leavesStretch(in):
			return nil, false
		case in.Op == ir.Check:
			p.If(args[0], nil, nil, func(*ir.Instr) { p.Break(failed, p.faultAt(in, args)...) })
		default:
			p.assign(everywhere(), in.Receivers(), args)
			p.waitAt(everywhere(), destination(in))
			p.Break(guard)
		}
		return nil, true
	}
	p.Copy(instrs...)
}

// divide picks out the arithmetic that later code uses and that needs nothing
// from under the guard. Done early, by every thread, it stays what it was to the
// device's compiler. kept holds the other values that later code uses.
func (p *predicator) divide(instrs []*ir.Instr) (early, late []*ir.Instr, kept []*ir.Value) {
	end := p.last[instrs[len(instrs)-1]]
	usedLater := func(v *ir.Value) bool { return p.lastUse[v] > end }

	bound := map[*ir.Instr]bool{}
	for _, in := range instrs {
		bound[in] = !isHarmless(in) || slices.ContainsFunc(in.Args, func(v *ir.Value) bool { return bound[v.Def] })
	}
	wanted := map[*ir.Instr]bool{}
	for _, in := range slices.Backward(instrs) {
		if wanted[in] = !bound[in] && (wanted[in] || usedLater(in.Results[0])); wanted[in] {
			for _, arg := range in.Args {
				wanted[arg.Def] = true
			}
		}
	}
	for _, in := range instrs {
		if wanted[in] {
			early = append(early, in)
			continue
		}
		late = append(late, in)
		for _, v := range in.Results {
			if usedLater(v) {
				kept = append(kept, v)
			}
		}
	}
	return early, late, kept
}
