package scan

import (
	"fmt"
	"go/constant"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/compiler"
	"github.com/anywarp/anywarp/internal/compiler/frontend"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/compiler/loader"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/portable"
)

// A variant is all that the code of a launch depends on, but its arrays' alignment.
type variant struct {
	fn        *ssa.Function
	unchecked bool
	block     [3]int
	funcs     []*ssa.Function
}

var overBlock = [3]int{engine.OverThreads, 1, 1}

// launch compiles whatever a call of Kernel.Launch may run.
func (s *scanner) launch(call ssa.CallInstruction) error {
	args := call.Common().Args
	for _, calls := range s.contexts(call) {
		kernel, geometry, rest := site{args[0], calls}, site{args[2], calls}, site{args[3], calls}
		blocks := s.blocks(call, geometry)
		for _, origin := range s.origins(kernel) {
			made, name := callOf(origin)
			if name != kernelPath+".New" {
				if !isNil(origin) {
					s.miss(call, "cannot tell which kernel is launched")
				}
				continue
			}
			s.launched[made] = true
			for _, v := range s.made(call, made, origin.calls) {
				for _, v.funcs = range s.funcArgs(call, v.fn, rest) {
					for _, v.block = range blocks {
						if err := s.compile(v); err != nil {
							return err
						}
					}
				}
			}
		}
	}
	return nil
}

// unlaunched compiles for Over, if that may suit it, a kernel whose launches are out of sight.
func (s *scanner) unlaunched(call ssa.CallInstruction) error {
	if s.launched[call.Common()] {
		return nil
	}
	for _, v := range s.made(call, call.Common(), nil) {
		if v.block = overBlock; len(funcParams(v.fn)) > 0 {
			s.miss(call, "no launch of %s is in sight, to supply its func arguments", v.fn.Name())
			continue
		}
		p, err := s.compiler(v, false)(&backend.Info{WarpSize: 32})
		if err != nil {
			return err
		}
		if !p.IR.Uses.Each.IsValid() || p.IR.Uses.Position.IsValid() || p.IR.Uses.Cooperation.IsValid() {
			s.miss(call, "no launch of %s is in sight, to give the shape of its blocks", v.fn.Name())
			continue
		}
		s.miss(call, "no launch of %s is in sight, so it is built only for Over", v.fn.Name())
		if err := s.compile(v); err != nil {
			return err
		}
	}
	return nil
}

// made returns the kernels that a call of kernel.New may make.
func (s *scanner) made(at ssa.CallInstruction, call *ssa.CallCommon, calls *frame) (variants []variant) {
	fns, all := functions(s.origins(site{call.Args[0], calls}))
	if !all {
		s.miss(at, "cannot tell which function the kernel is made of")
	}
	var settings []bool
	for _, options := range s.origins(site{call.Args[1], calls}) {
		isUnchecked := func(option site) bool { _, name := callOf(option); return name == kernelPath+".Unchecked" }
		switch {
		case isNil(options):
			settings = append(settings, false)
		case slices.ContainsFunc(s.parts(options, anyIndex), isUnchecked):
			settings = append(settings, true)
		default:
			settings = append(settings, false, true)
		}
	}
	for _, fn := range fns {
		for _, unchecked := range settings {
			variants = append(variants, variant{fn: fn, unchecked: unchecked})
		}
	}
	return variants
}

// blocks returns the shapes of block that a geometry may have.
func (s *scanner) blocks(at ssa.CallInstruction, geometry site) (blocks [][3]int) {
	for _, origin := range s.origins(geometry) {
		switch call, name := callOf(origin); name {
		case kernelPath + ".Over":
			blocks = append(blocks, overBlock)
		case kernelPath + ".Grid":
			for _, x := range s.threads(at, s.origins(origin.at(call.Args[1]))) {
				blocks = append(blocks, [3]int{x, 1, 1})
			}
		case kernelPath + ".Grid3":
			for _, dim := range s.origins(origin.at(call.Args[1])) {
				for _, b := range product(s.threads(at, s.parts(dim, 0)), s.threads(at, s.parts(dim, 1)), s.threads(at, s.parts(dim, 2))) {
					blocks = append(blocks, [3]int(b))
				}
			}
		default:
			s.miss(at, "cannot tell the geometry")
		}
	}
	// No device launches a larger one.
	return slices.DeleteFunc(blocks, func(b [3]int) bool { return b[0]*b[1]*b[2] > ir.MaxThreads })
}

func (s *scanner) threads(at ssa.CallInstruction, origins []site) (counts []int) {
	all := len(origins) > 0
	for _, origin := range origins {
		c, ok := origin.Value.(*ssa.Const)
		if all = all && ok; ok && c.Value != nil && c.Value.Kind() == constant.Int && c.Int64() > 0 && c.Int64() <= ir.MaxThreads {
			counts = append(counts, int(c.Int64()))
		}
	}
	if !all {
		s.miss(at, "the number of threads in a block is not a constant")
	}
	return counts
}

// funcArgs returns each list of funcs that a launch's arguments may give a kernel.
func (s *scanner) funcArgs(at ssa.CallInstruction, kernel *ssa.Function, args site) (lists [][]*ssa.Function) {
	for _, array := range s.origins(args) {
		var choices [][]*ssa.Function
		for _, i := range funcParams(kernel) {
			fns, all := functions(s.parts(array, i-1)) // the simt.Thread is no argument
			if !all {
				s.miss(at, "cannot tell which function is argument %d of %s", i, kernel.Name())
			}
			param := kernel.Signature.Params().At(i).Type()
			choices = append(choices, slices.DeleteFunc(fns, func(f *ssa.Function) bool { return !types.AssignableTo(f.Signature, param) }))
		}
		lists = append(lists, product(choices...)...)
	}
	return lists
}

func funcParams(f *ssa.Function) (indexes []int) {
	for i, param := range slices.Collect(f.Signature.Params().Variables()) {
		if _, ok := param.Type().Underlying().(*types.Signature); ok {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// product returns every way to take one from each list.
func product[T any](lists ...[]T) [][]T {
	if len(lists) == 0 {
		return [][]T{nil}
	}
	var all [][]T
	for _, first := range lists[0] {
		for _, rest := range product(lists[1:]...) {
			all = append(all, append([]T{first}, rest...))
		}
	}
	return all
}

// compile adds a variant, both for whole arrays and for views that start anywhere.
func (s *scanner) compile(v variant) error {
	if !s.isNew(v) {
		return nil
	}
	for _, aligned := range []bool{true, false} {
		k, err := portable.New(s.compiler(v, aligned))
		if err != nil {
			return fmt.Errorf("kernel %s: %w", v.fn.Name(), err)
		}
		s.kernels = append(s.kernels, k)
	}
	return nil
}

func (s *scanner) compiler(v variant, aligned bool) portable.Compiler {
	return func(info *backend.Info) (backend.Program, error) {
		spec := frontend.Spec{Func: loader.Ref{Value: s.declaration(v.fn)}, Block: v.block, WarpSize: info.WarpSize, Aligned: aligned}
		for _, f := range v.funcs {
			spec.Funcs = append(spec.Funcs, frontend.FuncArg{Go: s.declaration(f)})
		}
		k, err := compiler.Kernel(spec, compiler.ChecksFor(info.Checker, v.unchecked))
		return backend.Program{IR: k}, err
	}
}
