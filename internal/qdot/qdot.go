// Package qdot multiplies a matrix of weights, as a model file stores it, by
// one vector. Each weight is used once, so the aim is to keep up with memory.
package qdot

import (
	"unsafe"

	"github.com/anywarp/anywarp/internal/quant"
)

// streams is how many parts of the next matrix a kernel fetches side by side.
const streams = 4

// A kernel multiplies rows of at least one span by the spans at x. With each
// span it prefetches, for each stream, at next plus so many strides, and then
// advances next. Package simd's generator writes them.
type kernel func(out, weights, x, next unsafe.Pointer, rows, rowBytes, spans, stride, advance int)

// Kernels multiply on one kind of processor. The zero value does so in Go.
type Kernels struct{ byFormat []kernel }

// Multiply sets the start of out to m times x. Meanwhile it brings next, which
// should be about m's size or empty, into the cache.
func (k Kernels) Multiply(out []float32, m quant.Matrix, x []Span, next []byte) {
	out, x = out[:m.Rows], x[:Spans(m.Columns)]
	if k.byFormat == nil || m.Columns < spanValues || m.Rows == 0 {
		multiply(out, m, x)
		return
	}
	if len(next) == 0 {
		next = m.Data[:1]
	}
	stride, steps := len(next)/streams, m.Rows*len(x)
	k.byFormat[m.Format](address(out), address(m.Data), address(x), address(next),
		m.Rows, m.Format.Bytes(m.Columns), len(x), stride, (stride+steps-1)/steps)
}

func address[T any](s []T) unsafe.Pointer { return unsafe.Pointer(&s[0]) }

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
