// Package qdot multiplies a matrix of weights, as a model file stores it, by
// one vector. Each weight is used once, so the aim is to keep up with memory.
package qdot

import (
	"github.com/anywarp/anywarp/internal/quant"
)

// Kernels holds the fastest loop for each format on one kind of processor.
type Kernels struct{}

// For returns the Kernels of one of package simd's variants, which the
// processor must support.
func For(variant string) *Kernels { return &Kernels{} }

// Multiply sets out to m times x. Meanwhile it brings next, which should be
// about m's size, into the cache.
func (k *Kernels) Multiply(out []float32, m quant.Matrix, x []Span, next []byte) {
	multiply(out, m, x)
}

// multiply is Multiply in Go, which gains nothing from rounding x.
func multiply(out []float32, m quant.Matrix, x []Span) {
	var weights [spanValues]float32
	n := min(m.Columns, spanValues)
	for r := range m.Rows {
		row := m.Slice(r, r+1).Data
		var a, b, c, d float32
		for i := range x {
			m.Format.Dequantise(weights[:n], row[m.Format.Bytes(start(i, m.Columns)):][:m.Format.Bytes(n)])
			values := &x[i].values
			for j := 0; j < n && j < spanValues-3; j += 4 {
				a += weights[j] * values[j]
				b += weights[j+1] * values[j+1]
				c += weights[j+2] * values[j+2]
				d += weights[j+3] * values[j+3]
			}
		}
		out[r] = a + b + (c + d)
	}
}
