package simd

import (
	"math"
	"testing"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/simt"
)

var functions = []struct {
	op     formula.Op
	single func(float32) float32
	double func(float64) float64
}{
	{formula.Abs, simt.Abs, math.Abs},
	{formula.Floor, simt.Floor, math.Floor},
	{formula.Ceil, simt.Ceil, math.Ceil},
	{formula.Trunc, simt.Trunc, math.Trunc},
	{formula.RoundToEven, simt.RoundToEven, math.RoundToEven},
	{formula.Sqrt, simt.Sqrt, math.Sqrt},
	{formula.Cbrt, simt.Cbrt, math.Cbrt},
	{formula.Exp, simt.Exp, math.Exp},
	{formula.Exp2, simt.Exp2, math.Exp2},
	{formula.Expm1, simt.Expm1, math.Expm1},
	{formula.Log, simt.Log, math.Log},
	{formula.Log2, simt.Log2, math.Log2},
	{formula.Log10, simt.Log10, math.Log10},
	{formula.Log1p, simt.Log1p, math.Log1p},
	{formula.Sin, simt.Sin, math.Sin},
	{formula.Cos, simt.Cos, math.Cos},
	{formula.Tan, simt.Tan, math.Tan},
	{formula.Asin, simt.Asin, math.Asin},
	{formula.Acos, simt.Acos, math.Acos},
	{formula.Atan, simt.Atan, math.Atan},
	{formula.Sinh, simt.Sinh, math.Sinh},
	{formula.Cosh, simt.Cosh, math.Cosh},
	{formula.Tanh, simt.Tanh, math.Tanh},
	{formula.Asinh, simt.Asinh, math.Asinh},
	{formula.Acosh, simt.Acosh, math.Acosh},
	{formula.Atanh, simt.Atanh, math.Atanh},
	{formula.Erf, simt.Erf, math.Erf},
	{formula.Erfc, simt.Erfc, math.Erfc},
}

func TestFunctions(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set) {
		for _, f := range functions {
			check1(t, s, f.op, f.single)
			check1(t, s, f.op, f.double)
		}
		check2(t, s, formula.Pow, simt.Pow)
		check2(t, s, formula.Pow, math.Pow)
		check2(t, s, formula.Atan2, simt.Atan2)
		check2(t, s, formula.Atan2, math.Atan2)
		check2(t, s, formula.Hypot, simt.Hypot)
		check2(t, s, formula.Hypot, math.Hypot)
		check2(t, s, formula.Copysign, simt.Copysign)
		check2(t, s, formula.Copysign, math.Copysign)
	})
}

// The assembly is a translation of package simt, and must agree with it to the
// bit. A failure here most likely means that simt has changed: run go generate.
func TestFloat32FunctionsAcrossTheirRange(t *testing.T) {
	const n = 1 << 16
	x, got := make([]float32, n), make([]float32, n)
	for i := range x {
		x[i] = math.Float32frombits(uint32(i) * (1<<32/n + 1))
	}
	eachSet(t, func(t *testing.T, s *Set) {
		for _, f := range functions {
			s.Kernel(f.op, dtype.Float32)(address(got), Packed(address(x)), Source{}, Source{}, n)
			for i := range x {
				if want := f.single(x[i]); !same(got[i], want) {
					t.Errorf("%v(%v) = %v, want %v", f.op, x[i], got[i], want)
					break
				}
			}
		}
	})
}

func BenchmarkFloat32Functions(b *testing.B) {
	const n = 2048
	r, x, out := newRand(), make([]float32, n), make([]float32, n)
	for i := range x {
		x[i] = r.Float32()
	}
	for _, s := range Supported() {
		for _, f := range functions {
			b.Run(s.Name+"/"+f.op.String(), func(b *testing.B) {
				for b.Loop() {
					s.Kernel(f.op, dtype.Float32)(address(out), Packed(address(x)), Source{}, Source{}, n)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/element")
			})
		}
	}
}
