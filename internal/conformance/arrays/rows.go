package arrays

import (
	"fmt"
	"math"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/simt"
)

// rowChecks cover reductions that are broadcast back over their rows.
func rowChecks() []check.Check {
	return []check.Check{
		{Name: "rows/softmax", Run: checkSoftmax, Alone: true},
		{Name: "rows/every length", Run: checkRowsOfEveryLength},
		{Name: "rows/other axes", Run: checkRowsAlongOtherAxes},
		{Name: "rows/layer norm in place", Run: checkLayerNorm, Alone: true},
		{Name: "rows/other types", Run: checkRowsOfOtherTypes},
		{Name: "rows/fault", Run: checkFaultInARow},
	}
}

// spread returns a fold of each row, broadcast back over it.
func spread[E array.Ordered](x tensor[E], axis int, f func([]E) E) tensor[E] {
	kept := slices.Clone(x.shape)
	kept[axis] = 1
	return fold(x, []int{axis}, f).reshape(kept...).broadcast(x.shape...)
}

func checkSoftmax(t check.T, q *device.Queue) {
	for _, shape := range [][]int{{1, 1000}, {3, 8192}} {
		x := generate(scrambled[float32](1, 9), shape...)
		a := x.upload(t, q)
		e := array.Exp(a.Sub(a.Max(1).KeepDims()))
		exact := mapped(x, func(v float32) float64 { return math.Exp(float64(v)) })
		want := zipped(exact, spread(exact, 1, total), func(v, sum float64) float32 { return float32(v / sum) })
		c := costOf(t, q, func() { expectNear(t, "softmax", e.Div(e.Sum(1).KeepDims()), want, 16) })
		if c.launches != 1 || c.peakBytes > pooled(len(x.data)) {
			t.Errorf("softmax of %v cost %+v, want one launch and no temporaries", shape, c)
		}
	}
}

// checkCentring has a Max that feeds a Sum, both of which feed the result. Integers make that exact.
func checkCentring(t check.T, q *device.Queue, axis int, shape ...int) {
	t.Helper()
	x := generate(scrambled[int32](len(shape), 1000), shape...)
	a := x.upload(t, q)
	below, want := a.Sub(a.Max(axis).KeepDims()), zipped(x, spread(x, axis, slices.Max), subtract[int32])
	expect(t, fmt.Sprint(shape, " along ", axis), below.Sub(below.Sum(axis).KeepDims()), zipped(want, spread(want, axis, total), subtract[int32]))
}

// A thread holds up to 64 elements, so 16,384 is the longest row that fits.
func checkRowsOfEveryLength(t check.T, q *device.Queue) {
	lengths := []int{3, 100, 1001, 16_384, 16_385}
	if kind := q.Device().Kind; isNative(q) || kind != "cpu" {
		lengths = append(lengths, 1, 2, 4, 8, 17, 32, 33, 512, 516, 2048, 2052, 4097, 16_383, 16_388)
	}
	for _, n := range lengths {
		checkCentring(t, q, 1, min(40_000/n, 301), n)
	}
}

func checkRowsAlongOtherAxes(t check.T, q *device.Queue) {
	checkCentring(t, q, 0, 21, 300)
	checkCentring(t, q, 1, 3, 600, 33)
}

func checkLayerNorm(t check.T, q *device.Queue) {
	x, gain := generate(scrambled[float64](2, 50), 37, 24), counting[float64](24)
	mean := func(row []float64) float64 { return total(row) / 24 }
	centred := zipped(x, spread(x, 1, mean), subtract[float64])
	variance := spread(mapped(centred, func(v float64) float64 { return v * v }), 1, mean)
	want := zipped(zipped(centred, variance, func(v, spread float64) float64 { return v / math.Sqrt(spread+1) }), gain, func(v, g float64) float64 { return v*g + 500 })

	// Each mean is written out afresh, as people do.
	a, g := x.upload(t, q), gain.upload(t, q)
	deviation := array.Sqrt(array.Square(a.Sub(a.Mean(1).KeepDims())).Mean(1).KeepDims().AddScalar(1))
	c := costOf(t, q, func() { check.OK(t, a.Sub(a.Mean(1).KeepDims()).Div(deviation).Mul(g).AddScalar(500).Into(a)) })
	if expectNear(t, "layer norm", a, want, 8); c.launches != 1 || c.peakBytes > 0 {
		t.Errorf("layer norm in place cost %+v, want one launch and no memory", c)
	}
}

func checkRowsOfOtherTypes(t check.T, q *device.Queue) {
	// The mean is rounded to 16 bits, 2,048, before it is used.
	halves := mapped(vector[float32](2048, 2048, 2050, 2048), simt.ToFloat16).upload(t, q)
	expect(t, "Float16", halves.Sub(halves.Mean()), mapped(vector[float32](0, 0, 2, 0), simt.ToFloat16))

	x := check.Upload(t, q, []int8{1, -2, 3, -4, -5, -6}, 2, 3)
	expect(t, "bool and int8", array.Where(x.GreaterScalar(0).Max(1).KeepDims(), x, x.Min(1).KeepDims()), vector[int8](1, -2, 3, -6, -6, -6).reshape(2, 3))
	expect(t, "the total alone", x.Sum(1).KeepDims().Broadcast(2, 3), vector[int8](2, 2, 2, -15, -15, -15).reshape(2, 3))
}

func checkFaultInARow(t check.T, q *device.Queue) {
	x := generate(func(i int) int32 { return int32(i + 1) }, 3, 3000)
	a := x.upload(t, q)
	ratios := array.Map2(quotient, a.Max(1).KeepDims(), a)
	want := zipped(spread(x, 1, slices.Max), x, quotient)
	expect(t, "with no fault", ratios.Sum(1), fold(want, []int{1}, total[int32]))

	check.OK(t, array.Scalar[int32](0).Into(a.Slice("1, 77")))
	_, err := ratios.Sum(1).ToSlice()
	check.Fails(t, err, "divide by zero")
	check.Fails(t, q.Wait(), "divide by zero")
}
