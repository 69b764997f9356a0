package hostmoe

import (
	"slices"
	"unsafe"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/simd"
)

var ones = slices.Repeat([]float32{1}, simd.SplatBytes/4)

// swiGLU sets out, which may be up, to silu(gate) * up. It overwrites gate.
func (l *Layer) swiGLU(out, gate, up []float32) {
	g := packed(gate)
	gate = gate[:len(out)]
	l.apply(formula.Mul, out, g, packed(up))
	l.apply(formula.Neg, gate, g, g)
	l.apply(formula.Exp, gate, g, g)
	l.apply(formula.Add, gate, g, simd.Uniform(unsafe.Pointer(&ones[0])))
	l.apply(formula.Div, out, packed(out), g)
}

// apply computes out elementwise. An operation on one operand ignores y.
func (l *Layer) apply(op formula.Op, out []float32, x, y simd.Source) {
	l.set.Kernel(op, dtype.Float32)(unsafe.Pointer(&out[0]), x, y, y, len(out))
}

func packed(x []float32) simd.Source { return simd.Packed(unsafe.Pointer(&x[0])) }
