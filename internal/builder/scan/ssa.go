package scan

import (
	"cmp"
	"go/types"
	"iter"
	"slices"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/ssa/ssautil"
)

// functionsOf returns the packages' functions, generic ones once for each instantiation.
func functionsOf(users []*packages.Package) (functions []*ssa.Function) {
	program, _ := ssautil.Packages(users, ssa.InstantiateGenerics)
	program.Build()
	for f := range ssautil.AllFunctions(program) {
		if f.Blocks != nil && f.TypeParams().Len() == len(f.TypeArgs()) && !slices.ContainsFunc(f.TypeArgs(), isOpen) {
			functions = append(functions, f)
		}
	}
	slices.SortFunc(functions, func(a, b *ssa.Function) int { return cmp.Compare(a.String(), b.String()) })
	return functions
}

// isOpen reports whether a type argument depends on a type parameter.
func isOpen(t types.Type) bool {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return slices.ContainsFunc(slices.Collect(t.TypeArgs().Types()), isOpen)
	case interface{ Elem() types.Type }:
		return isOpen(t.Elem())
	case *types.TypeParam:
		return true
	}
	return false
}

// callOf returns the call that a value is a result of, and the full name of its function.
func callOf(s site) (*ssa.CallCommon, string) {
	v := s.Value
	if extract, ok := v.(*ssa.Extract); ok {
		v = extract.Tuple
	}
	if call, ok := v.(*ssa.Call); ok {
		return &call.Call, calleeName(&call.Call)
	}
	return nil, ""
}

func calleeName(call *ssa.CallCommon) string {
	callee := call.StaticCallee()
	if callee == nil {
		return ""
	}
	return cmp.Or(callee.Origin(), callee).String()
}

func sitesOf(values []ssa.Value, calls *frame) []site {
	sites := make([]site, len(values))
	for i, v := range values {
		sites[i] = site{v, calls}
	}
	return sites
}

// instructions yields those of one kind.
func instructions[T ssa.Instruction](functions []*ssa.Function) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, f := range functions {
			for _, block := range f.Blocks {
				for _, in := range block.Instrs {
					if in, ok := in.(T); ok && !yield(in) {
						return
					}
				}
			}
		}
	}
}
