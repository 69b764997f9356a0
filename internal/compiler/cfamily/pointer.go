package cfamily

import (
	"fmt"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// numeric stands for the address space of a pointer that is held as a u64,
// because no C type fits: it was kept in memory, or may be nil or in either of
// two spaces. Only an access needs a pointer to have one space.
const numeric = ir.TableSpace + 1

// pointerSpaces finds the space of each pointer. Nil counts as global, since
// elsewhere 0 may be a valid address.
func pointerSpaces(f *ir.Func) map[*ir.Value]ir.Space {
	spaces := map[*ir.Value]ir.Space{}
	settled := false
	join := func(v *ir.Value, space ir.Space) {
		old, known := spaces[v]
		if known && old != space {
			space = numeric
		}
		spaces[v], settled = space, settled && known && old == space
	}
	flow := func(to, from []*ir.Value) {
		for i, v := range from {
			if v.Type == ir.Ptr {
				join(to[i], spaces[v])
			}
		}
	}
	for !settled {
		settled = true
		for in := range f.Body.All() {
			switch op := in.Op; {
			case op.IsAllocation():
				join(in.Results[0], allocationSpaces[op])
			case op == ir.Load && in.Results[0].Type == ir.Ptr:
				join(in.Results[0], numeric)
			case op == ir.PtrAdd:
				flow(in.Results, in.Args[:1])
			case op == ir.Select:
				flow(in.Results, in.Args[1:2])
				flow(in.Results, in.Args[2:])
			case op == ir.Loop, op == ir.Block:
				flow(in.Regions[0].Params, in.Args)
			case op == ir.Break, op == ir.Continue:
				flow(in.Receivers(), in.Args)
			}
		}
	}
	return spaces
}

var allocationSpaces = map[ir.Op]ir.Space{ir.Local: ir.LocalSpace, ir.Shared: ir.SharedSpace, ir.Table: ir.TableSpace}

func (e *emitter) spaceOf(pointer *ir.Value) ir.Space { return e.spaces[pointer] }

func (m *module) pointerTo(element string, space ir.Space) string {
	return m.pointers[space] + element + " *"
}

// pointerAdd defines only the distance from the pointer that the additions began
// with. The IR moves constants outward, so a partial sum may lie outside its
// allocation, which C forbids a pointer to do.
func (e *emitter) pointerAdd(in *ir.Instr) {
	offset := e.value(in.Args[1])
	if in.Args[0].From(ir.PtrAdd) {
		offset = e.name(in.Args[0]) + " + " + offset
	}
	e.line("%s %s = %s;", e.typ(ir.U64), e.name(in.Results[0]), offset)
}

// baseOf returns the value that v's expression reads besides its offset.
func baseOf(v *ir.Value) *ir.Value {
	for v.From(ir.PtrAdd) {
		v = v.Def.Args[0]
	}
	return v
}

// pointer returns v as a pointer to bytes in the given space, or as a number.
func (e *emitter) pointer(v *ir.Value, want ir.Space) string {
	have := e.spaceOf(v)
	var text string
	switch {
	case v.IsConst:
		text, have = e.constant(ir.U64, v.Bits), numeric
	case v.From(ir.PtrAdd):
		text = fmt.Sprintf("(%s + %s)", e.pointer(baseOf(v), have), e.signed(ir.I64, e.name(v)))
	default:
		text = e.name(v)
	}
	if have == want {
		return text
	}
	// Two spaces may both start at address 0. A tag keeps their numbers unequal
	// to nil and to each other.
	tagged := func(number string, space ir.Space) string {
		if space == ir.GlobalSpace {
			return number
		}
		return fmt.Sprintf("(%s ^ %s)", number, e.constant(ir.U64, uint64(space)<<60))
	}
	if have != numeric {
		text = tagged("("+e.typ(ir.U64)+")"+text, have)
	}
	if want != numeric {
		text = "(" + e.pointerTo(e.typ(ir.U8), want) + ")" + tagged(text, want)
	}
	return text
}
