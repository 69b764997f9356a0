package frontend

import (
	"go/ast"
	"go/types"
	"slices"
)

// A part is one element of a composite literal.
type part struct {
	typ    types.Type
	offset int
	expr   ast.Expr
}

// partsOf returns a literal's elements, and the type of the memory that they
// lie in: for a slice, its backing array.
func (l *lowerer) partsOf(t types.Type, literal *ast.CompositeLit) (parts []part, memory types.Type) {
	l.sizeOf(t) // refuses maps
	s, isStruct := t.Underlying().(*types.Struct)
	i, length := 0, 0
	for _, e := range literal.Elts {
		if pair, ok := e.(*ast.KeyValueExpr); ok {
			if e = pair.Value; isStruct {
				i = slices.IndexFunc(slices.Collect(s.Fields()), func(f *types.Var) bool { return f.Name() == pair.Key.(*ast.Ident).Name })
			} else {
				i = int(l.integer(pair.Key).Bits)
			}
		}
		if isStruct {
			parts = append(parts, part{s.Field(i).Type(), int(l.offsetsOf(s)[i]), e})
		} else {
			parts = append(parts, part{elemOf(t), i * l.sizeOf(elemOf(t)), e})
		}
		i++
		length = max(length, i)
	}
	if is[*types.Slice](t) {
		return parts, types.NewArray(elemOf(t), int64(length))
	}
	return parts, t
}

func (l *lowerer) composite(literal *ast.CompositeLit) value {
	t := l.typeOf(literal)
	// Within another literal, {...} may stand for &T{...}.
	isPointer := is[*types.Pointer](t)
	if isPointer {
		t = elemOf(t)
	}
	parts, memory := l.partsOf(t, literal)
	v, leaves := l.zero(memory), l.leavesOf(memory)
	for _, p := range parts {
		first, _ := slices.BinarySearchFunc(leaves, p.offset, func(f leaf, offset int) int { return f.offset - offset })
		copy(v.leaves[first:], l.evalAs(p.typ, p.expr).leaves)
	}
	if is[*types.Slice](t) {
		v = l.sequenceOf(v).as(t)
	}
	if isPointer {
		return l.addressOf(v)
	}
	return v
}

// sliceOf puts the arguments of a variadic call into a slice.
func (l *lowerer) sliceOf(t types.Type, elements []value) value {
	if len(elements) == 0 {
		return l.zero(t)
	}
	return l.sequenceOf(value{typ: types.NewArray(elemOf(t), int64(len(elements))), leaves: flatten(elements)}).as(t)
}
