package frontend

import (
	"go/types"
	"slices"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

const (
	modulePath = "github.com/anywarp/anywarp"
	simtPath   = modulePath + "/simt"
	math64Path = modulePath + "/internal/kernels/math64"
)

// maxLeaves is the most numbers in a value that is copied whole.
const maxLeaves = 4096

// A leaf is one scalar within a Go value.
type leaf struct {
	typ    ir.Type
	offset int
	blank  bool // in a field named _, which comparisons ignore
}

var basicTypes = map[types.BasicKind]ir.Type{
	types.Bool: ir.Bool, types.Float32: ir.F32, types.Float64: ir.F64, types.Complex64: ir.F32, types.Complex128: ir.F64,
	types.Int8: ir.I8, types.Int16: ir.I16, types.Int32: ir.I32, types.Int64: ir.I64, types.Int: ir.I64,
	types.Uint8: ir.U8, types.Uint16: ir.U16, types.Uint32: ir.U32, types.Uint64: ir.U64, types.Uint: ir.U64, types.Uintptr: ir.U64,
}

// leavesOf returns the scalars of a type, in memory order. A func has none.
func (l *lowerer) leavesOf(t types.Type) []leaf {
	leaves, ok := l.leafCache[t]
	if !ok {
		l.requireSubset(t, nil)
		if leaves = l.appendLeaves(nil, t, leaf{}); len(leaves) > maxLeaves {
			l.refuse("a copy of "+typeName(t), "it is too large, so declare it with var, and pass a pointer or a slice")
		}
		l.leafCache[t] = leaves
	}
	return leaves
}

func (l *lowerer) appendLeaves(leaves []leaf, t types.Type, start leaf) []leaf {
	add := func(types ...ir.Type) {
		for i, t := range types {
			leaves = append(leaves, leaf{t, start.offset + i*t.Size(), start.blank})
		}
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		if scalar := basicTypes[u.Kind()]; isComplex(u) {
			add(scalar, scalar)
		} else {
			add(scalar)
		}
	case *types.Pointer:
		add(ir.Ptr)
	case *types.Slice:
		add(ir.Ptr, ir.I64, ir.I64)
	case *types.Array:
		for i, size := 0, l.sizeOf(u.Elem()); i < int(u.Len()) && size > 0 && len(leaves) <= maxLeaves; i++ {
			leaves = l.appendLeaves(leaves, u.Elem(), leaf{offset: start.offset + i*size, blank: start.blank})
		}
	case *types.Struct:
		for i, offset := range l.offsetsOf(u) {
			field := u.Field(i)
			leaves = l.appendLeaves(leaves, field.Type(), leaf{offset: start.offset + int(offset), blank: start.blank || field.Name() == "_"})
		}
	}
	return leaves
}

// requireSubset fails unless a device can hold the type. Funcs may stand
// alone, but not within the given outer types.
func (l *lowerer) requireSubset(t types.Type, outer []types.Type) {
	if slices.Contains(outer, t) {
		return
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		if _, ok := basicTypes[u.Kind()]; ok {
			return
		}
		if u.Kind() == types.Invalid {
			l.unresolved("a type")
		}
		l.refuse("type "+typeName(t), "use numbers, or a slice of bytes for text")
	case *types.Signature:
		if len(outer) > 0 {
			l.refuse("a func inside "+typeName(outer[0]), "pass the func as an argument of its own")
		}
	case *types.Struct:
		for field := range u.Fields() {
			l.requireSubset(field.Type(), append(outer, t))
		}
	case *types.Map:
		l.refuse("maps", "use a slice")
	case *types.Chan:
		l.refuse("channels", "use shared memory and Sync, or atomics")
	case *types.Interface:
		l.refuse("interfaces", "use a type parameter")
	case interface{ Elem() types.Type }:
		l.requireSubset(u.Elem(), append(outer, t))
	}
}

// requirePlain fails unless the type holds only numbers and bools.
func (l *lowerer) requirePlain(t types.Type, what string) {
	if isFunc(t) || slices.ContainsFunc(l.leavesOf(t), func(f leaf) bool { return f.typ == ir.Ptr }) {
		l.fail("%s has type %s, but may hold only numbers and bools", what, typeName(t))
	}
}

func (l *lowerer) unresolved(what string) {
	l.fail("%s here depends on something that is not registered as device code; "+
		"embed the file that declares it, or register its package", what)
}

func (l *lowerer) tupleLeaves(tuple *types.Tuple) []ir.Type {
	var leaves []ir.Type
	for v := range tuple.Variables() {
		for _, f := range l.leavesOf(v.Type()) {
			leaves = append(leaves, f.typ)
		}
	}
	return leaves
}

func (l *lowerer) sizeOf(t types.Type) int {
	if _, checked := l.leafCache[t]; !checked {
		l.requireSubset(t, nil)
	}
	return int(l.Sizes.Sizeof(t))
}

func (l *lowerer) offsetsOf(s *types.Struct) []int64 {
	l.requireSubset(s, nil)
	return l.Sizes.Offsetsof(slices.Collect(s.Fields()))
}

func isThread(t types.Type) bool {
	named, ok := t.(*types.Named)
	return ok && named.Obj().Name() == "Thread" && named.Obj().Pkg().Path() == simtPath
}

func is[T types.Type](t types.Type) bool {
	_, ok := t.Underlying().(T)
	return ok
}

func isFunc(t types.Type) bool { return is[*types.Signature](t) }

func isComplex(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsComplex != 0
}

// elemOf returns the element type of a pointer, slice or array.
func elemOf(t types.Type) types.Type { return t.Underlying().(interface{ Elem() types.Type }).Elem() }

func typeName(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }
