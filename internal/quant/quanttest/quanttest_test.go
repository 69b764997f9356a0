package quanttest

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/anywarp/anywarp/internal/quant"
)

func TestRandomWeightsKeepAnInputsSize(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, f := range quant.Formats {
		for _, columns := range []int{256, 7168} {
			m := Random(r, f, 101, columns)
			weights := make([]float32, m.Rows*columns)
			f.Dequantise(weights, m.Data)
			var mean, variance float64
			for _, w := range weights {
				scaled := float64(w) * math.Sqrt(float64(columns))
				mean += scaled / float64(len(weights))
				variance += scaled * scaled / float64(len(weights))
			}
			if !(math.Abs(mean) < 0.1 && math.Abs(variance-1) < 0.25) {
				t.Errorf("%s, %d columns: the mean is %.3f and the variance %.3f", f, columns, mean, variance)
			}
		}
	}
}

func TestReferenceByHand(t *testing.T) {
	matrix := func(rows int, values ...float32) quant.Matrix {
		data, _ := binary.Append(nil, binary.LittleEndian, values)
		return quant.Matrix{Format: quant.F32, Rows: rows, Columns: len(values) / rows, Data: data}
	}
	experts := []quant.Expert{
		{Gate: matrix(1, 1, 0), Up: matrix(1, 0, 1), Down: matrix(2, 1, 2)},
		{Gate: matrix(1, 0, -1), Up: matrix(1, 3, 0), Down: matrix(2, 0, 1)},
	}
	const silu1, siluMinus2 = 0.7310585786, -0.2384058440
	got := Reference(experts, []float32{1, 2, 1, 5}, []int32{1, 0, -1, 0}, []float32{0.5, 2, 9, 1})
	want := []float32{4 * silu1, 8*silu1 + 1.5*siluMinus2, 5 * silu1, 10 * silu1}
	if RelativeError(want, got) > 1e-7 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRelativeError(t *testing.T) {
	for _, c := range []struct {
		got   []float32
		want  []float64
		error float64
	}{
		{[]float32{0, 5}, []float64{0, 4}, 0.25},
		{[]float32{0}, []float64{0}, 0},
		{[]float32{1}, []float64{0}, math.Inf(1)},
		{[]float32{float32(math.NaN())}, []float64{1}, math.Inf(1)},
		{[]float32{1, 1}, []float64{1}, math.Inf(1)},
	} {
		if e := RelativeError(c.got, c.want); e != c.error {
			t.Errorf("%v against %v: got %v, want %v", c.got, c.want, e, c.error)
		}
	}
}

func BenchmarkRandom(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, f := range quant.Formats {
		b.Run(f.String(), func(b *testing.B) {
			for b.Loop() {
				b.SetBytes(int64(len(Random(r, f, 2048, 2048).Data)))
			}
		})
	}
}
