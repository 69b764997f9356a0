// Package experts checks package moe against a layer that is worked out in float64.
package experts

import (
	"cmp"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/checkpoint/checkpointtest"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/quant"
	"github.com/anywarp/anywarp/internal/quant/quanttest"
	"github.com/anywarp/anywarp/moe"
)

// Checks returns this part of the suite.
func Checks() []check.Check {
	return slices.Concat(routeChecks, formatChecks(), applyChecks, placementChecks, orderChecks, errorChecks)
}

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 10)) }

func isHost(q *device.Queue) bool { return q.Device().Backend == "host" }

// A design is the sizes and formats of a layer.
type design struct {
	experts, hidden, intermediate int
	gate, up, down                quant.Format
}

// tiny is for checks that are not about the arithmetic.
var tiny = design{6, 32, 32, quant.F32, quant.F32, quant.F32}

// A fixture is a layer of random weights, in a file and open on a queue.
type fixture struct {
	*moe.Layer
	t       check.T
	q       *device.Queue
	r       *rand.Rand
	model   *moe.Model
	dir     string
	weights checkpointtest.Layer
}

func (d design) open(t check.T, q *device.Queue) *fixture {
	t.Helper()
	f := &fixture{t: t, q: q, r: seeded(d.hidden + d.intermediate + int(d.gate))}
	f.weights.Experts = quanttest.RandomExperts(f.r, d.experts, d.hidden, d.intermediate, d.gate, d.up, d.down)
	f.weights.Router = quanttest.Random(f.r, quant.F32, d.experts, d.hidden)
	var err error
	f.dir, err = os.MkdirTemp("", "anywarp-experts")
	check.OK(t, err)
	path := filepath.Join(f.dir, "model.gguf")
	if err = checkpointtest.WriteGGUF(path, 2, f.weights); err == nil {
		f.model, err = moe.Open(path)
	}
	if err == nil {
		f.Layer, err = f.model.Layer(q, 0)
	}
	if err != nil {
		f.close()
		t.Fatalf("%v", err)
	}
	return f
}

func (f *fixture) close() {
	f.t.Helper()
	f.Free()
	if err := cmp.Or(f.q.Wait(), f.model.Close()); err != nil {
		f.t.Errorf("%v", err)
	}
	_ = os.RemoveAll(f.dir) // Windows keeps a file that another queue still has mapped
}

// eachSplit calls body with none, some and all of the experts placed. On the host those are all the same.
func (f *fixture) eachSplit(body func()) {
	f.t.Helper()
	var some, all []int
	for id := range f.Experts() {
		if all = append(all, id); id%3 != 0 {
			some = append(some, id)
		}
	}
	splits := [][]int{some, nil, all}
	if isHost(f.q) {
		splits = splits[:1]
	}
	for _, placed := range splits {
		check.OK(f.t, f.Place(placed...))
		body()
	}
}

// A batch is tokens and their routes.
type batch struct {
	tokens, hidden, k int
	x, weights        []float32
	ids               []int32
}

// batch gives each token distinct experts.
func (f *fixture) batch(tokens, k int) batch {
	b := batch{tokens: tokens, hidden: f.Hidden(), k: k, x: normals(f.r, tokens*f.Hidden())}
	for range tokens {
		for _, id := range f.r.Perm(f.Experts())[:k] {
			b.ids, b.weights = append(b.ids, int32(id)), append(b.weights, 0.25+f.r.Float32())
		}
	}
	return b
}

func normals(r *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(r.NormFloat64())
	}
	return values
}

type floats = *array.Array[float32]

func (b batch) upload(t check.T, q *device.Queue) (x floats, ids *array.Array[int32], weights floats) {
	t.Helper()
	return check.Upload(t, q, b.x, b.tokens, b.hidden), check.Upload(t, q, b.ids, b.tokens, b.k), check.Upload(t, q, b.weights, b.tokens, b.k)
}

// apply queues a batch, and frees its inputs at once.
func (f *fixture) apply(b batch) floats {
	f.t.Helper()
	x, ids, weights := b.upload(f.t, f.q)
	y, err := f.Apply(x, ids, weights)
	x.Free()
	ids.Free()
	weights.Free()
	check.OK(f.t, err)
	return y
}

// expect compares a result with the oracle's.
func (f *fixture) expect(context string, y array.Operand[float32], b batch) {
	f.t.Helper()
	got := check.Download(f.t, y)
	if !slices.Equal(y.Shape(), []int{b.tokens, b.hidden}) {
		f.t.Fatalf("%s: the shape is %v, want (%d, %d)", context, y.Shape(), b.tokens, b.hidden)
	}
	f.compare(context, got, b)
}

// compare goes token by token, so that a wrong one cannot hide among many.
func (f *fixture) compare(context string, got []float32, b batch) {
	f.t.Helper()
	want, placed := quanttest.Reference(f.weights.Experts, b.x, b.ids, b.weights), f.Placed()
	for token := range b.tokens {
		// A device computes in float32. The CPU may round the activations.
		tolerance := 1e-4
		if slices.ContainsFunc(b.ids[token*b.k:][:b.k], func(id int32) bool { return id >= 0 && !slices.Contains(placed, int(id)) }) {
			tolerance = 0.03
		}
		got, want := got[token*b.hidden:][:b.hidden], want[token*b.hidden:][:b.hidden]
		if math.IsNaN(want[0]) {
			if i := slices.IndexFunc(got, func(v float32) bool { return v == v }); i >= 0 {
				f.t.Errorf("%s, with %v placed: element %d of token %d is %v, want NaN", context, placed, i, token, got[i])
				return
			}
		} else if e := quanttest.RelativeError(got, want); e > tolerance {
			f.t.Errorf("%s, with %v placed: token %d of %d has a relative error of %.3g", context, placed, token, b.tokens, e)
			return
		}
	}
}
