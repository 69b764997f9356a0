package array_test

import (
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/simt"
)

// onHostAndSim runs a test on the host's strips, and on compiled kernels.
func onHostAndSim(t *testing.T, test func(*testing.T, *device.Queue)) {
	for _, name := range []string{"host", "sim32"} {
		t.Run(name, func(t *testing.T) {
			q, err := device.Open(name)
			if err != nil {
				t.Fatal(err)
			}
			defer q.Close()
			test(t, q)
		})
	}
}

func launchesOf[T array.Element](t *testing.T, x array.Expr[T]) int64 {
	t.Helper()
	d := (*engine.Queue)(x.Queue()).Device()
	before := d.Stats().Launches
	if _, err := x.Eval(); err != nil {
		t.Fatal(err)
	}
	return d.Stats().Launches - before
}

func TestComposedFunctionsFuse(t *testing.T) {
	onHostAndSim(t, func(t *testing.T, q *device.Queue) {
		x, _ := array.Zeros[float32](q, 8, 1000)
		halves, _ := array.Zeros[simt.Float16](q, 8, 1000)
		for _, c := range []struct {
			name      string
			got, want int64
		}{
			{"Softmax", launchesOf(t, array.Softmax(x.MulScalar(2), -1)), 1},
			{"Softmax of halves", launchesOf(t, array.Softmax(halves, -1)), 1},
			{"LogSoftmax", launchesOf(t, array.LogSoftmax(x, -1)), 1},
			{"Var", launchesOf(t, x.Var(-1)), 1},
			{"CorrectedVar", launchesOf(t, array.CorrectedVar(x, 1, -1)), 1},
			{"a layer norm", launchesOf(t, x.Sub(x.Mean(-1).KeepDims()).Div(x.Std(-1).KeepDims())), 1},
			{"Arange, Eye and Tril", launchesOf(t, array.Tril(x, 0).Add(array.Eye[float32](q, 8, 1000, 0)).Mul(array.Arange[float32](q, 0, 1000, 1))), 1},
			{"Tile", launchesOf(t, array.Tile(x.Neg(), 2, 3)), 1},
			{"Pad", launchesOf(t, array.Pad(x.Neg(), array.Edge, 2)), 1},
			{"Concat", launchesOf(t, array.Concat(1, x.Neg(), x.Slice(":, 1:"))), 2},
			{"NaNSum", launchesOf(t, array.NaNSum(x, -1)), 1},
			// The second launch sees only one element of each row.
			{"NaNMean", launchesOf(t, array.NaNMean(x, -1)), 2},
			{"NaNMax", launchesOf(t, array.NaNMax(x, -1)), 2},
			{"NaNVar", launchesOf(t, array.NaNVar(x, -1)), 2},
			{"Std", launchesOf(t, x.Std(-1)), 2},
			{"LogSumExp", launchesOf(t, array.LogSumExp(x, -1)), 2},
		} {
			if c.got != c.want {
				t.Errorf("%s takes %d launches, want %d", c.name, c.got, c.want)
			}
		}
	})
}
