package hostmoe

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/internal/quant"
	"github.com/anywarp/anywarp/internal/quant/quanttest"
	"github.com/anywarp/anywarp/internal/simd"
	"github.com/anywarp/anywarp/internal/tier"
)

func prefilled(t *testing.T, l *Layer, b batch) []float32 {
	t.Helper()
	b.y = slices.Clone(b.y)
	if err := l.prefill(b); err != nil {
		t.Fatal(err)
	}
	return b.y
}

// prefillLimit is under half of ggml's error, but for F32, which it does not round.
func prefillLimit(set *simd.Set, e quant.Expert) float64 {
	switch quantised := e.Down.Format.BlockValues() > 1; {
	case quantised && set.Name == "amx":
		return 4e-3
	case quantised:
		return 1.5e-3
	case set.Name == "amx" && slices.Contains([]quant.Format{e.Gate.Format, e.Up.Format, e.Down.Format}, quant.BF16):
		return 1e-4
	}
	return 1e-6
}

func checkPrefill(t *testing.T, experts []quant.Expert, route func(*Layer) batch) {
	t.Helper()
	b, e := route(newLayer(experts, simd.Supported()[0])), experts[0]
	want := quanttest.Reference(experts, b.x, b.ids, b.weights)
	for _, set := range simd.Supported() {
		if err := quanttest.RelativeError(prefilled(t, newLayer(experts, set), b), want); err > prefillLimit(set, e) {
			t.Errorf("%s: %v, %v and %v of %d by %d: error %g", set.Name, e.Gate.Format, e.Up.Format, e.Down.Format, e.Gate.Rows, e.Gate.Columns, err)
		}
	}
}

func TestPrefillAgreesWithFloat64(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	layers := [][]quant.Expert{
		quanttest.RandomExperts(r, 5, 768, 512, quant.Q4K, quant.BF16, quant.Q6K),
		quanttest.RandomExperts(r, 5, 256, 352, quant.Q5K, quant.Q4K, quant.Q80),
		quanttest.RandomExperts(r, 40, 301, 259, quant.F16, quant.F32, quant.BF16),
		quanttest.RandomExperts(r, 1, 96, 32, quant.Q40, quant.Q80, quant.Q40),
		quanttest.RandomExperts(r, 5, 7, 1, quant.F32, quant.F32, quant.F32),
	}
	for _, f := range quant.Formats {
		layers = append(layers, quanttest.RandomExperts(r, 5, 512, 256, f, f, f))
	}
	for _, experts := range layers {
		checkPrefill(t, experts, func(l *Layer) batch { return anyRouting(r, l, 37, 4) })
	}
}

func TestPrefillInWavesOfUnevenGroups(t *testing.T) {
	tier.Slow(t)
	const intermediate, k = 2048, 3
	r := rand.New(rand.NewPCG(1, 2))
	checkPrefill(t, quanttest.RandomExperts(r, 12, 20, intermediate, quant.F16, quant.F16, quant.F16), func(l *Layer) batch {
		b := anyRouting(r, l, 9*waveBytes/4/(4*intermediate)/k, k)
		for slot := range b.ids {
			b.ids[slot] = int32(min(r.ExpFloat64()*1.3, 11))
		}
		return b
	})
}

func TestPrefillKeepsTokensApart(t *testing.T) {
	eachVariant(t, func(t *testing.T, l *Layer, r *rand.Rand) {
		const spoilt = 5
		b := anyRouting(r, l, 20, 2)
		clean := prefilled(t, l, b)
		for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
			b.x[spoilt*l.hidden+9] = float32(bad)
			for i, v := range prefilled(t, l, b) {
				if token := i / l.hidden; token == spoilt && v-v == 0 || token != spoilt && v != clean[i] {
					t.Fatalf("with %g in token %d, token %d has %g for %g", bad, spoilt, token, v, clean[i])
				}
			}
		}
	})
}

func TestPrefillGivesTheSameBits(t *testing.T) {
	eachVariant(t, func(t *testing.T, l *Layer, r *rand.Rand) {
		b := anyRouting(r, l, 40, 4)
		first := prefilled(t, l, b)
		for range 10 {
			if !slices.Equal(prefilled(t, l, b), first) {
				t.Fatal("two runs differ")
			}
		}
	})
}

func TestPrefillWithEveryIDSkipped(t *testing.T) {
	eachVariant(t, func(t *testing.T, l *Layer, r *rand.Rand) {
		b := anyRouting(r, l, 30, 1)
		b.ids = slices.Repeat([]int32{-1}, len(b.ids))
		if !slices.Equal(prefilled(t, l, b), make([]float32, len(b.y))) {
			t.Error("y is not all zero")
		}
	})
}

func TestWorthPrefill(t *testing.T) {
	l := &Layer{experts: make([]quant.Expert, 4)}
	for _, c := range []struct {
		ids  []int32
		want bool
	}{
		{[]int32{1, 1}, false},
		{[]int32{0, 1, 2, 0, 1}, false},
		{[]int32{0, -1, -1, -1, 3, -1}, false},
		{[]int32{0, 3, -1, 0, 0}, true},
	} {
		if got := l.worthPrefill(batch{ids: c.ids, tokens: len(c.ids), k: 1}); got != c.want {
			t.Errorf("ids %v: got %v", c.ids, got)
		}
	}
}

// A lone worker must finish every node's tasks.
func TestPhaseGivesHomeTasksFirst(t *testing.T) {
	ph := phase{
		{first: 0, end: 96, height: 64, perGroup: 2, length: 4},
		{first: 96, end: 128, height: 64, perGroup: 1, length: 2},
		{first: 128, end: 128, height: 64},
	}
	want := []task{{0, 96, 128}, {1, 96, 128}, {0, 0, 64}, {0, 64, 96}, {1, 0, 64}, {1, 64, 96}}
	if got := slices.Collect(ph.tasks(1)); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if left := slices.Collect(ph.tasks(0)); len(left) > 0 {
		t.Errorf("%v are given twice", left)
	}
}

func BenchmarkPrefill(b *testing.B) {
	const experts, tokens, k = 128, 512, 8
	for _, f := range [][2]quant.Format{{quant.Q4K, quant.Q6K}, {quant.BF16, quant.BF16}} {
		r := rand.New(rand.NewPCG(1, 2))
		weights := quanttest.RandomExperts(r, experts, 2048, 768, f[0], f[0], f[1])
		for _, set := range simd.Supported()[1:] {
			b.Run(fmt.Sprint(f[0], "/", set.Name), func(b *testing.B) {
				l := newLayer(weights, set)
				in := anyRouting(r, l, tokens, k)
				for slot := range in.ids {
					in.ids[slot] = r.Int32N(experts)
				}
				for b.Loop() {
					if err := l.prefill(in); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
