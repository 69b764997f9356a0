package frontend

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/compiler/loader"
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

// typeOf returns the concrete type of an expression in the current frame.
func (l *lowerer) typeOf(e ast.Expr) types.Type {
	t := l.Info.TypeOf(e)
	if t == nil {
		l.unresolved(types.ExprString(e))
	}
	return l.substitute(types.Default(t), l.typeArgs)
}

// substitute replaces the type parameters in t.
func (l *lowerer) substitute(t types.Type, args loader.TypeArgs) types.Type {
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		if args[t] == nil {
			l.fail("type argument %s does not follow from the function's signature; "+
				"use it in a parameter, or pass a plain function that calls this one", t)
		}
		return args[t]
	case *types.Named:
		return l.substituteNamed(t, args)
	case *types.Pointer:
		return types.NewPointer(l.substitute(t.Elem(), args))
	case *types.Slice:
		return types.NewSlice(l.substitute(t.Elem(), args))
	case *types.Array:
		return types.NewArray(l.substitute(t.Elem(), args), t.Len())
	case *types.Struct:
		return types.NewStruct(l.substituteVars(slices.Collect(t.Fields()), args), nil)
	case *types.Tuple:
		return types.NewTuple(l.substituteVars(slices.Collect(t.Variables()), args)...)
	case *types.Signature:
		params, results := l.substitute(t.Params(), args), l.substitute(t.Results(), args)
		return types.NewSignatureType(nil, nil, nil, params.(*types.Tuple), results.(*types.Tuple), t.Variadic())
	default:
		return t
	}
}

func (l *lowerer) substituteNamed(t *types.Named, args loader.TypeArgs) types.Type {
	// A type declared inside a generic function may use that function's type
	// parameters. It has no methods of its own, so its structure is all of it.
	if isLocal := t.Obj().Pkg() != nil && t.Obj().Parent() != t.Obj().Pkg().Scope(); isLocal && len(args) > 0 {
		if slices.Contains(l.expanding, t) {
			l.refuse("recursive type "+t.Obj().Name()+" inside a generic function", "declare it at the top level")
		}
		l.expanding = append(l.expanding, t)
		defer func() { l.expanding = l.expanding[:len(l.expanding)-1] }()
		return l.substitute(t.Underlying(), args)
	}
	if t.TypeArgs().Len() == 0 {
		return t
	}
	instance, _ := types.Instantiate(nil, t.Origin(), l.substituteList(t.TypeArgs(), args), false) // fails only when validating
	return instance
}

func (l *lowerer) substituteList(list *types.TypeList, args loader.TypeArgs) []types.Type {
	var substituted []types.Type
	for t := range list.Types() {
		substituted = append(substituted, l.substitute(t, args))
	}
	return substituted
}

func (l *lowerer) substituteVars(vars []*types.Var, args loader.TypeArgs) []*types.Var {
	for i, v := range vars {
		vars[i] = types.NewField(v.Pos(), v.Pkg(), v.Name(), l.substitute(v.Type(), args), v.Embedded())
	}
	return vars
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
