package main

import (
	"fmt"
	"slices"

	"github.com/anywarp/anywarp/internal/compiler"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/compiler/opt"
	"github.com/anywarp/anywarp/internal/formula"
	_ "github.com/anywarp/anywarp/internal/kernels/scalar" // registers its source, and simt's
)

// mathKernels compiles the float32 functions of package simt, and GELU.
func mathKernels() (catalog, error) {
	ops := []formula.Op{formula.Pow, formula.Atan2, formula.Hypot, formula.GELU}
	for op := formula.Cbrt; op <= formula.Erfc; op++ {
		ops = append(ops, op)
	}
	var c catalog
	for _, op := range ops {
		path, name := "github.com/anywarp/anywarp/simt", op.String()
		if op == formula.GELU {
			path, name = "github.com/anywarp/anywarp/internal/kernels/scalar", "GELUFloat32"
		}
		f, err := compiler.Straighten(path, name)
		if err != nil {
			return nil, err
		}
		bailAtCalls(f)
		for _, in := range f.Body.Instrs {
			if !in.Op.IsPure() && in.Op != ir.Return {
				return nil, fmt.Errorf("%v does not come out as straight-line code:\n%v", op, f)
			}
		}
		results := f.Body.Last().Args
		k := kernel{
			name:    lowerFirst(op.String()) + single.name,
			slots:   []string{kernelSlot(single, op)},
			params:  f.Body.Params,
			result:  results[0],
			inexact: true,
		}
		if !results[1].IsConst {
			k.bail = results[1]
		}
		c = append(c, k)
	}
	return c, nil
}

// bailAtCalls gives f a second result, which is true where it would have called
// a slow path. With the calls gone, its remaining branches become selects.
func bailAtCalls(f *ir.Func) {
	block := &ir.Instr{Op: ir.Block, Regions: []*ir.Region{{Instrs: f.Body.Instrs}}}
	exit := func(result *ir.Value, bail bool) *ir.Instr {
		return &ir.Instr{Op: ir.Break, Target: block, Args: []*ir.Value{result, ir.Truth(bail)}}
	}
	for _, construct := range slices.Collect(block.All()) {
		for _, r := range construct.Regions {
			if i := slices.IndexFunc(r.Instrs, func(in *ir.Instr) bool { return in.Op == ir.Call }); i >= 0 {
				r.Instrs = append(r.Instrs[:i], exit(ir.Float(ir.F32, 0), true))
			} else if last := r.Last(); last.Op == ir.Return {
				*last = *exit(last.Args[0], false)
			}
		}
	}
	f.Results = []ir.Type{ir.F32, ir.Bool}
	f.Body.Instrs = []*ir.Instr{block, {Op: ir.Return, Args: []*ir.Value{block.AddResult(ir.F32), block.AddResult(ir.Bool)}}}
	opt.Straighten(f)
}
