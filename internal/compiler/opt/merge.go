package opt

import (
	"slices"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// widestAccess is the most bytes that one load or store moves.
const widestAccess = 16

// mergeAccesses joins loads, and stores, of adjacent elements into wide ones.
// A wide load stands where the first of its parts stood, and a wide store where
// the last did, so the parts must be free to move there.
func mergeAccesses(f *ir.Func) {
	m := merger{zeros: findLowZeros(f), replacements: map[*ir.Instr][]*ir.Instr{}}
	m.region(f.Body)
}

type merger struct {
	zeros        lowZeros
	replacements map[*ir.Instr][]*ir.Instr
}

// A run is accesses of one kind and type at constant offsets from one base,
// with nothing between them that forbids bringing them together.
type run struct {
	op       ir.Op
	space    ir.Space
	typ      ir.Type
	base     *ir.Value
	accesses []*ir.Instr // in program order
}

func (m *merger) region(r *ir.Region) {
	var open []*run
	for _, in := range r.Instrs {
		open = slices.DeleteFunc(open, func(run *run) bool {
			blocked := run.blockedBy(in)
			if blocked {
				m.merge(run)
			}
			return blocked
		})
		if (in.Op == ir.Load || in.Op == ir.Store) && !movesPointer(in) {
			base, _ := ir.SplitOffset(in.Args[0])
			i := slices.IndexFunc(open, func(run *run) bool { return run.accepts(in, base) })
			if i < 0 {
				i, open = len(open), append(open, &run{op: in.Op, space: in.Space, typ: in.Accessed()[0].Type, base: base})
			}
			open[i].accesses = append(open[i].accesses, in)
		}
		for _, nested := range in.Regions {
			m.region(nested)
		}
	}
	// The region's last instruction is a jump, which has closed every run.
	var instrs []*ir.Instr
	for _, in := range r.Instrs {
		if replacement, ok := m.replacements[in]; ok {
			instrs = append(instrs, replacement...)
		} else {
			instrs = append(instrs, in)
		}
	}
	r.Instrs = instrs
}

func (r *run) accepts(in *ir.Instr, base *ir.Value) bool {
	return r.op == in.Op && r.base == base && r.typ == in.Accessed()[0].Type
}

// blockedBy reports whether the run's accesses may not be moved past an instruction.
func (r *run) blockedBy(next *ir.Instr) bool {
	if next.Op.IsPure() {
		return false
	}
	if next.Op == ir.Store && r.op == ir.Store {
		if base, offset := ir.SplitOffset(next.Args[0]); r.accepts(next, base) {
			return slices.ContainsFunc(r.accesses, func(earlier *ir.Instr) bool {
				gap := offsetOf(earlier) - offset
				return max(gap, -gap) < r.typ.Size()
			})
		}
	}
	for in := range next.All() {
		switch {
		case in.Op == ir.Load || in.Op == ir.Store:
			if in.Space == r.space && (in.Op == ir.Store || r.op == ir.Store) {
				return true
			}
		case in.Op.IsAtomic(), ir.Fence <= in.Op && in.Op <= ir.Check:
			return true
		}
	}
	return jumpsOut(next)
}

// merge covers a run with the widest aligned accesses that it fills.
func (m *merger) merge(r *run) {
	left := map[int]*ir.Instr{}
	for _, in := range slices.Backward(r.accesses) {
		left[offsetOf(in)] = in
	}
	for size := widestAccess; size > r.typ.Size(); size /= 2 {
		for _, in := range r.accesses {
			start := offsetOf(in)
			if !m.zeros.aligns(r.base, start, size) {
				continue
			}
			var parts []*ir.Instr
			for offset := start; offset < start+size && left[offset] != nil; offset += r.typ.Size() {
				parts = append(parts, left[offset])
			}
			if len(parts)*r.typ.Size() == size {
				m.replace(r, parts)
				for _, part := range parts {
					delete(left, offsetOf(part))
				}
			}
		}
	}
}

// replace puts one access in place of parts, which are in address order.
func (m *merger) replace(r *run, parts []*ir.Instr) {
	var anchor *ir.Instr
	for _, in := range r.accesses {
		if slices.Contains(parts, in) {
			m.replacements[in] = nil
			if anchor == nil || r.op == ir.Store {
				anchor = in
			}
		}
	}
	var scratch ir.Func
	b := ir.NewBuilder(&scratch)
	b.Pos = anchor.Pos
	wide := &ir.Instr{Op: r.op, Space: r.space, Args: []*ir.Value{b.Offset(r.base, offsetOf(parts[0]))}}
	for _, part := range parts {
		wide.Parts = append(wide.Parts, part.Pos)
	}
	// Devices move vectors of 32- and 64-bit words, so narrower elements are packed.
	word := r.typ
	if word.Size() < 4 {
		word = ir.U32
		if len(parts)*r.typ.Size() == 2 {
			word = ir.U16
		}
	}
	perWord := word.Size() / r.typ.Size()
	if r.op == ir.Store {
		for group := range slices.Chunk(parts, perWord) {
			wide.Args = append(wide.Args, pack(b, word, group))
		}
		b.Append(wide)
	} else {
		b.Append(wide)
		for group := range slices.Chunk(parts, perWord) {
			unpack(b, wide.AddResult(word), group)
		}
	}
	m.replacements[anchor] = scratch.Body.Instrs
}

func pack(b *ir.Builder, word ir.Type, stores []*ir.Instr) *ir.Value {
	if len(stores) == 1 {
		return stores[0].Args[1]
	}
	packed := ir.Const(word, 0)
	for i, store := range stores {
		v := store.Args[1]
		packed = b.Op(ir.Or, packed, b.Op(ir.Shl, b.Convert(word, b.ToBits(v)), ir.Const(ir.U32, uint64(i*v.Type.Width()))))
	}
	return packed
}

// unpack defines each load's result anew, from its part of a word. The results
// stay the same values, so their users need no change.
func unpack(b *ir.Builder, word *ir.Value, loads []*ir.Instr) {
	for i, load := range loads {
		result, part := load.Results[0], word
		if len(loads) > 1 {
			part = b.FromBits(result.Type, b.Op(ir.Shr, word, ir.Const(ir.U32, uint64(i*result.Type.Width()))))
		}
		result.Def = part.Def
		part.Def.Results[slices.Index(part.Def.Results, part)] = result
	}
}

func offsetOf(access *ir.Instr) int {
	_, offset := ir.SplitOffset(access.Args[0])
	return offset
}
