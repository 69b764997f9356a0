package moe_test

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/checkpoint/checkpointtest"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/quant"
	"github.com/anywarp/anywarp/internal/quant/quanttest"
	"github.com/anywarp/anywarp/moe"
)

const expertCount, hidden, tokens, chosen = 4, 64, 2, 2

type floats = *array.Array[float32]

// A fixture is a small model of one layer, on a queue.
type fixture struct {
	*testing.T
	checkpointtest.Layer
	q     *device.Queue
	path  string
	model *moe.Model
	layer *moe.Layer
}

// onDevices runs a test with a new fixture on each of the devices.
func onDevices(t *testing.T, filters []string, test func(*fixture)) {
	for _, filter := range filters {
		t.Run(filter, func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, 2))
			f := &fixture{T: t, path: filepath.Join(t.TempDir(), "model.gguf")}
			// An up matrix is too large for its copy to the device to be merely queued.
			f.Experts = quanttest.RandomExperts(r, expertCount, hidden, 160, quant.Q40, quant.BF16, quant.Q80)
			f.Router = quanttest.Random(r, quant.F32, expertCount, hidden)
			check.OK(t, checkpointtest.WriteGGUF(f.path, chosen, f.Layer))

			var err error
			f.q, err = device.Open(filter)
			check.OK(t, err)
			defer f.q.Close()
			f.model, err = moe.Open(f.path)
			check.OK(t, err)
			defer f.model.Close() //nolint:errcheck // it was only read
			f.layer, err = f.model.Layer(f.q, 0)
			check.OK(t, err)
			test(f)
		})
	}
}

// A request is tokens that use every expert, and the answer.
type request struct {
	x, weights floats
	ids        *array.Array[int32]
	want       []float64
}

func randomRows(seed uint64) []float32 {
	r, x := rand.New(rand.NewPCG(seed, 3)), make([]float32, tokens*hidden)
	for i := range x {
		x[i] = float32(r.NormFloat64())
	}
	return x
}

func (f *fixture) request(q *device.Queue, seed uint64) request {
	x, ids, weights := randomRows(seed), []int32{0, 3, 2, 1}, []float32{0.75, 0.25, 0.625, 0.375}
	return request{
		x: check.Upload(f, q, x, tokens, hidden), ids: check.Upload(f, q, ids, tokens, chosen),
		weights: check.Upload(f, q, weights, tokens, chosen), want: quanttest.Reference(f.Experts, x, ids, weights),
	}
}

func (f *fixture) expect(y array.Operand[float32], want []float64) {
	f.Helper()
	if e := quanttest.RelativeError(check.Download(f, y), want); !(e < 0.03) {
		f.Errorf("the relative error is %g", e)
	}
}

// works checks a call of Apply.
func (f *fixture) works() {
	f.Helper()
	r := f.request(f.q, 0)
	y, err := f.layer.Apply(r.x, r.ids, r.weights)
	check.OK(f, err)
	f.expect(y, r.want)
}

func (f *fixture) expectPlaced(want ...int) {
	f.Helper()
	if got := f.layer.Placed(); !slices.Equal(got, want) {
		f.Errorf("%v are placed, want %v", got, want)
	}
}
