package qdot

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/anywarp/anywarp/internal/quant"
	"github.com/anywarp/anywarp/internal/quant/quanttest"
	"github.com/anywarp/anywarp/internal/simd"
)

func eachKernel(t *testing.T, test func(*testing.T, Kernels, quant.Format, *rand.Rand)) {
	t.Helper()
	for _, set := range simd.Supported() {
		for _, f := range quant.Formats {
			t.Run(set.Name+"/"+f.String(), func(t *testing.T) { test(t, For(set.Name), f, rand.New(rand.NewPCG(1, 2))) })
		}
	}
}

// widths returns numbers of columns on both sides of whole spans.
func widths(f quant.Format) (columns []int) {
	for _, n := range []int{1, 3, 32, 224, 255, 256, 257, 288, 511, 768, 1408, 2048} {
		if n%f.BlockValues() == 0 {
			columns = append(columns, n)
		}
	}
	return columns
}

func vector(n int, at func(i int) float64) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(at(i))
	}
	return x
}

func spansOf(x []float32) []Span {
	spans := make([]Span, Spans(len(x)))
	for i := range spans {
		spans[i].Set(x, i)
	}
	return spans
}

func product(k Kernels, m quant.Matrix, x []float32) []float32 {
	out := make([]float32, m.Rows)
	k.Multiply(out, m, spansOf(x), m.Data)
	return out
}

func exactProduct(m quant.Matrix, x []float32) []float64 {
	wide := make([]float64, len(x))
	for i, v := range x {
		wide[i] = float64(v)
	}
	return quanttest.Product(m, wide)
}

// With nothing lost in rounding x, one misplaced bit of a weight would show.
func TestProductsOfRoundNumbers(t *testing.T) {
	eachKernel(t, func(t *testing.T, k Kernels, f quant.Format, r *rand.Rand) {
		for _, columns := range widths(f) {
			m := quanttest.Random(r, f, 37, columns)
			x := vector(columns, func(i int) float64 {
				step := float64(1 + i/groupValues%7)
				if i%groupValues == 5 {
					return -127 * step
				}
				return float64(r.IntN(255)-127) * step
			})
			if e := quanttest.RelativeError(product(k, m, x), exactProduct(m, x)); e > 5e-6 {
				t.Errorf("%d columns: error %g", columns, e)
			}
		}
	})
}

func TestLargestSumsDoNotSaturate(t *testing.T) {
	eachKernel(t, func(t *testing.T, k Kernels, f quant.Format, _ *rand.Rand) {
		// The float16s among these bytes are made 1, so as to be finite.
		halves := map[quant.Format][]int{quant.Q80: {0}, quant.Q40: {0}, quant.Q4K: {0, 2}, quant.Q5K: {0, 2}, quant.Q6K: {208}}[f]
		if halves == nil {
			return
		}
		m := quant.Matrix{Format: f, Rows: 3, Columns: spanValues}
		for _, fill := range []byte{0xff, 0x7f, 0x80} {
			for range f.Bytes(spanValues) {
				m.Data = append(m.Data, fill)
			}
		}
		for block := 0; block < len(m.Data); block += f.Bytes(f.BlockValues()) {
			for _, at := range halves {
				m.Data[block+at], m.Data[block+at+1] = 0x00, 0x3c
			}
		}
		for _, sign := range []float64{1, -1} {
			x := vector(spanValues, func(int) float64 { return sign })
			if e := quanttest.RelativeError(product(k, m, x), exactProduct(m, x)); e > 1e-6 {
				t.Errorf("x = %g: error %g", sign, e)
			}
		}
	})
}

func TestRoundingIsFinerThanQ80(t *testing.T) {
	eachKernel(t, func(t *testing.T, k Kernels, f quant.Format, r *rand.Rand) {
		for _, size := range []float64{1e-25, 1, 1e25} {
			m, x := quanttest.Random(r, f, 256, 2048), vector(2048, func(int) float64 { return size * r.NormFloat64() })
			coarse := vector(len(x), func(i int) float64 {
				var step float64
				for _, v := range x[i&^31:][:32] {
					step = max(step, math.Abs(float64(v))/127)
				}
				return step * math.Round(float64(x[i])/step)
			})
			want, rival := exactProduct(m, x), exactProduct(m, coarse)
			limit := quanttest.RelativeError(vector(m.Rows, func(i int) float64 { return rival[i] }), want)
			if e := quanttest.RelativeError(product(k, m, x), want); e >= limit {
				t.Errorf("size %g: error %g, but Q8_0's is %g", size, e, limit)
			}
		}
	})
}

func TestUnusualValues(t *testing.T) {
	eachKernel(t, func(t *testing.T, k Kernels, f quant.Format, r *rand.Rand) {
		m := quanttest.Random(r, f, 5, 512)
		for _, v := range []float64{0, 1e-44, -1e-38, math.NaN(), math.Inf(1), math.Inf(-1)} {
			x := make([]float32, m.Columns)
			x[r.IntN(len(x))] = float32(v)
			for _, y := range product(k, m, x) {
				if finite := math.Abs(v) < 1; finite && !(math.Abs(float64(y)) <= 100*math.Abs(v)) || !finite && y-y == 0 {
					t.Errorf("%g gives %g", v, y)
				}
			}
		}
	})
}

// BenchmarkCached gives the speed that memory would have to beat.
func BenchmarkCached(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	x := spansOf(vector(2048, func(int) float64 { return r.NormFloat64() }))
	for _, set := range simd.Supported() {
		for _, f := range quant.Formats {
			b.Run(fmt.Sprint(set.Name, "/", f), func(b *testing.B) {
				k, m, out := For(set.Name), quanttest.Random(r, f, 64, 2048), make([]float32, 64)
				b.SetBytes(int64(len(m.Data)))
				for b.Loop() {
					k.Multiply(out, m, x, nil)
				}
			})
		}
	}
}
