package array_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/array/testdata/affine"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/tier"
)

func TestReduceKeepsTheOrder(t *testing.T) {
	const planes, rows, columns = 3, 2, 3001
	r, data := rand.New(rand.NewPCG(1, 2)), make([]uint32, planes*rows*columns)
	outer, down := slices.Repeat([]uint32{affine.Identity}, rows), slices.Repeat([]uint32{affine.Identity}, rows*columns)
	for i := range data {
		data[i] = r.Uint32() | affine.Identity // an odd factor hides nothing before it
		outer[i/columns%rows] = affine.Compose(outer[i/columns%rows], data[i])
		down[i%len(down)] = affine.Compose(down[i%len(down)], data[i])
	}
	onHostAndSim(t, func(t *testing.T, q *device.Queue) {
		x := shaped(q, []int{planes, rows, columns}, data...)
		checkRules(t, []rule{
			{"the outer axes", show(array.Reduce(x, affine.Identity, affine.Compose, 2, 0).KeepDims()), fmt.Sprint([]int{1, rows, 1}, outer)},
			{"the first axis", text(array.Reduce(x, affine.Identity, affine.Compose, 0)), fmt.Sprint(down)},
			{"no elements", text(array.Reduce(x.Slice(":0"), affine.Identity, affine.Compose)), "[65536]"},
		})
	})
}

// The shorter rows fit on the chip, and the longer take several passes.
func TestRowStatisticsAtEveryLength(t *testing.T) {
	tier.Slow(t)
	onHostAndSim(t, func(t *testing.T, q *device.Queue) {
		for _, n := range []int{1, 33, 1000, 70_001} {
			r, data := rand.New(rand.NewPCG(1, 2)), make([]float32, 2*n)
			for i := range data {
				data[i] = float32(100 + 3*r.NormFloat64())
			}
			var softmax, logSumExp, variance, median []float64
			for row := range slices.Chunk(data, n) {
				var powers, sum, squares float64
				for _, v := range row {
					powers, sum = powers+math.Exp(float64(v)), sum+float64(v)
				}
				for _, v := range row {
					softmax = append(softmax, math.Exp(float64(v))/powers)
					squares += math.Pow(float64(v)-sum/float64(n), 2)
				}
				sorted := slices.Sorted(slices.Values(row))
				logSumExp, variance = append(logSumExp, math.Log(powers)), append(variance, squares/float64(n))
				median = append(median, float64(sorted[(n-1)/2]+sorted[n/2])/2)
			}
			x := shaped(q, []int{2, n}, data...)
			checkClose(t, "Softmax", array.Softmax(x, 1), softmax)
			checkClose(t, "LogSumExp", array.LogSumExp(x, 1), logSumExp)
			checkClose(t, "Var", x.Var(1), variance)
			checkClose(t, "NaNVar", array.NaNVar(x, 1), variance)
			checkClose(t, "Median", array.Median(x, 1), median)
		}
	})
}

func checkClose(t *testing.T, name string, x array.Expr[float32], want []float64) {
	t.Helper()
	got, err := x.ToSlice()
	if err != nil || len(got) != len(want) {
		t.Fatalf("%s gave %d elements and %v, want %d", name, len(got), err, len(want))
	}
	for i, v := range got {
		if !(math.Abs(float64(v)-want[i]) <= 1e-5*want[i]) {
			t.Fatalf("element %d of %d of %s is %v, want %v", i, len(got), name, v, want[i])
		}
	}
}
