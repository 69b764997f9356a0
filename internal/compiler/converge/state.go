package converge

import (
	"slices"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// A thread's state is one number. The ranges are in this order so that one
// comparison tells whether a barrier must wait for the thread.
const (
	running     = 0
	idle        = 1       // plus the number of its label
	warpParked  = 1 << 24 // plus the number of its barrier
	blockParked = 2 << 24 // likewise
	finished    = 3 << 24
	faulted     = finished + 1 // plus the number of its site
)

// A variable is a Local that opt.Tidy will move to a register. It starts as zero.
type variable struct {
	pointer *ir.Value
	typ     ir.Type
}

// allocate places an allocation at the kernel's start, where every thread sees it.
func (p *predicator) allocate(in ir.Instr) *ir.Value {
	in.Results = nil
	p.allocations = append(p.allocations, &in)
	return in.AddResult(ir.Ptr)
}

// lasting returns a variable that keeps its value until the kernel ends.
func (p *predicator) lasting(t ir.Type) variable {
	return variable{p.allocate(ir.Instr{Op: ir.Local, Imm: t.Size()}), t}
}

// declare gives each of the old values a variable, for the rest of the current
// region. That of a thread that parks must last until its next pass.
func (p *predicator) declare(old []*ir.Value) {
	for _, v := range old {
		if p.parks {
			p.variables[v] = p.lasting(v.Type)
		} else {
			p.variables[v] = variable{p.Append(&ir.Instr{Op: ir.Local, Imm: v.Type.Size()}, ir.Ptr)[0], v.Type}
		}
	}
}

// assign sets the variables of the old values, in threads where a condition holds.
func (p *predicator) assign(where *ir.Value, old, values []*ir.Value) {
	for i, v := range old {
		p.set(where, p.variables[v], values[i])
	}
}

// recall makes the contents of their variables stand for the old values.
func (p *predicator) recall(old []*ir.Value) {
	values := make([]*ir.Value, len(old))
	for i, v := range old {
		values[i] = p.get(p.variables[v])
	}
	p.Bind(old, values)
}

func (p *predicator) get(v variable) *ir.Value { return p.Load(v.typ, v.pointer) }

func (p *predicator) set(where *ir.Value, v variable, to *ir.Value) {
	p.Store(v.pointer, p.Op(ir.Select, where, to, p.get(v)))
}

func everywhere() *ir.Value { return ir.Truth(true) }

func (p *predicator) is(state int) *ir.Value { return p.Op(ir.Eq, p.get(p.state), u32(state)) }

func (p *predicator) isBelow(state int) *ir.Value { return p.Op(ir.Lt, p.get(p.state), u32(state)) }

// runs returns whether the thread is running as it comes to an instruction.
func (p *predicator) runs(in *ir.Instr) *ir.Value {
	if p.guarded[in] {
		return p.is(running)
	}
	return everywhere()
}

// waitAt makes threads idle until the others come to a label.
func (p *predicator) waitAt(where *ir.Value, l label) {
	state := finished
	if l.of != nil {
		if !slices.Contains(p.labels, l) {
			p.labels = append(p.labels, l)
		}
		state = idle + slices.Index(p.labels, l)
	}
	p.set(where, p.state, u32(state))
}

// wake sets the threads running that wait at a label.
func (p *predicator) wake(l label) {
	if i := slices.Index(p.labels, l); i >= 0 {
		p.set(p.is(idle+i), p.state, u32(running))
	}
}

// faultAt returns the state of a thread that has failed a Check, and its operands.
func (p *predicator) faultAt(check *ir.Instr, args []*ir.Value) []*ir.Value {
	if !slices.ContainsFunc(p.checks, func(in *ir.Instr) bool { return in.Imm == check.Imm }) {
		p.checks = append(p.checks, check)
	}
	return []*ir.Value{u32(faulted + check.Imm), args[1], args[2]}
}

// remember stops threads with what faultAt returned.
func (p *predicator) remember(where *ir.Value, fault []*ir.Value) {
	for i, v := range []variable{p.state, p.x, p.y} {
		p.set(where, v, fault[i])
	}
}

// report fails the Check that a thread remembers, now that nobody waits for it.
func (p *predicator) report() {
	if len(p.checks) == 0 {
		return
	}
	p.If(p.isBelow(faulted), nil, nil, func(*ir.Instr) {
		state, x, y := p.get(p.state), p.get(p.x), p.get(p.y)
		for _, check := range p.checks {
			p.Pos = check.Pos
			p.Like(check, []*ir.Value{p.Op(ir.Ne, state, u32(faulted+check.Imm)), x, y})
		}
	})
}
