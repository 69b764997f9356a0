package frontend

import (
	"go/ast"
	"go/types"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// A sequence is the elements of a slice, or of an array in memory.
type sequence struct {
	elem                    types.Type
	first, length, capacity *ir.Value
}

func (l *lowerer) sequenceOf(v value) sequence {
	v = l.pointee(v)
	if array, ok := v.typ.Underlying().(*types.Array); ok {
		n := ir.Int(int(array.Len()))
		return sequence{array.Elem(), l.spill(v).addr, n, n}
	}
	parts := l.load(v).leaves
	return sequence{elemOf(v.typ), parts[0], parts[1], parts[2]}
}

func (s sequence) as(t types.Type) value {
	return value{typ: t, leaves: []*ir.Value{s.first, s.length, s.capacity}}
}

func (l *lowerer) elementAt(first *ir.Value, elem types.Type, i *ir.Value) value {
	return value{typ: elem, addr: l.b.Element(first, i, l.sizeOf(elem))}
}

func (l *lowerer) index(e *ast.IndexExpr) value {
	x := l.expr(e.X)
	if x.call != nil {
		return x // an instantiation, whose name carried the type arguments
	}
	if c := l.Info.Types[e.Index].Value; c != nil && x.addr == nil && is[*types.Array](x.typ) {
		n, i := len(l.leavesOf(elemOf(x.typ))), int(scalarConstant(ir.I64, c).Bits)
		return value{typ: elemOf(x.typ), leaves: x.leaves[i*n : (i+1)*n]}
	}
	l.sizeOf(x.typ) // refuses maps and strings
	i := l.integer(e.Index)
	s := l.sequenceOf(x)
	l.at(e.Lbrack)
	l.checkBelow(ir.IndexRange, ir.Lt, i, s.length)
	return l.elementAt(s.first, s.elem, i)
}

func (l *lowerer) slice(e *ast.SliceExpr) value {
	s := l.sequenceOf(l.expr(e.X))
	low, high, limit := ir.Int(0), s.length, s.capacity
	if e.Low != nil {
		low = l.integer(e.Low)
	}
	if e.High != nil {
		high = l.integer(e.High)
	}
	if e.Max != nil {
		limit = l.integer(e.Max)
	}
	l.at(e.Lbrack)
	l.checkBelow(ir.SliceRange, ir.Le, limit, s.capacity)
	l.checkBelow(ir.SliceRange, ir.Le, high, limit)
	l.checkBelow(ir.SliceRange, ir.Le, low, high)
	s.first = l.elementAt(s.first, s.elem, low).addr
	s.length, s.capacity = l.b.Op(ir.Sub, high, low), l.b.Op(ir.Sub, limit, low)
	return s.as(l.typeOf(e))
}

// integer evaluates an index of any integer type as an int.
func (l *lowerer) integer(e ast.Expr) *ir.Value {
	if c := l.Info.Types[e].Value; c != nil {
		return scalarConstant(ir.I64, c)
	}
	return l.b.Convert(ir.I64, l.scalar(e))
}

// checkBelow compares without sign, so that a negative x fails too.
func (l *lowerer) checkBelow(hazard ir.Hazard, comparison ir.Op, x, limit *ir.Value) {
	l.check(hazard, l.b.Op(comparison, l.b.Convert(ir.U64, x), l.b.Convert(ir.U64, limit)), x, limit)
}
