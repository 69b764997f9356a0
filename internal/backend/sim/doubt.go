package sim

import "github.com/anywarp/anywarp/internal/compiler/ir"

// A doubt marks a value that came from a shuffle with a lane that is not
// running. Such a shuffle is fine if its result is dropped, as the usual
// reductions drop it, so the mark travels with the value until it has an effect.
type doubt struct {
	shuffle ir.Pos
	lane    uint64
}

// doubts holds the marks of a thread that has ever had one.
type doubts struct {
	inRegister []*doubt
	inLocal    map[uint64]*doubt // by the pointer to each byte
	moving     []*doubt
}

func (f *frame) doubtOf(register int) *doubt {
	if f.doubts == nil {
		return nil
	}
	return f.doubts.inRegister[register]
}

func (f *frame) setDoubt(register int, d *doubt) {
	if f.doubts == nil && d != nil {
		f.doubts = &doubts{inRegister: make([]*doubt, len(f.registers)), inLocal: map[uint64]*doubt{}}
	}
	if f.doubts != nil {
		f.doubts.inRegister[register] = d
	}
}

// followDoubts passes marks on through a step that is about to run, and faults
// if it uses a marked value.
func (m *machine) followDoubts(t *thread, s *step) {
	var used []int
	switch d := t.doubts; {
	case s.operation != nil:
		d.inRegister[s.out] = d.ofResult(s, t.registers)
	case s.isJump():
		move(d.inRegister, s, &d.moving)
	case s.op == ir.Shuffle:
		used = s.args[1:]
	case (s.op == ir.Load || s.op == ir.Store) && s.in.Space == ir.LocalSpace:
		used = s.args[:1]
		d.throughLocal(s, t.registers[s.x])
	case s.op == ir.Check:
		used = s.args[:1]
	default:
		used = s.args
	}
	if d := t.doubts.among(used); d != nil {
		m.fail(s.in.Pos, "undefined value: %v uses what the shuffle at %s read from lane %d, which has returned or lies past the end of the block", t, d.shuffle, d.lane)
	}
}

func (d *doubts) among(registers []int) *doubt {
	for _, register := range registers {
		if found := d.inRegister[register]; found != nil {
			return found
		}
	}
	return nil
}

// ofResult knows the ways in which a pure step can ignore an argument. Branches
// that the optimiser removed come down to these.
func (d *doubts) ofResult(s *step, r []uint64) *doubt {
	has := func(bits uint64) bool {
		return r[s.x] == bits && d.inRegister[s.x] == nil || r[s.y] == bits && d.inRegister[s.y] == nil
	}
	switch typ := s.in.Results[0].Type; {
	case s.op == ir.Select && d.inRegister[s.x] == nil:
		return d.inRegister[s.args[2-r[s.x]]]
	case (s.op == ir.And || s.op == ir.Mul && typ.IsInteger()) && has(0), s.op == ir.Or && typ == ir.Bool && has(1):
		return nil
	}
	return d.among(s.args)
}

func (d *doubts) throughLocal(s *step, pointer uint64) {
	registers := s.results
	if s.op == ir.Store {
		registers = s.args[1:]
	}
	for _, register := range registers {
		if s.op == ir.Load {
			d.inRegister[register] = nil
		}
		for range s.in.Accessed()[0].Type.Size() {
			if s.op == ir.Store {
				d.inLocal[pointer] = d.inRegister[register]
			} else if found := d.inLocal[pointer]; found != nil {
				d.inRegister[register] = found
			}
			pointer++
		}
	}
}
