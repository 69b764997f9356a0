package frontend

import (
	"go/ast"
	"go/types"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

func (l *lowerer) builtin(e *ast.CallExpr) []value {
	name := types.ExprString(ast.Unparen(e.Fun))
	switch name {
	case "make", "append", "delete", "close":
		l.refuse(name, "a kernel cannot allocate, so use a local array, simt.Shared or an array argument")
	case "panic", "recover", "print", "println":
		l.refuse(name, "write what happened to an array argument")
	case "new":
		if l.Info.Types[e.Args[0]].IsType() {
			place := l.allocate(l.typeOf(e.Args[0]))
			l.clear(place)
			return []value{l.addressOf(place)}
		}
		return []value{l.addressOf(l.eval(e.Args[0]))}
	case "len", "cap":
		return []value{scalarValue(types.Typ[types.Int], l.length(l.expr(e.Args[0]), name == "cap"))}
	}

	count := len(e.Args)
	if tuple, ok := l.Info.TypeOf(e.Args[0]).(*types.Tuple); ok {
		count = tuple.Len()
	}
	args := l.evalAll(make([]types.Type, count), e.Args)
	if name == "clear" {
		s := l.sequenceOf(args[0])
		l.clearElements(s.first, s.elem, s.length)
		return nil
	}
	leaves := flatten(args)
	switch name {
	case "real":
		leaves = leaves[:1]
	case "imag":
		leaves = leaves[1:]
	case "min":
		leaves = l.reduce(ir.Min, leaves)
	case "max":
		leaves = l.reduce(ir.Max, leaves)
	case "copy":
		leaves = []*ir.Value{l.copyElements(l.sequenceOf(args[0]), l.sequenceOf(args[1]))}
	}
	return []value{{typ: l.typeOf(e), leaves: leaves}}
}

func (l *lowerer) length(v value, capacity bool) *ir.Value {
	t := v.typ
	if is[*types.Pointer](t) {
		t = elemOf(t)
	}
	switch array, isArray := t.Underlying().(*types.Array); {
	case isArray:
		return ir.Int(int(array.Len()))
	case capacity:
		return l.sequenceOf(v).capacity
	}
	return l.sequenceOf(v).length
}

func (l *lowerer) reduce(op ir.Op, operands []*ir.Value) []*ir.Value {
	result := operands[0]
	for _, v := range operands[1:] {
		result = l.b.Op(op, result, v)
	}
	return []*ir.Value{result}
}

// copyElements runs backward when dst lies above src, in case they overlap.
func (l *lowerer) copyElements(dst, src sequence) *ir.Value {
	b := l.b
	n := b.Op(ir.Min, dst.length, src.length)
	backward, last := b.Op(ir.Lt, src.first, dst.first), b.Op(ir.Sub, n, ir.Int(1))
	l.count(n, func(_ *ir.Instr, i *ir.Value) {
		i = b.Op(ir.Select, backward, b.Op(ir.Sub, last, i), i)
		l.store(l.elementAt(dst.first, dst.elem, i), l.load(l.elementAt(src.first, src.elem, i)))
	})
	return n
}
