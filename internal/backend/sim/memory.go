package sim

import (
	"slices"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// undefined is what a kernel gets where hardware would give it anything. It is
// a NaN at every width, and a large integer, so that it shows in results.
const undefined = 0xfff7fff7_fff7fff7

// A pointer is the number of an allocation above an offset into it. The offset
// is biased, so that one a little below zero still names its allocation.
const (
	offsetBits = 48
	offsetBias = 1 << (offsetBits - 1)
)

func pointerTo(allocation, offset int) uint64 {
	return uint64(allocation<<offsetBits + offsetBias + offset)
}

func splitPointer(pointer uint64) (allocation, offset int) {
	return int(pointer >> offsetBits), int(pointer&(1<<offsetBits-1)) - offsetBias
}

func (m *machine) bindMemory() {
	m.memory = make([][]byte, len(m.params))
	for i, arg := range m.args {
		if arg.Memory != nil {
			m.memory[i] = arg.Memory.Bytes()[:arg.Offset+arg.Size]
		}
	}
	for _, in := range m.allocations {
		switch in.Op {
		case ir.Table:
			m.memory = append(m.memory, in.Data.Bytes)
		case ir.Shared:
			m.memory = append(m.memory, make([]byte, in.Imm))
		default:
			m.memory = append(m.memory, nil)
		}
	}
}

func (m *machine) threadMemory() [][]byte {
	memory := slices.Clone(m.memory)
	for i, in := range m.allocations {
		if in.Op == ir.Local {
			memory[len(m.params)+i] = spoil(make([]byte, in.Imm))
		}
	}
	return memory
}

func (m *machine) spoilShared() {
	for i, in := range m.allocations {
		if in.Op == ir.Shared {
			spoil(m.memory[len(m.params)+i])
		}
	}
}

func spoil(memory []byte) []byte {
	for word := range slices.Chunk(memory, 8) {
		ir.WriteBits(word, len(word), undefined)
	}
	return memory
}

// access carries out a load, store or atomic, and reports whether it was valid.
func (m *machine) access(t *thread, s *step) bool {
	values, r := s.in.Accessed(), t.registers
	typ := values[0].Type
	size := typ.Size()
	total := size * len(values)
	allocation, offset := splitPointer(r[s.x])
	switch {
	case allocation >= len(t.memory) || offset < 0 || offset+total > len(t.memory[allocation]):
		m.fail(s, "a %s of %d bytes lies outside its %s memory", s.op, total, s.in.Space)
		return false
	case offset&(total-1) != 0:
		m.fail(s, "a %s of %d bytes is misaligned by %d", s.op, total, offset%total)
		return false
	}
	memory := t.memory[allocation][offset:]
	if s.op == ir.Store {
		for i, source := range s.args[1:] {
			ir.WriteBits(memory[i*size:], size, r[source])
		}
		return true
	}
	for i, result := range s.results {
		r[result] = typ.Canonical(ir.ReadBits(memory[i*size:], size))
	}
	if s.op.Writes() {
		ir.WriteBits(memory, size, atomicResult(s.op, typ, r[s.out], r[s.y], r[s.z]))
	}
	return true
}

var atomicOps = map[ir.Op]ir.Op{
	ir.AtomicAdd: ir.Add, ir.AtomicMin: ir.Min, ir.AtomicMax: ir.Max, ir.AtomicAnd: ir.And, ir.AtomicOr: ir.Or, ir.AtomicXor: ir.Xor,
}

func atomicResult(op ir.Op, t ir.Type, old, x, y uint64) uint64 {
	switch {
	case op == ir.AtomicSwap:
		return x
	case op != ir.AtomicCompareSwap:
		return ir.Evaluator(atomicOps[op], t, t)(old, x, 0)
	case old == x:
		return y
	}
	return old
}
