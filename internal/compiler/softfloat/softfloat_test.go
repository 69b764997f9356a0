package softfloat

import (
	"testing"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// The conformance suite checks the results.

// A kernel's Sites do not cover the routines, and the emitters give them no memory.
func TestRoutinesOnlyCompute(t *testing.T) {
	routines, err := loadLibrary()
	if err != nil {
		t.Fatal(err)
	}
	for name, f := range routines {
		for in := range f.Body.All() {
			if !in.Op.IsPure() && in.Op < ir.Block || in.DividesIntegers() {
				t.Errorf("%s has a %s at %s", name, in.Op, in.Pos)
			}
		}
	}
}

func TestOnlyArithmeticCosts(t *testing.T) {
	kernel := func(typ ir.Type, op ir.Op) *ir.Kernel {
		k := &ir.Kernel{}
		b := ir.NewBuilder(&k.Func)
		pointer := b.Param(ir.Ptr)
		b.Store(pointer, b.Op(op, b.Op(ir.Select, b.Param(ir.Bool), b.Load(typ, pointer), b.Param(typ))))
		b.Return()
		return k
	}
	for _, c := range []struct {
		typ     ir.Type
		op      ir.Op
		lacks   Lacks
		changes bool
		calls   int
	}{
		{ir.F32, ir.Sqrt, Lacks{Float64: true}, false, 0},
		{ir.F64, ir.Sqrt, Lacks{ExactDivide: true}, false, 0},
		{ir.F32, ir.Sqrt, Lacks{ExactDivide: true}, true, 0},
		{ir.F64, ir.Neg, Lacks{Float64: true}, true, 0},
		{ir.F64, ir.Sqrt, Lacks{Float64: true}, true, 1},
	} {
		source := kernel(c.typ, c.op)
		k, err := Kernel(source, c.lacks)
		if err != nil {
			t.Fatal(err)
		}
		if (k != source) != c.changes || len(ir.Outlined(&k.Func)) != c.calls || source.String() != kernel(c.typ, c.op).String() {
			t.Errorf("lacking %+v,\n%sbecame\n%s", c.lacks, source, k)
		}
	}
}
