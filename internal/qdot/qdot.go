// Package qdot multiplies a matrix of weights, as a model file stores it, by
// one vector. Each weight is used once, so the aim is to keep up with memory.
package qdot

import (
	"unsafe"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/quant"
)

// streams is how many places a kernel prefetches from with each span.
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
	advance := arith.CeilDiv(stride, steps)
	if fetchesInOrder {
		stride, advance = advance, streams*advance
	}
	k.byFormat[m.Format](address(out), address(m.Data), address(x), address(next),
		m.Rows, m.Format.Bytes(m.Columns), len(x), stride, advance)
}

func address[T any](s []T) unsafe.Pointer { return unsafe.Pointer(&s[0]) }

// multiply is Multiply in Go, for other processors and for rows shorter than a span.
func multiply(out []float32, m quant.Matrix, x []Span) {
	var weights [spanValues]float32
	n := min(m.Columns, spanValues)
	for r := range m.Rows {
		row := m.Slice(r, r+1).Data
		var sum float64
		for i := range x {
			m.Format.Dequantise(weights[:n], row[m.Format.Bytes(start(i, m.Columns)):][:m.Format.Bytes(n)])
			for j := 0; j < n; j += 8 { // past a short row, both hold zeros
				w, v := (*[8]float32)(weights[j:]), (*[8]float32)(x[i].values[j:])
				sum += float64(w[0]*v[0] + w[1]*v[1] + w[2]*v[2] + w[3]*v[3] + (w[4]*v[4] + w[5]*v[5] + w[6]*v[6] + w[7]*v[7]))
			}
		}
		out[r] = float32(sum)
	}
}
