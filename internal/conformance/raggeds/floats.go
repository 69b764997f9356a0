package raggeds

import (
	"math"
	"math/rand/v2"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/ragged"
)

var floatChecks = []check.Check{
	{Name: "normalize", Run: normalize},
	{Name: "special-floats", Run: specialFloats},
	{Name: "prune", Run: prune},
}

var inf, nan = float32(math.Inf(1)), float32(math.NaN())

func near(got, want float32) bool {
	return got == want || got != got && want != want || math.Abs(float64(got/want-1)) < 1e-4 || math.Abs(float64(got-want)) < 1e-9
}

func normalize(t check.T, q *device.Queue) {
	// The exponentials of these overflow a float32.
	for name, rows := range rowsOf(func(r *rand.Rand) float32 { return 100 + 4*r.Float32() }) {
		var logSums, shares []float32
		for _, row := range rows {
			var sum, exponentials float64
			for _, v := range row {
				sum, exponentials = sum+float64(v), exponentials+math.Exp(float64(v))
			}
			logSums = append(logSums, float32(math.Log(exponentials)))
			for _, v := range row {
				shares = append(shares, float32(float64(v)/sum))
			}
		}
		x := upload(t, q, rows)
		expectBy(t, ragged.LogSumExp(x), logSums, near, name)
		expectBy(t, ragged.Normalize(x).Values(), shares, near, name)
	}
	x := parse[float32](t, q, "[ [ 0 0 ] [ ] [ 3 ] ]")
	expectBy(t, ragged.LogSumExp(x, ragged.Initial[float32](0)), []float32{1.0986123, 0, 3.0485873}, near, "an initial value")
	expectBy(t, ragged.LogNormalize(x).Values(), []float32{-math.Ln2, -math.Ln2, 0}, near, "LogNormalize")
	expectBy(t, ragged.Normalize(x).Values(), []float32{0, 0, 1}, near, "a row of zeros")
	prints(t, "[ [ 0.5 0.5 ] [ ] [ 5 ] ]")(x.AddPerRow(check.Upload(t, q, []float32{1, 2, 4}), 0.5).Eval())
}

func specialFloats(t check.T, q *device.Queue) {
	x := parse[float32](t, q, "[ [ -inf -inf ] [ ] [ 1 inf ] [ nan 2 ] [ 2 nan 1 ] ]")
	expectBy(t, x.Max(), []float32{-math.MaxFloat32, -math.MaxFloat32, inf, nan, nan}, near, "Max")
	expectBy(t, ragged.LogSumExp(x), []float32{-inf, -inf, inf, nan, nan}, near, "LogSumExp")
	expect(t, x.ArgMax(), []int32{-1, -1, 3, 4, 7})
	expect(t, x.ArgMax(ragged.Initial(-inf)), []int32{1, -1, 3, 4, 7})
	_, order, err := x.SortWithIndexes()
	check.OK(t, err)
	expect(t, order, []int32{0, 1, 2, 3, 5, 4, 8, 6, 7})
}

func prune(t check.T, q *device.Queue) {
	x := parse[float32](t, q, "[ [ [ 0 -1 -2 -3 ] [ -10 -20 ] [ ] ] [ [ ] [ -inf ] ] [ [ 2 2 nan 5 ] [ 3 ] ] ]")
	for _, c := range []struct {
		axis int
		beam float32
		most int
		want string
	}{
		{2, 2, 0, "[ [ [ 0 -1 -2 ] [ -10 ] [ ] ] [ [ ] [ -inf ] ] [ [ 5 ] [ 3 ] ] ]"},
		{-1, 99, 2, "[ [ [ 0 -1 ] [ -10 -20 ] [ ] ] [ [ ] [ -inf ] ] [ [ 2 5 ] [ 3 ] ] ]"},
		{1, 5, 0, "[ [ [ 0 -1 -2 -3 ] ] [ [ -inf ] ] [ [ 2 2 nan 5 ] [ 3 ] ] ]"},
		{1, inf, 1, "[ [ [ 0 -1 -2 -3 ] ] [ [ -inf ] ] [ [ 2 2 nan 5 ] ] ]"},
		{0, 4, 0, "[ [ [ 2 2 nan 5 ] [ 3 ] ] ]"},
	} {
		keep, err := ragged.Prune(x, c.beam, c.most, c.axis)
		check.OK(t, err)
		prints(t, c.want)(x.Mask(keep, c.axis))
	}
}
