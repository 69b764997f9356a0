package quanttest

import (
	"math"

	"github.com/anywarp/anywarp/internal/quant"
)

// Reference computes a layer in float64. The rows of x are tokens, and each token
// has as many ids and weights as the next. Negative ids are skipped.
func Reference(experts []quant.Expert, x []float32, ids []int32, weights []float32) []float64 {
	y := make([]float64, len(x))
	if len(x) == 0 {
		return y
	}
	hidden := experts[0].Gate.Columns
	k := len(ids) / (len(x) / hidden)

	// Going by expert dequantises each weight once.
	slots := make([][]int, len(experts))
	for slot, id := range ids {
		if id >= 0 {
			slots[id] = append(slots[id], slot)
		}
	}
	for id, e := range experts {
		if len(slots[id]) == 0 {
			continue
		}
		var inputs []float64
		for _, slot := range slots[id] {
			for _, v := range x[slot/k*hidden:][:hidden] {
				inputs = append(inputs, float64(v))
			}
		}
		inner := Product(e.Up, inputs)
		for i, g := range Product(e.Gate, inputs) {
			inner[i] *= g / (1 + math.Exp(-g))
		}
		for i, v := range Product(e.Down, inner) {
			slot := slots[id][i/hidden]
			y[slot/k*hidden+i%hidden] += float64(weights[slot]) * v
		}
	}
	return y
}

// Product returns m times each of the vectors that lie end to end in x.
func Product(m quant.Matrix, x []float64) []float64 {
	vectors := len(x) / m.Columns
	y, row := make([]float64, vectors*m.Rows), make([]float32, m.Columns)
	for i := range m.Rows {
		m.Format.Dequantise(row, m.Slice(i, i+1).Data)
		for v := range vectors {
			sum := 0.0
			for j, value := range x[v*len(row):][:len(row)] {
				sum += float64(row[j]) * value
			}
			y[v*m.Rows+i] = sum
		}
	}
	return y
}

// RelativeError returns the norm of the difference over the norm of want. So that
// no test can pass by accident, it is infinite if the lengths differ or there is a NaN.
func RelativeError(got []float32, want []float64) float64 {
	if len(got) != len(want) {
		return math.Inf(1)
	}
	var difference, norm float64
	for i, w := range want {
		d := float64(got[i]) - w
		difference, norm = difference+d*d, norm+w*w
	}
	switch ratio := difference / norm; {
	case difference == 0:
		return 0
	case math.IsNaN(ratio):
		return math.Inf(1)
	default:
		return math.Sqrt(ratio)
	}
}
