package cfamily

import (
	"fmt"
	"math"
	"strconv"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// builtin returns C's own name for a type.
func (m *module) builtin(t ir.Type) string {
	switch t {
	case ir.F32:
		return "float"
	case ir.F64:
		return "double"
	case ir.I8:
		return "signed char"
	}
	name := [...]string{1: "char", 2: "short", 4: "int", 8: m.long}[t.Size()]
	if t.IsSigned() {
		return name
	}
	return "unsigned " + name
}

// typ returns the name of a number type, which is the IR's own.
func (m *module) typ(t ir.Type) string {
	if m.isNew(t.String()) {
		fmt.Fprintf(&m.types, "typedef %s %s __attribute__((may_alias));\n", m.builtin(t), t)
	}
	return t.String()
}

func (m *module) vectorType(t ir.Type, length int) string {
	name := fmt.Sprintf("%sx%d", t, length)
	if m.isNew(name) {
		fmt.Fprintf(&m.types, "typedef %s %s __attribute__((ext_vector_type(%d), may_alias));\n", m.builtin(t), name, length)
	}
	return name
}

// stored returns the type that stands for t in memory.
func stored(t ir.Type) ir.Type {
	if t.IsFloat() {
		return t
	}
	return t.Unsigned()
}

// held returns the C type of a variable that holds a number or a Bool.
func (m *module) held(t ir.Type) string {
	if t == ir.Bool {
		return "bool"
	}
	return m.typ(stored(t))
}

// signed gives a held value its sign, if its type has one.
func (m *module) signed(t ir.Type, x string) string {
	if t.IsSigned() {
		return "(" + m.typ(t) + ")" + x
	}
	return x
}

func (m *module) constant(t ir.Type, bits uint64) string {
	switch {
	case t == ir.Bool:
		return strconv.FormatBool(bits != 0)
	case t.IsFloat():
		return m.floatConstant(t, bits)
	}
	suffix := "u"
	if t.Size() == 8 {
		suffix = m.suffix
	}
	const readable = 1 << 16
	if n := int64(bits); -readable < n && n < 0 && t.Size() >= 4 {
		return fmt.Sprintf("(%d%s)", n, suffix)
	}
	if bits = t.Unsigned().Canonical(bits); bits < readable {
		return fmt.Sprintf("%d%s", bits, suffix)
	}
	return fmt.Sprintf("%#x%s", bits, suffix)
}

// floatConstant is exact: hexadecimal leaves the compiler nothing to round.
func (m *module) floatConstant(t ir.Type, bits uint64) string {
	x, suffix := math.Float64frombits(bits), ""
	if t == ir.F32 {
		x, suffix = float64(math.Float32frombits(uint32(bits))), "f"
	}
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return m.bitcast(t, m.constant(t.Unsigned(), bits))
	case math.Signbit(x):
		return fmt.Sprintf("(%x%s)", x, suffix)
	}
	return fmt.Sprintf("%x%s", x, suffix)
}

func (e *emitter) name(v *ir.Value) string {
	if e.names[v] == "" {
		e.names[v] = fmt.Sprintf("v%d", len(e.names))
	}
	return e.names[v]
}

// value returns an expression that needs no parentheses to be an operand.
func (e *emitter) value(v *ir.Value) string {
	switch {
	case v.Type == ir.Ptr:
		return e.pointer(v, e.spaceOf(v))
	case v.Type.IsFloat() && v.Is(0) && e.hiddenZero != "":
		e.hidesZero = true
		return e.bitcast(v.Type, "("+e.typ(v.Type.Unsigned())+")zero")
	case v.IsConst:
		return e.constant(v.Type, v.Bits)
	}
	return e.name(v)
}

// valueFor returns v in the form that the receiver holds.
func (e *emitter) valueFor(receiver, v *ir.Value) string {
	if v.Type == ir.Ptr {
		return e.pointer(v, e.spaceOf(receiver))
	}
	return e.value(v)
}

// typeOf returns what precedes a name in the declaration of a variable like v.
func (e *emitter) typeOf(v *ir.Value) string {
	if v.Type == ir.Ptr && e.spaceOf(v) != numeric {
		return e.pointerTo(e.typ(ir.U8), e.spaceOf(v))
	}
	return e.held(v.Type) + " "
}

func (e *emitter) declaration(v *ir.Value) string { return e.typeOf(v) + e.name(v) }

func (e *emitter) define(v *ir.Value, expression string) {
	e.line("%s = %s;", e.declaration(v), expression)
}

// fromWord returns the statement that defines a scalar parameter from the low end of a word.
func (e *emitter) fromWord(v *ir.Value, word string) string {
	bits := "(" + e.typ(v.Type.Unsigned()) + ")" + word
	if v.Type.IsFloat() {
		bits = e.bitcast(v.Type, bits)
	}
	return e.declaration(v) + " = " + bits + ";"
}
