package frontend

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

var arithmeticOps = map[token.Token]ir.Op{
	token.ADD: ir.Add, token.SUB: ir.Sub, token.MUL: ir.Mul, token.QUO: ir.Div, token.REM: ir.Rem,
	token.AND: ir.And, token.OR: ir.Or, token.XOR: ir.Xor, token.SHL: ir.Shl, token.SHR: ir.Shr,
}

func (l *lowerer) binary(e *ast.BinaryExpr) value {
	switch e.Op {
	case token.LAND, token.LOR:
		return scalarValue(l.typeOf(e), l.shortCircuit(e))
	case token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ:
		return scalarValue(l.typeOf(e), l.comparison(e))
	}
	x := l.term(e.X)
	y := l.rightTerm(e.Op, e.Y)
	l.at(e.OpPos)
	return l.arithmetic(e.Op, x, y)
}

func (l *lowerer) shortCircuit(e *ast.BinaryExpr) *ir.Value {
	settled := ir.Truth(e.Op == token.LOR)
	needed := l.scalar(e.X)
	if e.Op == token.LOR {
		needed = l.b.Op(ir.Not, needed)
	}
	return l.branch(needed, []ir.Type{ir.Bool},
		func(self *ir.Instr) { l.b.Break(self, l.scalar(e.Y)) },
		func(self *ir.Instr) { l.b.Break(self, settled) })[0]
}

func (l *lowerer) comparison(e *ast.BinaryExpr) *ir.Value {
	left, right := e.X, e.Y
	if l.Info.Types[left].IsNil() {
		left, right = right, left
	}
	x := l.eval(left)
	y := l.evalAs(x.typ, right)
	switch b := l.b; e.Op {
	case token.LSS:
		return b.Op(ir.Lt, x.leaves[0], y.leaves[0])
	case token.LEQ:
		return b.Op(ir.Le, x.leaves[0], y.leaves[0])
	case token.GTR:
		return b.Op(ir.Lt, y.leaves[0], x.leaves[0])
	case token.GEQ:
		return b.Op(ir.Le, y.leaves[0], x.leaves[0])
	case token.NEQ:
		return b.Op(ir.Not, l.equal(x, y))
	}
	return l.equal(x, y)
}

func (l *lowerer) equal(x, y value) *ir.Value {
	if is[*types.Slice](x.typ) {
		l.refuse("a comparison of a slice with nil", "test its length")
	}
	equal := ir.Truth(true)
	for i, f := range l.leavesOf(x.typ) {
		if !f.blank {
			equal = l.b.Op(ir.And, equal, l.b.Op(ir.Eq, x.leaves[i], y.leaves[i]))
		}
	}
	return equal
}

// A term is an operand that remembers being a product of floats, so that a sum
// can fuse with it. Going by syntax makes a conversion the barrier that Go says
// it is, and gives the simulator and every device the same roundings.
type term struct {
	value
	factors []*ir.Value
}

func (l *lowerer) term(e ast.Expr) term {
	product, ok := ast.Unparen(e).(*ast.BinaryExpr)
	if !ok || product.Op != token.MUL || l.Info.Types[e].Value != nil {
		return term{value: l.eval(e)}
	}
	x, y := l.eval(product.X), l.eval(product.Y)
	t := term{value: l.arithmetic(token.MUL, term{value: x}, term{value: y})}
	if !isComplex(x.typ) && x.leaves[0].Type.IsFloat() {
		t.factors = []*ir.Value{x.leaves[0], y.leaves[0]}
	}
	return t
}

// rightTerm is term for a right operand. A constant shift count can be any
// untyped number.
func (l *lowerer) rightTerm(op token.Token, e ast.Expr) term {
	if c := l.Info.Types[e].Value; c != nil && (op == token.SHL || op == token.SHR) {
		return term{value: l.constant(types.Typ[types.Uint64], c)}
	}
	return l.term(e)
}

func (l *lowerer) arithmetic(op token.Token, left, right term) value {
	if isComplex(left.typ) {
		return value{typ: left.typ, leaves: l.complexArithmetic(op, left.leaves, right.leaves)}
	}
	b, x, y := l.b, left.leaves[0], right.leaves[0]
	signed := func(v *ir.Value) *ir.Value {
		if op == token.SUB {
			return b.Op(ir.Neg, v)
		}
		return v
	}
	switch isSum := op == token.ADD || op == token.SUB; {
	case isSum && right.factors != nil:
		return scalarValue(left.typ, b.Op(ir.FMA, signed(right.factors[0]), right.factors[1], x))
	case isSum && left.factors != nil:
		return scalarValue(left.typ, b.Op(ir.FMA, left.factors[0], left.factors[1], signed(y)))
	case op == token.AND_NOT:
		op, y = token.AND, b.Op(ir.Not, y)
	case op == token.SHL || op == token.SHR:
		y = l.shiftCount(y)
	case (op == token.QUO || op == token.REM) && y.Type.IsInteger():
		l.check(ir.DivideByZero, b.Op(ir.Ne, y, ir.Const(y.Type, 0)), ir.Int(0), ir.Int(0))
	}
	return scalarValue(left.typ, b.Op(arithmeticOps[op], x, y))
}

func (l *lowerer) shiftCount(count *ir.Value) *ir.Value {
	b := l.b
	l.check(ir.NegativeShift, b.Op(ir.Le, ir.Const(count.Type, 0), count), ir.Int(0), ir.Int(0))
	if count.Type.Size() == 8 {
		count = b.Op(ir.Min, count, ir.Const(count.Type, 64))
	}
	return b.Convert(ir.U32, count)
}

func (l *lowerer) complexArithmetic(op token.Token, x, y []*ir.Value) []*ir.Value {
	b, t := l.b, x[0].Type
	if op == token.ADD || op == token.SUB {
		return []*ir.Value{b.Op(arithmeticOps[op], x[0], y[0]), b.Op(arithmeticOps[op], x[1], y[1])}
	}
	// Go multiplies and divides complex64 in float64, against cancellation.
	var wide []value
	for _, part := range []*ir.Value{x[0], x[1], y[0], y[1]} {
		wide = append(wide, scalarValue(types.Typ[types.Float64], b.Convert(ir.F64, part)))
	}
	name := "multiplyComplex"
	if op == token.QUO {
		name = "divideComplex"
	}
	result := flatten(l.libraryFunction("runtime", name).call(wide))
	return []*ir.Value{b.Convert(t, result[0]), b.Convert(t, result[1])}
}

// conversion lowers T(e).
func (l *lowerer) conversion(t types.Type, e ast.Expr) value {
	operand := l.Info.Types[e]
	switch {
	case operand.IsNil():
		return l.zero(t)
	case operand.Value != nil && is[*types.Basic](t):
		return l.constant(t, operand.Value) // not a constant itself, when T is a type parameter
	}
	x := l.eval(e)
	switch {
	case is[*types.Slice](x.typ) && !is[*types.Slice](t):
		l.sizeOf(t) // refuses strings and interfaces
		array, s := t, l.sequenceOf(x)
		if is[*types.Pointer](t) {
			array = elemOf(t)
		}
		n := ir.Int(int(array.Underlying().(*types.Array).Len()))
		l.check(ir.ArrayLength, l.b.Op(ir.Le, n, s.length), s.length, n)
		if is[*types.Pointer](t) {
			if n.Is(0) { // whether it is nil would tell whether the slice is
				l.refuse("a slice converted to "+typeName(t), "use the slice itself")
			}
			return scalarValue(t, s.first)
		}
		return l.load(value{typ: t, addr: s.first})
	case x.call != nil:
		l.leavesOf(t)
		return value{typ: t, call: x.call}
	}
	converted := value{typ: t}
	for i, f := range l.leavesOf(t) {
		converted.leaves = append(converted.leaves, l.b.Convert(f.typ, x.leaves[i]))
	}
	return converted
}
