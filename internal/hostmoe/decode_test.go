package hostmoe

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/anywarp/anywarp/internal/quant"
	"github.com/anywarp/anywarp/internal/quant/quanttest"
	"github.com/anywarp/anywarp/internal/simd"
)

// anyRouting returns a batch in which some ids are negative and some repeat.
// Its y is full of NaNs, for Run to overwrite.
func anyRouting(r *rand.Rand, l *Layer, tokens, k int) batch {
	b := batch{y: slices.Repeat([]float32{float32(math.NaN())}, tokens*l.hidden), tokens: tokens, k: k}
	for range b.y {
		b.x = append(b.x, float32(r.NormFloat64()))
	}
	for slot := range tokens * k {
		id := int32(r.IntN(len(l.experts)))
		if slot%5 == 3 {
			id = -1 - id
		}
		b.ids, b.weights = append(b.ids, id), append(b.weights, 0.1+r.Float32())
	}
	return b
}

func decoded(t *testing.T, l *Layer, b batch) []float32 {
	t.Helper()
	b.y = slices.Clone(b.y)
	if err := l.decode(b); err != nil {
		t.Fatal(err)
	}
	return b.y
}

func TestDecodeAgreesWithFloat64(t *testing.T) {
	type shape struct {
		hidden, intermediate int
		gate, up, down       quant.Format
	}
	shapes := []shape{
		{512, 256, quant.Q4K, quant.BF16, quant.Q6K},
		{256, 352, quant.Q5K, quant.Q4K, quant.Q80},
		{301, 259, quant.F16, quant.F32, quant.BF16},
		{96, 32, quant.Q40, quant.Q80, quant.Q40},
		{7, 1, quant.F32, quant.F32, quant.F32},
	}
	for _, f := range quant.Formats {
		shapes = append(shapes, shape{512, 256, f, f, f})
	}
	r := rand.New(rand.NewPCG(1, 2))
	for _, s := range shapes {
		experts, limit := quanttest.RandomExperts(r, 5, s.hidden, s.intermediate, s.gate, s.up, s.down), 0.02
		if s.down.BlockValues() == 1 {
			limit = 1e-5
		}
		for _, tokens := range []int{1, decodeTokens + 1} {
			b := anyRouting(r, newLayer(experts, simd.Supported()[0]), tokens, 4)
			want := quanttest.Reference(experts, b.x, b.ids, b.weights)
			for _, set := range simd.Supported() {
				if e := quanttest.RelativeError(decoded(t, newLayer(experts, set), b), want); e > limit {
					t.Errorf("%s, %v, %d tokens: error %g", set.Name, s, tokens, e)
				}
			}
		}
	}
}

func eachVariant(t *testing.T, test func(*testing.T, *Layer, *rand.Rand)) {
	t.Helper()
	for _, set := range simd.Supported() {
		r := rand.New(rand.NewPCG(3, 4))
		l := newLayer(quanttest.RandomExperts(r, 4, 512, 256, quant.Q4K, quant.Q4K, quant.Q6K), set)
		t.Run(set.Name, func(t *testing.T) { test(t, l, r) })
	}
}

func TestDecodeKeepsTokensApart(t *testing.T) {
	eachVariant(t, func(t *testing.T, l *Layer, r *rand.Rand) {
		for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
			b := anyRouting(r, l, 3, 2)
			b.x[l.hidden+9] = float32(bad)
			for token, row := range slices.Collect(slices.Chunk(decoded(t, l, b), l.hidden)) {
				if token != 1 && !slices.Equal(row, decoded(t, l, b.slice(token, token+1))) {
					t.Errorf("token %d is not as it would be alone", token)
				} else if token == 1 && slices.ContainsFunc(row, func(v float32) bool { return v-v == 0 }) {
					t.Errorf("%g gives finite values", bad)
				}
			}
		}
	})
}

// Gates in the thousands overflow the exponential in SiLU.
func TestDecodeLargeInputs(t *testing.T) {
	eachVariant(t, func(t *testing.T, l *Layer, r *rand.Rand) {
		b := anyRouting(r, l, 1, 2)
		for i := range b.x {
			b.x[i] *= 1000
		}
		if e := quanttest.RelativeError(decoded(t, l, b), quanttest.Reference(l.experts, b.x, b.ids, b.weights)); e > 0.02 {
			t.Errorf("error %g", e)
		}
	})
}

func TestRunWithNothingToDo(t *testing.T) {
	eachVariant(t, func(t *testing.T, l *Layer, r *rand.Rand) {
		skipped := anyRouting(r, l, 2, 1)
		skipped.ids = []int32{-1, math.MinInt32}
		for _, b := range []batch{skipped, anyRouting(r, l, 2, 0), {}} {
			if err := l.Run(b.y, b.x, b.ids, b.weights); err != nil || !slices.Equal(b.y, make([]float32, len(b.y))) {
				t.Errorf("ids %v: y is not all zero, or the error is %v", b.ids, err)
			}
		}
	})
}

func TestConcurrentRunsGiveTheSameBits(t *testing.T) {
	eachVariant(t, func(t *testing.T, l *Layer, r *rand.Rand) {
		l.Place([]int{0, 2})
		var callers sync.WaitGroup
		for range 3 {
			b := anyRouting(r, l, 1, 3)
			callers.Go(func() {
				var first []float32
				for range 20 {
					if err := l.Run(b.y, b.x, b.ids, b.weights); err != nil {
						t.Error(err)
					} else if first == nil {
						first = slices.Clone(b.y)
					} else if !slices.Equal(b.y, first) {
						t.Error("two runs differ")
					}
				}
			})
		}
		callers.Wait()
	})
}
