package primitive

import (
	"slices"
	"testing"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/layout"
)

// The host's tiles store straight into some outputs, and reach the rest through scratch memory.
func TestHostProductsReachAnyOutput(t *testing.T) {
	h := newHostRig(t)
	for _, test := range []struct {
		name                          string
		batches, rows, columns, depth int
		bNext                         int   // 0 lets the batches join the rows
		strides                       []int // of the output
		splits                        []int32
	}{
		{"row-major", 2, 3, 5, 4, 1, []int{15, 5, 1}, nil},
		{"column-major", 2, 3, 5, 4, 1, []int{15, 1, 3}, nil},
		{"batches adjacent", 2, 3, 5, 4, 1, []int{1, 10, 2}, nil},
		{"joined rows", 2, 3, 5, 4, 0, []int{15, 5, 1}, nil},
		{"joined rows with a gap", 2, 3, 5, 4, 0, []int{16, 5, 1}, nil},
		{"a spaced column", 1, 9, 1, 40, 1, []int{0, 2, 0}, nil},
		{"no depth", 2, 3, 5, 0, 1, []int{20, 6, 1}, nil},
		{"in parts", 2, 3, 2, 100000, 1, []int{7, 1, 3}, nil},
		{"groups", 3, 4, 5, 6, 1, []int{0, 5, 1}, []int32{0, 1, 1, 4}},
		{"groups, column-major", 3, 4, 5, 6, 1, []int{0, 1, 4}, []int32{0, 1, 1, 4}},
	} {
		// Both factors are overlapping views of one list.
		values := make([]float32, 2*test.depth+20)
		for i := range values {
			values[i] = float32(i * i % 7)
		}
		got, want := make([]float32, 40), make([]float32, 40)
		for n := range test.batches {
			for i := range test.rows {
				if test.splits != nil && (i < int(test.splits[n]) || i >= int(test.splits[n+1])) {
					continue
				}
				for j := range test.columns {
					for k := range test.depth {
						want[n*test.strides[0]+i*test.strides[1]+j*test.strides[2]] += values[n*test.rows*arith.OneIf(test.splits == nil)+i+k] * values[n*test.bNext+2*k+j]
					}
				}
			}
		}

		a, b, out := onHost(h, values...), onHost(h, values...), onHost(h, got...)
		a.Shape, a.Strides = layout.Shape{test.batches, test.rows, test.depth}, []int{test.rows, 1, 1}
		b.Shape, b.Strides = layout.Shape{test.batches, test.depth, test.columns}, []int{test.bNext, 2, 1}
		out.Shape, out.Strides = layout.Shape{test.batches, test.rows, test.columns}, test.strides
		p := Product{B: b, Using: "host", Formula: unchanged[dtype.Float32]}
		if test.splits != nil {
			a.Shape, a.Strides, out.Shape, out.Strides = a.Shape[1:], a.Strides[1:], out.Shape[1:], out.Strides[1:]
			p.Groups = onHost(h, test.splits...)
		}
		p.A, p.Operands = a, []Operand{{Type: dtype.Float32}, out}
		h.ok(Multiply(h.q, p))
		h.ok(h.q.Read(rawBytes(got), out.Buffer, out.Type.Size()))
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", test.name, got, want)
		}
	}
}
