package array_test

import (
	"math"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/simt"
)

func TestCommonPowers(t *testing.T) {
	onHostAndSim(t, func(t *testing.T, q *device.Queue) {
		checkPowers[float64](t, q, 4)
		checkPowers[float32](t, q, 2)
		checkPowers[simt.Float16](t, q, 0)
		checkPowers[simt.BFloat16](t, q, 0)
	})
}

// checkPowers compares PowScalar with math.Pow rounded to T, within so many of T's epsilon.
func checkPowers[T array.Float](t *testing.T, q *device.Queue, epsilons float64) {
	exact := func(x array.Operand[T]) []float64 { return kept(array.Cast[float64](x).ToSlice()) }
	x := array.Cast[T](of(q, 0, math.Copysign(0, -1), inf, -inf, nan, 1, -1, 0.1, -2.7, 1.37, 39.3, 1e-5, 1e15, -1e30, 1e-200, 1e200))
	tolerance := epsilons * exact(array.Scalar(array.Epsilon[T]()).On(q))[0]
	for _, p := range []float64{2, 3, -1, 0.5, -2} {
		bases := exact(x)
		powers := make([]float64, len(bases))
		for i, base := range bases {
			powers[i] = math.Pow(base, p)
		}
		got := exact(x.PowScalar(kept(array.Cast[T](of(q, p)).Item())))
		for i, want := range exact(array.Cast[T](of(q, powers...))) {
			same := math.Float64bits(got[i]) == math.Float64bits(want) || math.IsNaN(got[i]) && math.IsNaN(want)
			if near := math.Abs(got[i]/want-1) <= tolerance; !same && !near {
				t.Errorf("%T %v to the power %v is %v, want %v", *new(T), bases[i], p, got[i], want)
			}
		}
	}
}
