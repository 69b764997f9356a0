package qgemm

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/quant"
	"github.com/anywarp/anywarp/internal/quant/quanttest"
	"github.com/anywarp/anywarp/internal/simd"
	"github.com/anywarp/anywarp/internal/tier"
)

type variant struct {
	name    string
	kernels *Kernels
}

// models stand in for instructions that the processor may lack.
var models []variant

func variants(t testing.TB) []variant {
	all := slices.Clone(models)
	for _, set := range simd.Supported() {
		kernels, err := For(set)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, variant{set.Name, kernels})
	}
	return all
}

// A trial is a format on a variant. One Multiplier serves all, so that each finds it full of others' leavings.
type trial struct {
	*testing.T
	*rand.Rand
	variant
	format     quant.Format
	multiplier *Multiplier
}

func eachTrial(t *testing.T, test func(trial)) {
	m := new(Multiplier)
	for _, v := range variants(t) {
		for _, f := range quant.Formats {
			t.Run(fmt.Sprint(v.name, "/", f), func(t *testing.T) { test(trial{t, rand.New(rand.NewPCG(1, 2)), v, f, m}) })
		}
	}
}

func normalTokens(r *rand.Rand, count, columns int) [][]float32 {
	tokens := make([][]float32, count)
	for t := range tokens {
		for range columns {
			tokens[t] = append(tokens[t], float32(r.NormFloat64()))
		}
	}
	return tokens
}

func (t trial) multiply(w quant.Matrix, tokens [][]float32) (products [][]float32) {
	sums := new(Sums)
	for i := range sums {
		sums[i][0] = float32(math.NaN())
	}
	t.multiplier.Load(t.kernels, w.Format, tokens)
	t.multiplier.Multiply(sums, w, nil)
	for i := range tokens {
		products = append(products, sums[i][:w.Rows])
	}
	return products
}

// tolerance is well under ggml's error, which is 0.5% and more for quantised weights, and 0.17% for BF16.
func (t trial) tolerance() float64 {
	switch amx, quantised := t.name[:3] == "amx", t.format.BlockValues() > 1; {
	case amx && quantised:
		return 3e-3
	case amx && t.format == quant.BF16:
		return 3e-5
	case quantised && t.name != "generic":
		return 1e-3
	}
	return 1e-6
}

func (t trial) check(w quant.Matrix, tokens [][]float32) {
	t.Helper()
	var x []float64
	for _, v := range slices.Concat(tokens...) {
		x = append(x, float64(v))
	}
	if e := quanttest.RelativeError(slices.Concat(t.multiply(w, tokens)...), quanttest.Product(w, x)); e > t.tolerance() {
		t.Errorf("%d by %d, %d tokens: the error is %.2g", w.Rows, w.Columns, len(tokens), e)
	}
}

func TestEveryNumberOfTokens(t *testing.T) {
	tier.Slow(t)
	eachTrial(t, func(t trial) {
		w := quanttest.Random(t.Rand, t.format, 80, 512)
		for count := 1; count <= MaxTokens; count += 1 + count/18*4 {
			t.check(w, normalTokens(t.Rand, count, w.Columns))
		}
		t.check(quanttest.Random(t.Rand, t.format, MaxRows, 256), normalTokens(t.Rand, MaxTokens, 256))
	})
}

// eachShape gives matrices whose edges fall on and beside those of strips, panels and blocks.
func (t trial) eachShape(test func(w quant.Matrix)) {
	block := t.format.BlockValues()
	for _, rows := range []int{1, 7, 16, 33, 64, 71} {
		for _, columns := range []int{1, 127, 256, 257, 700} {
			test(quanttest.Random(t.Rand, t.format, rows, arith.RoundUp(columns, block)))
		}
	}
}

func TestEveryShape(t *testing.T) {
	eachTrial(t, func(t trial) {
		t.eachShape(func(w quant.Matrix) { t.check(w, normalTokens(t.Rand, fewTokens+100/w.Rows/4, w.Columns)) })
	})
}

func TestTokensOfEverySize(t *testing.T) {
	eachTrial(t, func(t trial) {
		w := quanttest.Random(t.Rand, t.format, 128, 512)
		for _, size := range []float32{0, 1e-25, 1e25} {
			tokens := normalTokens(t.Rand, 2, w.Columns)
			for i := range tokens[0] {
				tokens[0][i] *= size
				tokens[1][i] *= size
			}
			t.check(w, tokens)
		}
		for _, outlier := range []float32{30, 1e3, -1e5} {
			tokens := normalTokens(t.Rand, 8, w.Columns)
			for _, x := range tokens {
				x[t.IntN(len(x))] = outlier
			}
			t.check(w, tokens)
		}
	})
}

// Equal weights, of the largest size, times equal values make the largest sums that integers must hold.
func TestSumsDoNotOverflow(t *testing.T) {
	eachTrial(t, func(t trial) {
		if t.format.BlockValues() == 1 {
			return
		}
		for _, pattern := range []byte{0x80, 0x3f, 0xf0, 0x11, 0} {
			w := quant.Matrix{Format: t.format, Rows: 1, Columns: 256, Data: slices.Repeat([]byte{pattern}, t.format.Bytes(256))}
			x, sum := make([]float32, w.Columns), 0.0
			t.format.Dequantise(x, w.Data)
			for i, weight := range x {
				x[i], sum = float32(math.Copysign(1, float64(weight))), sum+math.Abs(float64(weight))
			}
			if got := t.multiply(w, [][]float32{x})[0]; quanttest.RelativeError(got, []float64{sum}) > 4e-3 {
				t.Errorf("bytes of %#x: got %v, want %v", pattern, got, sum)
			}
		}
	})
}

func finite(v float32) bool { return v-v == 0 }

func TestNonFiniteValuesSpoilOnlyTheirOwn(t *testing.T) {
	eachTrial(t, func(t trial) {
		const row, token = 9, 2
		w := quanttest.Random(t.Rand, t.format, 40, 512)
		for i, spoilt := 0, w.Slice(row, row+1).Data; i < len(spoilt); i++ {
			spoilt[i] = 0xff // a NaN in every format
		}
		for _, bits := range []uint32{0x7fffffff, 0x7f800001, 0xff800000} {
			tokens := normalTokens(t.Rand, 5, w.Columns)
			tokens[token][t.IntN(w.Columns)] = math.Float32frombits(bits)
			for i, product := range t.multiply(w, tokens) {
				for j, v := range product {
					if finite(v) == (i == token || j == row) {
						t.Fatalf("with %#x, token %d has %v in row %d", bits, i, v, j)
					}
				}
			}
		}
	})
}

func BenchmarkMultiply(b *testing.B) {
	const tokens, columns = 32, 2048
	r := rand.New(rand.NewPCG(1, 2))
	for _, v := range variants(b)[len(models):] {
		for _, f := range quant.Formats {
			b.Run(fmt.Sprint(v.name, "/", f), func(b *testing.B) {
				w, m, sums := quanttest.Random(r, f, MaxRows, columns), new(Multiplier), new(Sums)
				m.Load(v.kernels, f, normalTokens(r, tokens, columns))
				for b.Loop() {
					m.Multiply(sums, w, nil)
				}
				b.ReportMetric(float64(b.N)*tokens*MaxRows*columns/float64(b.Elapsed()), "GMAC/s")
			})
		}
	}
}
