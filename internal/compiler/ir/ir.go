// Package ir is the kernel compiler's intermediate form: typed SSA with
// structured control flow.
//
// Code is a tree of regions. A value is visible from its definition to the end
// of its region, nested regions included, and leaves a region only as an
// argument of a jump. Control never falls off the end of a region: the last
// instruction is a jump, or a construct to which nothing breaks. That is
// enough for every Go loop, switch and label, and maps directly onto both PTX
// and C.
package ir

import (
	"iter"
	"math"
)

// A Value is a constant, a parameter of a region, or a result.
type Value struct {
	Type Type
	Def  *Instr // the instruction that has it among its Results

	IsConst bool
	Bits    uint64 // a constant, in its type's Canonical form

	// Multiple is a power of two that divides a kernel parameter, or 0. For a
	// pointer, that is its alignment.
	Multiple int

	depth int // how many constructs were open when a Builder made it
}

// An Instr is one instruction.
type Instr struct {
	Op      Op
	Args    []*Value
	Results []*Value
	Regions []*Region
	Pos     Pos

	Imm    int    // an axis, a size in bytes, or an index into Kernel.Sites
	Target *Instr // of a Break or Continue
	Callee *Func  // of a Call
	Site   *Site  // of a Check
	Data   *Data  // of a Table
	Space  Space  // of an access, once the kernel is optimised
	Parts  []Pos  // of a merged access: where each of its equal parts came from, in address order
}

// A Region is a sequence of instructions.
type Region struct {
	Params []*Value
	Instrs []*Instr
}

// Data is the contents of a read-only table.
type Data struct {
	Name  string
	Bytes []byte
}

// AllocationAlign is the alignment of every Local, Shared and Table.
const AllocationAlign = 16

// Const returns the constant of type t whose bytes are the low end of bits.
func Const(t Type, bits uint64) *Value {
	return &Value{Type: t, IsConst: true, Bits: t.Canonical(bits)}
}

// Int returns an I64 constant.
func Int(n int) *Value { return Const(I64, uint64(n)) }

// Float returns x as a constant of type F32 or F64.
func Float(t Type, x float64) *Value {
	if t == F32 {
		return Const(t, uint64(math.Float32bits(float32(x))))
	}
	return Const(t, math.Float64bits(x))
}

// Truth returns a Bool constant.
func Truth(b bool) *Value { return Const(Bool, bit(b)) }

// NewValues returns a fresh value of each type.
func NewValues(types ...Type) []*Value {
	values := make([]*Value, len(types))
	for i, t := range types {
		values[i] = &Value{Type: t}
	}
	return values
}

// TypesOf returns the type of each value.
func TypesOf(values []*Value) []Type {
	types := make([]Type, len(values))
	for i, v := range values {
		types[i] = v.Type
	}
	return types
}

// Same reports whether v and w are one value, or equal constants.
func Same(v, w *Value) bool {
	return v == w || v.IsConst && w.IsConst && v.Type == w.Type && v.Bits == w.Bits
}

// From reports whether v is a result of op.
func (v *Value) From(op Op) bool { return v.Def != nil && v.Def.Op == op }

// Is reports whether v is the constant with the given Canonical bits.
func (v *Value) Is(bits uint64) bool { return v.IsConst && v.Bits == bits }

// SplitOffset returns a pointer as a base and a constant number of bytes.
func SplitOffset(pointer *Value) (base *Value, offset int) {
	for pointer.From(PtrAdd) && pointer.Def.Args[1].IsConst {
		offset += int(pointer.Def.Args[1].Bits)
		pointer = pointer.Def.Args[0]
	}
	return pointer, offset
}

// AddResult gives the instruction one more result.
func (in *Instr) AddResult(t Type) *Value {
	v := &Value{Type: t, Def: in}
	in.Results = append(in.Results, v)
	return v
}

// DividesIntegers reports whether the instruction is one of the two pure ones
// that must not run on just any arguments.
func (in *Instr) DividesIntegers() bool {
	return (in.Op == Div || in.Op == Rem) && in.Results[0].Type.IsInteger()
}

// Receivers returns the values that a Loop, Break or Continue passes its arguments on to, and otherwise nil.
func (in *Instr) Receivers() []*Value {
	switch {
	case in.Op == Loop:
		return in.Regions[0].Params
	case in.Target == nil:
		return nil
	case in.Op == Continue:
		return in.Target.Regions[0].Params
	}
	return in.Target.Results
}

// Accessed returns the values that a Load or Store moves.
func (in *Instr) Accessed() []*Value {
	if in.Op == Store {
		return in.Args[1:]
	}
	return in.Results
}

// All yields the instruction and all that it contains, in program order.
func (in *Instr) All() iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) { in.walk(yield) }
}

// All yields the region's instructions and all that they contain, in program order.
func (r *Region) All() iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) { r.walk(yield) }
}

func (in *Instr) walk(yield func(*Instr) bool) bool {
	if !yield(in) {
		return false
	}
	for _, r := range in.Regions {
		if !r.walk(yield) {
			return false
		}
	}
	return true
}

func (r *Region) walk(yield func(*Instr) bool) bool {
	for _, in := range r.Instrs {
		if !in.walk(yield) {
			return false
		}
	}
	return true
}

// Last returns the instruction that ends the region.
func (r *Region) Last() *Instr { return r.Instrs[len(r.Instrs)-1] }

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
