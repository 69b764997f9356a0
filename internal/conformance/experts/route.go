package experts

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/quant"
	"github.com/anywarp/anywarp/internal/quant/quanttest"
	"github.com/anywarp/anywarp/moe"
)

var routeChecks = []check.Check{
	{Name: "route/random", Run: randomRoutes},
	{Name: "route/ties-and-extremes", Run: extremeRoutes},
	{Name: "route/errors", Run: routeErrors},
	{Name: "route/logits", Run: logitsOfRouter},
}

// route is the oracle for one token.
func route(logits []float32, r moe.Routing) (ids []int32, weights []float64) {
	for id := range logits {
		ids = append(ids, int32(id))
	}
	slices.SortStableFunc(ids, func(a, b int32) int { return cmp.Compare(logits[b], logits[a]) })
	for _, id := range ids {
		if r.Sigmoid {
			weights = append(weights, 1/(1+math.Exp(-float64(logits[id]))))
		} else {
			weights = append(weights, math.Exp(float64(logits[id])-float64(logits[ids[0]])))
		}
	}
	if !r.Sigmoid {
		normalise(weights)
	}
	if r.Renormalize {
		normalise(weights[:r.K])
	}
	return ids[:r.K], weights[:r.K]
}

func normalise(weights []float64) {
	sum := 0.0
	for _, w := range weights {
		sum += w
	}
	for i := range weights {
		weights[i] /= sum
	}
}

// expectRoutes tries every way of weighing.
func expectRoutes(t check.T, q *device.Queue, logits []float32, experts, k int) {
	t.Helper()
	tokens := len(logits) / experts
	x := check.Upload(t, q, logits, tokens, experts)
	for way := range 4 {
		r := moe.Routing{K: k, Sigmoid: way&1 != 0, Renormalize: way&2 != 0}
		ids, weights, err := moe.Route(x, r)
		check.OK(t, err)
		if shape := []int{tokens, k}; !slices.Equal(ids.Shape(), shape) || !slices.Equal(weights.Shape(), shape) {
			t.Fatalf("%+v: the shapes are %v and %v, want %v", r, ids.Shape(), weights.Shape(), shape)
		}
		gotIDs, gotWeights := check.Download(t, ids), check.Download(t, weights)
		for token := range tokens {
			context := fmt.Sprintf("%+v, token %d with %d experts", r, token, experts)
			wantIDs, wantWeights := route(logits[token*experts:][:experts], r)
			if got := gotIDs[token*k:][:k]; !slices.Equal(got, wantIDs) {
				t.Fatalf("%s: the ids are %v, want %v", context, got, wantIDs)
			}
			if got := gotWeights[token*k:][:k]; !slices.EqualFunc(got, wantWeights, func(g float32, w float64) bool {
				return math.Abs(float64(g)-w) <= 2e-5*w+1e-37
			}) {
				t.Fatalf("%s: the weights are %v, want %v", context, got, wantWeights)
			}
		}
	}
}

func randomRoutes(t check.T, q *device.Queue) {
	r := seeded(1)
	for _, c := range []struct{ tokens, experts, k int }{{1, 128, 8}, {5, 7, 1}, {3, 7, 7}, {2, 1, 1}, {0, 4, 2}} {
		expectRoutes(t, q, normals(r, c.tokens*c.experts), c.experts, c.k)
	}
}

func extremeRoutes(t check.T, q *device.Queue) {
	masked := float32(math.Inf(-1))
	expectRoutes(t, q, []float32{
		1, 1, 1, 1, 1,
		0, 2, 1, 2, 1,
		30, 50, 40, 70, 60, // whose sigmoids all round to 1
		-203, -201, -200, -204, -202, // and to 0
		500, 501, -500, 499, 0,
		masked, 1, masked, 2, masked,
	}, 5, 3)
}

func routeErrors(t check.T, q *device.Queue) {
	logits := check.Upload(t, q, make([]float32, 10), 2, 5)
	for _, k := range []int{-1, 0, 6} {
		ids, weights, err := moe.Route(logits, moe.Routing{K: k})
		for _, err := range []error{err, ids.Err(), weights.Err()} {
			check.Fails(t, err, fmt.Sprint("K is ", k), "5 experts")
		}
	}
	_, _, err := moe.Route(logits.Reshape(10), moe.Routing{K: 1})
	check.Fails(t, err, "(tokens, experts)")
}

// logitsOfRouter goes on through Route and Apply, as a model does.
func logitsOfRouter(t check.T, q *device.Queue) {
	f := design{5, 37, 16, quant.F32, quant.F32, quant.F32}.open(t, q)
	defer f.close()
	check.OK(t, f.Place(1, 2))
	k, err := f.model.ExpertsUsed()
	check.OK(t, err)
	for _, tokens := range []int{1, 9} {
		b := f.batch(tokens, k)
		wide := make([]float64, len(b.x))
		for i, v := range b.x {
			wide[i] = float64(v)
		}
		x := check.Upload(t, q, b.x, tokens, b.hidden)
		logits, routing := check.Download(t, f.Logits(x)), moe.Routing{K: k, Renormalize: true}
		if e := quanttest.RelativeError(logits, quanttest.Product(f.weights.Router, wide)); e > 1e-5 {
			t.Fatalf("the logits of %d tokens have a relative error of %.3g", tokens, e)
		}
		for token := range tokens {
			ids, weights := route(logits[token*f.Experts():][:f.Experts()], routing)
			for i := range k {
				b.ids[token*k+i], b.weights[token*k+i] = ids[i], float32(weights[i])
			}
		}
		ids, weights, _ := moe.Route(f.Logits(x), routing) // the arrays carry the errors
		y, _ := f.Apply(x, ids, weights)
		f.expect("routed by the file's router", y, b)
	}
}
