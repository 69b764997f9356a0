// Package softfloat replaces the floating-point operations that a device lacks
// with others that give the same results.
package softfloat

import (
	"slices"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// Lacks says what a device cannot do.
type Lacks struct {
	Float64     bool
	ExactDivide bool // correctly rounded Div and Sqrt of F32
}

// Kernel returns an optimised kernel with the same results, without what the
// device lacks. Where that is Float64, each F64 value becomes the U64 of its
// bits, parameters too.
//
// It does not change k, and returns k itself if there is nothing to replace.
func Kernel(k *ir.Kernel, l Lacks) (*ir.Kernel, error) {
	if !slices.ContainsFunc(append(ir.Outlined(&k.Func), &k.Func), l.affects) {
		return k, nil
	}
	var routines library
	if l.Float64 {
		var err error
		if routines, err = loadLibrary(); err != nil {
			return nil, err
		}
	}
	copies := map[*ir.Func]*ir.Func{}
	soften := func(f *ir.Func) {
		c, old := ir.NewCopier(f, l.retype)
		c.Replace = softener{c.Builder, l, routines, copies}.replace
		c.Copy(old.Instrs...)
	}
	for _, f := range ir.Outlined(&k.Func) {
		copies[f] = new(*f)
		soften(copies[f])
	}
	k = new(*k)
	soften(&k.Func)
	return k, nil
}

func (l Lacks) affects(f *ir.Func) bool {
	changes := func(v *ir.Value) bool { return l.retype(v.Type) != v.Type }
	for in := range f.Body.All() {
		if l.isInexact(in) || slices.ContainsFunc(in.Args, changes) || slices.ContainsFunc(in.Results, changes) {
			return true
		}
	}
	return slices.ContainsFunc(f.Body.Params, changes)
}

func (l Lacks) retype(t ir.Type) ir.Type {
	if l.Float64 && t == ir.F64 {
		return ir.U64
	}
	return t
}

func (l Lacks) isInexact(in *ir.Instr) bool {
	return l.ExactDivide && (in.Op == ir.Div || in.Op == ir.Sqrt) && in.Results[0].Type == ir.F32
}
