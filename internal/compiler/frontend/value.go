package frontend

import (
	"go/constant"
	"go/types"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// maxLocalBytes is the largest variable. Every resident thread has its own, so
// this is already gigabytes on a large GPU.
const maxLocalBytes = 64 << 10

// A value is a Go value during lowering. It is in memory at addr, or else it
// is its leaves, or else it is a func.
type value struct {
	typ    types.Type
	addr   *ir.Value
	leaves []*ir.Value
	call   func(args []value) []value // lowers a call at the current point
}

func scalarValue(t types.Type, v *ir.Value) value { return value{typ: t, leaves: []*ir.Value{v}} }

func signatureOf(fn value) *types.Signature { return fn.typ.Underlying().(*types.Signature) }

// fromLeaves makes a value by asking for each of its scalars.
func (l *lowerer) fromLeaves(t types.Type, next func(ir.Type) *ir.Value) value {
	v := value{typ: t}
	for _, f := range l.leavesOf(t) {
		v.leaves = append(v.leaves, next(f.typ))
	}
	return v
}

func (l *lowerer) zero(t types.Type) value {
	if isFunc(t) {
		l.refuse("a nil func", "give the variable its function where it is declared")
	}
	return l.fromLeaves(t, func(t ir.Type) *ir.Value { return ir.Const(t, 0) })
}

// nilFunc returns a func that is refused only if it is called.
func (l *lowerer) nilFunc(t types.Type) value {
	return value{typ: t, call: func([]value) []value { return []value{l.zero(t)} }}
}

func (l *lowerer) constant(t types.Type, c constant.Value) value {
	if c.Kind() == constant.Unknown {
		l.unresolved("a constant")
	}
	parts := []constant.Value{c}
	if isComplex(t) {
		parts = []constant.Value{constant.Real(c), constant.Imag(c)}
	}
	v := value{typ: t}
	for i, f := range l.leavesOf(t) {
		v.leaves = append(v.leaves, scalarConstant(f.typ, parts[i]))
	}
	return v
}

func scalarConstant(t ir.Type, c constant.Value) *ir.Value {
	// A constant is never negative zero, even one too small to represent.
	switch {
	case t == ir.Bool:
		return ir.Truth(constant.BoolVal(c))
	case t == ir.F32:
		x, _ := constant.Float32Val(constant.ToFloat(c))
		return ir.Float(t, float64(x)+0)
	case t == ir.F64:
		x, _ := constant.Float64Val(constant.ToFloat(c))
		return ir.Float(t, x+0)
	case t.IsSigned():
		n, _ := constant.Int64Val(constant.ToInt(c))
		return ir.Const(t, uint64(n))
	}
	n, _ := constant.Uint64Val(constant.ToInt(c))
	return ir.Const(t, n)
}

// load returns the value as it is now, out of memory.
func (l *lowerer) load(v value) value {
	if v.addr == nil {
		return v
	}
	if l.sought != nil {
		l.sought.check() // v is a pointer or a slice on the way there
	}
	loaded := value{typ: v.typ}
	for _, f := range l.leavesOf(v.typ) {
		loaded.leaves = append(loaded.leaves, l.b.Load(f.typ, l.b.Offset(v.addr, f.offset)))
	}
	return loaded
}

// store writes a loaded value to a place in memory.
func (l *lowerer) store(place, v value) {
	for i, f := range l.leavesOf(place.typ) {
		l.b.Store(l.b.Offset(place.addr, f.offset), v.leaves[i])
	}
}

// allocate returns new memory for a t, contents undefined.
func (l *lowerer) allocate(t types.Type) value {
	if isFunc(t) {
		l.refuse("a func variable that changes", "give it one value where it is declared, or branch around the calls")
	}
	size := l.sizeOf(t)
	if size > maxLocalBytes {
		l.fail("a variable of type %s takes %d bytes in every thread, and the limit is %d; use an array argument", typeName(t), size, maxLocalBytes)
	}
	return value{typ: t, addr: l.b.Append(&ir.Instr{Op: ir.Local, Imm: size}, ir.Ptr)[0]}
}

// spill returns the value in memory, copying it there if need be.
func (l *lowerer) spill(v value) value {
	if v.addr != nil {
		return v
	}
	place := l.allocate(v.typ)
	l.store(place, v)
	return place
}

// clear zeroes a place. Arrays take a loop, which is unrolled if they are short.
func (l *lowerer) clear(place value) {
	switch u := place.typ.Underlying().(type) {
	case *types.Array:
		l.clearElements(place.addr, u.Elem(), ir.Int(int(u.Len())))
	case *types.Struct:
		for i := range u.NumFields() {
			l.clear(l.field(place, i))
		}
	default:
		l.store(place, l.zero(place.typ))
	}
}

func (l *lowerer) clearElements(first *ir.Value, elem types.Type, n *ir.Value) {
	l.count(n, func(_ *ir.Instr, i *ir.Value) { l.clear(l.elementAt(first, elem, i)) })
}

// count builds a loop over the integers from 0 up to n.
func (l *lowerer) count(n *ir.Value, body func(loop *ir.Instr, i *ir.Value)) {
	b := l.b
	b.Loop([]*ir.Value{ir.Const(n.Type, 0)}, nil, func(loop *ir.Instr, carried []*ir.Value) {
		i := carried[0]
		b.BreakUnless(b.Op(ir.Lt, i, n), loop)
		body(loop, i)
		b.Continue(loop, b.Op(ir.Add, i, ir.Const(n.Type, 1)))
	})
}

func flatten(values []value) []*ir.Value {
	var leaves []*ir.Value
	for _, v := range values {
		leaves = append(leaves, v.leaves...)
	}
	return leaves
}

func (l *lowerer) unflatten(tuple *types.Tuple, leaves []*ir.Value) []value {
	var values []value
	for v := range tuple.Variables() {
		n := len(l.leavesOf(v.Type()))
		values, leaves = append(values, value{typ: v.Type(), leaves: leaves[:n:n]}), leaves[n:]
	}
	return values
}
