package products

import (
	"math"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/linalg"
	"github.com/anywarp/anywarp/simt"
)

var blasChecks = []check.Check{
	{Name: "gemv", Run: checkGemv},
	{Name: "layer/float32", Run: checkLayer[float32]},
	{Name: "layer/BFloat16", Run: checkLayer[simt.BFloat16]},
	{Name: "gelu/float32", Run: func(t check.T, q *device.Queue) { checkGELU[float32](t, q, 0x1p-23) }},
	{Name: "gelu/float64", Run: func(t check.T, q *device.Queue) { checkGELU[float64](t, q, 0x1p-52) }},
	{Name: "norms/float32", Run: func(t check.T, q *device.Queue) { checkNorms[float32](t, q, -149, 122) }},
	{Name: "norms/float64", Run: func(t check.T, q *device.Queue) { checkNorms[float64](t, q, -1074, 1018) }},
	{Name: "norms/Float16", Run: func(t check.T, q *device.Queue) { checkNorms[simt.Float16](t, q, -24, 10) }},
}

// checkGemv has the shapes and the type of dpctl's example.
func checkGemv(t check.T, q *device.Queue) {
	m := check.Upload(t, q, []float64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 0x1p40}, 5, 3)
	v := check.Upload(t, q, []float64{0.5, -1, 2})
	y := check.Upload(t, q, slices.Repeat([]float64{math.NaN()}, 5))
	check.OK(t, linalg.Gemv(1, m, v, 0, y).Into(y))
	expect(t, "a beta of 0", y, []float64{4.5, 9, 13.5, 18, 0x1p41 - 7.5})
	check.OK(t, linalg.Gemv(3, m, v, -2, y).Into(y))
	expect(t, "in place", y, []float64{4.5, 9, 13.5, 18, 0x1p41 - 7.5})
	expect(t, "a dot", linalg.VecDot(v, v), []float64{5.25})
}

func checkLayer[T array.Float](t check.T, q *device.Queue) {
	const rows, columns, depth, alpha, beta = 19, 40, 24, 0.3, -0.1
	o := newOracle[T](depth, normal)
	a := place[T](t, q, 0, 1, rows, depth, func(_, i, k int) float64 { return o.rows[i][k] }).view
	b := place[T](t, q, transposed, 1, depth, columns, func(_, k, j int) float64 { return o.columns[j][k] }).view
	c, bias := place[T](t, q, 0, 1, rows, columns, earlierAt).view, place[T](t, q, 0, 1, 1, columns, biasAt).view
	y, saved := place[T](t, q, 0, 1, rows, columns, nil), place[T](t, q, 0, 1, rows, columns, nil)

	pre := linalg.Gemm(alpha, a, b, beta, c).Bias(bias)
	check.OK(t, array.Assign(pre.GELU().To(y.view), pre.To(saved.view)))
	// Even for 16-bit floats, the bounds allow only float32's errors before the last rounding.
	before := func(_, i, j int) (value, bound float64) {
		return alpha*o.sums[i][j] + beta*earlierAt(0, i, j) + biasAt(0, i, j), sumError[float32](depth) * (o.magnitudes[i][j] + 8)
	}
	saved.verify(t, "the pre-activation", before)
	y.verify(t, "GELU", func(_, i, j int) (float64, float64) {
		x, bound := before(0, i, j)
		return x / 2 * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(x+0.044715*x*x*x))), 2 * bound
	})
}

// checkGELU bounds the relative error, even far into the negative tail. It grows with u, whose own rounding it magnifies.
func checkGELU[T float32 | float64](t check.T, q *device.Queue, epsilon float64) {
	x := []T{T(math.NaN()), T(math.Inf(1)), T(math.Inf(-1)), 3e38, -3e38, 1e-30, -1e-30}
	for i := -700; i <= 700; i++ {
		x = append(x, T(i)/77)
	}
	one := check.Upload(t, q, []T{1}, 1, 1)
	for i, got := range check.Download(t, linalg.Gemm(1, check.Upload(t, q, x, len(x), 1), one, 0, nil).GELU()) {
		v := float64(x[i])
		u := math.Sqrt(2/math.Pi) * (v + 0.044715*v*v*v)
		want := v / (1 + math.Exp(-2*u))
		bound := epsilon * (4 + 6*max(-u, 0)) * math.Abs(want)
		if math.Abs(v) > 8 {
			want, bound = max(v, 0), 0
		}
		if near := float64(got) == want || math.Abs(float64(got)-want) <= bound; !near && (got == got || v == v) {
			t.Errorf("GELU(%v) = %v, want %v", v, got, want)
		}
	}
}

// checkNorms scales a row by each power of two from the least to the greatest that leaves its norms finite.
func checkNorms[T array.Float](t check.T, q *device.Queue, least, greatest int) {
	row := []float64{1, -2, 0, 4, -10, 8, 16} // whose squares add up to 21²
	nan, inf := math.NaN(), math.Inf(1)
	scaled := func(i int, v float64) float64 { return math.Ldexp(v, least+i) }
	n := greatest - least + 1
	x := place[T](t, q, dense, 1, n, len(row), func(_, i, k int) float64 { return scaled(i, row[k]) }).view
	for _, c := range []struct {
		name   string
		norm   func(array.Operand[T], ...int) array.Expr[T]
		ofRow  float64
		errors float64 // in epsilons
	}{{"Norm", linalg.Norm[T], 21, 3}, {"Norm1", linalg.Norm1[T], 41, 0}, {"NormInf", linalg.NormInf[T], 16, 0}} {
		out := place[T](t, q, dense, 1, n, 1, nil)
		check.OK(t, c.norm(x, -1).KeepDims().Into(out.view))
		out.verify(t, c.name, func(_, i, _ int) (value, bound float64) {
			value = scaled(i, c.ofRow)
			return value, c.errors * min(epsilon[T](), epsilon[float32]()) * value
		})

		special := place[T](t, q, dense, 1, 3, len(row), func(_, i, k int) float64 { return [][7]float64{{}, {1, -inf}, {inf, 1, nan}}[i][k] }).view
		out = place[T](t, q, dense, 1, 3, 1, nil)
		check.OK(t, c.norm(special, -1).KeepDims().Into(out.view))
		out.verify(t, c.name, func(_, i, _ int) (value, bound float64) { return []float64{0, inf, nan}[i], 0 })
	}
}
