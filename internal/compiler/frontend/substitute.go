package frontend

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/anywarp/anywarp/internal/compiler/loader"
)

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
