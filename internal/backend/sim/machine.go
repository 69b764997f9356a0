package sim

import (
	"fmt"
	"slices"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// A machine runs one launch: blocks in order, and within a block each thread
// until it must wait for others.
type machine struct {
	*program
	warpSize int
	grid     [3]int
	args     []backend.Arg

	memory [][]byte // by the number in a pointer; each thread has its own locals
	block  [3]int
	spare  []*thread // finished, so that a kernel that never waits needs only one
	moving []uint64
	fault  *ir.Fault
}

type thread struct {
	index     int
	pc        int
	registers []uint64
	memory    [][]byte
	waiting   *step
}

func (m *machine) run() error {
	m.bindMemory()
	threads := make([]*thread, m.kernel.Threads())
	for block := range m.grid[0] * m.grid[1] * m.grid[2] {
		m.block = position(block, m.grid)
		m.runBlock(threads)
	}
	if m.fault != nil {
		return m.fault
	}
	return nil
}

func position(flat int, size [3]int) [3]int {
	return [3]int{flat % size[0], flat / size[0] % size[1], flat / size[0] / size[1]}
}

// runBlock leaves nil in the place of each thread as it finishes.
func (m *machine) runBlock(threads []*thread) {
	m.spoilShared()
	for i := range threads {
		threads[i] = m.start(i)
		m.resume(threads[i : i+1])
	}
	for {
		progress := false
		for warp := range slices.Chunk(threads, m.warpSize) {
			for s := meeting(warp); s != nil && s.op != ir.Barrier; s = meeting(warp) {
				m.exchange(s, warp)
				m.resume(warp)
				progress = true
			}
		}
		if s := meeting(threads); s != nil && s.op == ir.Barrier {
			m.resume(threads)
		} else if !progress {
			m.reportStuck(threads)
			return
		}
	}
}

func (m *machine) start(index int) *thread {
	if n := len(m.spare) - 1; n >= 0 {
		t := m.spare[n]
		m.spare, t.index, t.pc = m.spare[:n], index, 0
		return t
	}
	t := &thread{index: index, registers: slices.Clone(m.registers), memory: m.threadMemory()}
	for i, param := range m.kernel.Body.Params {
		t.registers[m.params[i]] = param.Type.Canonical(m.args[i].Bits)
		if param.Type == ir.Ptr {
			t.registers[m.params[i]] = pointerTo(i, m.args[i].Offset)
		}
	}
	return t
}

func (m *machine) resume(threads []*thread) {
	for i, t := range threads {
		if t == nil {
			continue
		}
		if t.waiting = m.execute(t); t.waiting == nil {
			threads[i], m.spare = nil, append(m.spare, t)
		}
	}
}

// meeting returns the step at which all unfinished threads wait, if there is one.
func meeting(threads []*thread) *step {
	var s *step
	for _, t := range threads {
		switch {
		case t == nil:
		case s == nil:
			s = t.waiting
		case s != t.waiting:
			return nil
		}
	}
	return s
}

// exchange carries out a warp operation.
func (m *machine) exchange(s *step, warp []*thread) {
	var votes uint64
	for lane, t := range warp {
		if t != nil && s.op == ir.Ballot {
			votes |= t.registers[s.x] << lane
		}
	}
	for _, t := range warp {
		switch {
		case t == nil, s.op == ir.WarpBarrier:
		case s.op == ir.Ballot:
			t.registers[s.out] = votes
		default:
			t.registers[s.out] = ir.U32.Canonical(undefined)
			if source := t.registers[s.y]; source < uint64(len(warp)) && warp[source] != nil {
				t.registers[s.out] = warp[source].registers[s.x]
			}
		}
	}
}

func (m *machine) reportStuck(threads []*thread) {
	var first *thread
	for _, t := range threads {
		switch {
		case t == nil:
		case first == nil:
			first = t
		case t.waiting != first.waiting:
			m.fail(first.waiting, "thread %d waits at this %s, and thread %d at another %s at %s; all must reach the same one",
				first.index, first.waiting.op, t.index, t.waiting.op, t.waiting.in.Pos)
			return
		}
	}
}

func (m *machine) fail(s *step, format string, args ...any) {
	if m.fault == nil {
		m.fault = &ir.Fault{Kernel: m.kernel.Name, Pos: s.in.Pos, Message: fmt.Sprintf(format, args...)}
	}
}

// execute runs a thread, and returns the step at which it must wait, or nil
// once it has finished or faulted.
func (m *machine) execute(t *thread) *step {
	steps, r := m.steps, t.registers
	for pc := t.pc; ; {
		s := &steps[pc]
		pc++
		if s.operation != nil {
			r[s.out] = s.operation(r[s.x], r[s.y], r[s.z])
			continue
		}
		switch s.op {
		case ir.If:
			if r[s.x] == 0 {
				pc = *s.next
			}
		case ir.Break:
			m.move(r, s.results, s.args)
			pc = *s.next
		case ir.Check:
			if r[s.x] == 0 {
				m.fail(s, "%s", m.kernel.Fault(s.in.Imm, int64(r[s.y]), int64(r[s.z])).Message)
				return nil
			}
		case ir.ThreadIndex:
			r[s.out] = uint64(position(t.index, m.kernel.Block)[s.in.Imm])
		case ir.BlockIndex:
			r[s.out] = uint64(m.block[s.in.Imm])
		case ir.GridSize:
			r[s.out] = uint64(m.grid[s.in.Imm])
		case ir.Fence: // one thread runs at a time
		case ir.Barrier, ir.WarpBarrier, ir.Shuffle, ir.Ballot:
			t.pc = pc
			return s
		case ir.Return:
			return nil
		default:
			if !m.access(t, s) {
				return nil
			}
		}
	}
}

// move sets all its destinations at once, as some may also be sources.
func (m *machine) move(r []uint64, to, from []int) {
	m.moving = m.moving[:0]
	for _, source := range from {
		m.moving = append(m.moving, r[source])
	}
	for i, destination := range to {
		r[destination] = m.moving[i]
	}
}
