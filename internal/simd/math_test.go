//go:build thorough

package simd

import (
	"math"
	"testing"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
)

// Package simt holds each function to its own bound. These only have to tell a
// right translation from a wrong one.
var functions = []struct {
	op   formula.Op
	want func(float64) float64
	ulps float64
}{
	{formula.Abs, math.Abs, 0},
	{formula.Floor, math.Floor, 0},
	{formula.Ceil, math.Ceil, 0},
	{formula.Trunc, math.Trunc, 0},
	{formula.RoundToEven, math.RoundToEven, 0},
	{formula.Sqrt, math.Sqrt, 0.5},
	{formula.Cbrt, math.Cbrt, 4},
	{formula.Exp, math.Exp, 4},
	{formula.Exp2, math.Exp2, 4},
	{formula.Expm1, math.Expm1, 4},
	{formula.Log, math.Log, 4},
	{formula.Log2, math.Log2, 4},
	{formula.Log10, math.Log10, 4},
	{formula.Log1p, math.Log1p, 4},
	{formula.Sin, math.Sin, 4},
	{formula.Cos, math.Cos, 4},
	{formula.Tan, math.Tan, 4},
	{formula.Asin, math.Asin, 4},
	{formula.Acos, math.Acos, 4},
	{formula.Atan, math.Atan, 4},
	{formula.Sinh, math.Sinh, 4},
	{formula.Cosh, math.Cosh, 4},
	{formula.Tanh, math.Tanh, 4},
	{formula.Asinh, math.Asinh, 4},
	{formula.Acosh, math.Acosh, 4},
	{formula.Atanh, math.Atanh, 4},
	{formula.Erf, math.Erf, 4},
	{formula.Erfc, math.Erfc, 4},
}

var functionsOfTwo = []struct {
	op   formula.Op
	want func(x, y float64) float64
	ulps float64
}{
	{formula.Pow, math.Pow, 4},
	{formula.Atan2, math.Atan2, 4},
	{formula.Hypot, math.Hypot, 4},
	{formula.Copysign, math.Copysign, 0},
}

// alone applies a kernel to one element.
func alone[F float32 | float64](s *Set, op formula.Op, x, y F) F {
	v := []F{x, y}
	s.Kernel(op, dtype.For[F]())(address(v), Packed(address(v)), Packed(address(v[1:])), Source{}, 1)
	return v[0]
}

// A result must not depend on where the element lies, or on whether its
// neighbours need a slow path.
func TestFunctions(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set) {
		for _, f := range functions {
			check1(t, s, f.op, func(x float64) float64 { return alone(s, f.op, x, 0) })
			if f.ulps < 1 {
				check1(t, s, f.op, f.want)
			}
			check1(t, s, f.op, func(x float32) float32 { return alone(s, f.op, x, 0) })
		}
		for _, f := range functionsOfTwo {
			check2(t, s, f.op, func(x, y float64) float64 { return alone(s, f.op, x, y) })
			check2(t, s, f.op, func(x, y float32) float32 { return alone(s, f.op, x, y) })
		}
	})
}

func TestFloat32FunctionsAreAccurate(t *testing.T) {
	const n = 1 << 15
	r := newRand()
	x, y, got := samples[float32](r, n), samples[float32](r, n), make([]float32, n)
	eachSet(t, func(t *testing.T, s *Set) {
		check := func(op formula.Op, ulps float64, want func(x, y float64) float64) {
			s.Kernel(op, dtype.Float32)(address(got), Packed(address(x)), Packed(address(y)), Source{}, n)
			for i := range x {
				if want := want(float64(x[i]), float64(y[i])); !within(got[i], want, ulps) {
					t.Errorf("%v(%v, %v) = %v, want %v", op, x[i], y[i], got[i], want)
					return
				}
			}
		}
		for _, f := range functions {
			check(f.op, f.ulps, func(x, _ float64) float64 { return f.want(x) })
		}
		for _, f := range functionsOfTwo {
			check(f.op, f.ulps, f.want)
		}
	})
}

func within(got float32, want, ulps float64) bool {
	if rounded := float32(want); same(got, rounded) || want == 0 || math.IsInf(float64(rounded), 0) {
		return same(got, rounded)
	}
	return math.Abs(float64(got)-want) <= ulps*math.Ldexp(1, max(math.Ilogb(want), -126)-23)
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
