//go:build thorough

package conformance_test

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/sim"
	"github.com/anywarp/anywarp/internal/compiler/converge"
	"github.com/anywarp/anywarp/internal/compiler/converge/convergetest"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/compiler/softfloat"
	"github.com/anywarp/anywarp/internal/conformance"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

// A rewriter is a simulator that runs kernels after a pass of the compiler.
type rewriter struct {
	backend.Device
	warpSize int
	checker  bool
	rewrite  func(*ir.Kernel) (*ir.Kernel, error)
}

func (r *rewriter) Info() backend.Info {
	info := r.Device.Info()
	info.Checker = r.checker
	return info
}

func (r *rewriter) Load(p backend.Program) (_ backend.Kernel, err error) {
	if p.IR, err = r.rewrite(p.IR); err != nil {
		return nil, err
	}
	return r.Device.Load(p)
}

// run runs the checks whose names match a pattern.
func (r *rewriter) run(t *testing.T, pattern string) {
	t.Helper()
	r.Device = sim.New(r.warpSize, 0)
	wanted := regexp.MustCompile(pattern)
	runChecks(t, openBackend(t, r), slices.DeleteFunc(conformance.Checks(), func(c check.Check) bool { return !wanted.MatchString(c.Name) }))
}

// TestConverged keeps our own kernels' checks, so that their threads can go idle too.
func TestConverged(t *testing.T) {
	for _, warpSize := range []int{1, 32, 64} {
		for _, o := range convergetest.EveryOptions {
			if warpSize == 1 && o != (converge.Options{WarpsAlone: true}) {
				continue // without warps there is nothing to choose
			}
			t.Run(fmt.Sprintf("%d/%+v", warpSize, o), func(t *testing.T) {
				r := rewriter{warpSize: warpSize, checker: true, rewrite: func(k *ir.Kernel) (*ir.Kernel, error) {
					return convergetest.Witnessed(k, o)
				}}
				r.run(t, `^threads/|^arrays/reductions/(float32|accuracy)$`)
			})
		}
	}
}

// TestReductionsConvergeAsTheyAre keeps them as fast through C as through PTX.
func TestReductionsConvergeAsTheyAre(t *testing.T) {
	r := rewriter{warpSize: 64, rewrite: func(source *ir.Kernel) (*ir.Kernel, error) {
		k := converge.Kernel(source, converge.Options{WarpsAlone: true})
		for _, op := range []ir.Op{ir.If, ir.Loop, ir.Select, ir.Barrier, ir.Ballot, ir.Shared} {
			if convergetest.Count(k.Body.Instrs, op) > convergetest.Count(source.Body.Instrs, op) {
				return nil, fmt.Errorf("converging added a %s to\n%s\nand gave\n%s", op, source, k)
			}
		}
		return k, nil
	}}
	r.run(t, `^arrays/reductions/(float32|accuracy|views/int16)$`)
}

func TestSoftFloat(t *testing.T) {
	const float32s = `^language/(floats|exact-math|complex)$`
	for lacks, pattern := range map[softfloat.Lacks]string{
		{Float64: true}:                    `^language/[^.]*$|^language/math\.(Exp|Sin|Mod)$|^threads/(atomic|shuffles)|^arrays/reductions/float64$`,
		{ExactDivide: true}:                float32s,
		{Float64: true, ExactDivide: true}: float32s,
	} {
		t.Run(fmt.Sprintf("%+v", lacks), func(t *testing.T) {
			r := rewriter{warpSize: 32, checker: true, rewrite: func(k *ir.Kernel) (*ir.Kernel, error) { return soften(k, lacks) }}
			r.run(t, pattern)
		})
	}
}

// soften also sees that nothing is left of what is lacking.
func soften(source *ir.Kernel, lacks softfloat.Lacks) (*ir.Kernel, error) {
	k, err := softfloat.Kernel(source, lacks)
	if err != nil {
		return nil, err
	}
	for _, f := range append(ir.Outlined(&k.Func), &k.Func) {
		if err := f.Verify(); err != nil {
			return nil, err
		}
		for in := range f.Body.All() {
			types := ir.TypesOf(slices.Concat(in.Args, in.Results))
			divides := (in.Op == ir.Div || in.Op == ir.Sqrt) && types[0] == ir.F32
			if lacks.Float64 && slices.Contains(types, ir.F64) || lacks.ExactDivide && divides {
				return nil, fmt.Errorf("a %s of %v is left at %s", in.Op, types, in.Pos)
			}
		}
	}
	return k, nil
}
