package ir

import (
	"math"
	"testing"
)

// The conformance suite holds the evaluator to Go's results. These are the
// results that Go leaves open, or has no way to ask for.
func TestEvaluator(t *testing.T) {
	f32 := func(x float64) *Value { return Float(F32, x) }
	f64 := func(x float64) *Value { return Float(F64, x) }
	integer := func(t Type, n int64) *Value { return Const(t, uint64(n)) }
	for _, c := range []struct {
		op   Op
		args []*Value
		want *Value
	}{
		{Convert, []*Value{f32(300)}, integer(I8, 127)},
		{Convert, []*Value{f32(-300)}, integer(I8, -128)},
		{Convert, []*Value{f32(-1)}, integer(U32, 0)},
		{Convert, []*Value{f32(-0.9)}, integer(U8, 0)},
		{Convert, []*Value{f64(0x1p63)}, integer(I64, math.MaxInt64)},
		{Convert, []*Value{f64(math.Inf(1))}, integer(U64, -1)},
		{Convert, []*Value{f64(math.NaN())}, integer(I32, 0)},
		{Div, []*Value{integer(I32, 7), integer(I32, 0)}, integer(I32, 0)},
		{Rem, []*Value{integer(U64, 7), integer(U64, 0)}, integer(U64, 0)},
		{Shl, []*Value{integer(I16, -1), integer(U32, math.MaxUint32)}, integer(I16, 0)},
		{Shr, []*Value{integer(I16, -2), integer(U32, math.MaxUint32)}, integer(I16, -1)},
		{MulHigh, []*Value{integer(U32, -1), integer(U32, -1)}, integer(U32, -2)},
		{Not, []*Value{Truth(true)}, Truth(false)},
		{Neg, []*Value{Const(F32, 0x7f800001)}, Const(F32, 0xff800001)},
		// The sum is a float32 tie once rounded to float64, but lies just above it.
		{FMA, []*Value{f32(1 + 0x1p-12), f32(1 + 0x1p-12), f32(0x1p-80)}, f32(1 + 0x1p-11 + 0x1p-23)},
		{FMA, []*Value{f32(1 + 0x1p-12), f32(1 + 0x1p-12), f32(-0x1p-80)}, f32(1 + 0x1p-11)},
		{ToHalf, []*Value{f32(65519)}, Const(U16, 0x7bff)},
		{ToHalf, []*Value{f32(65520)}, Const(U16, 0x7c00)},
		{ToHalf, []*Value{f32(-0x1p-25)}, Const(U16, 0x8000)},
	} {
		var bits [3]uint64
		for i, arg := range c.args {
			bits[i] = arg.Bits
		}
		if got := Evaluator(c.op, c.want.Type, c.args[0].Type)(bits[0], bits[1], bits[2]); got != c.want.Bits {
			t.Errorf("%s of %s %#x is %s %#x, want %#x", c.op, c.args[0].Type, bits[:len(c.args)], c.want.Type, got, c.want.Bits)
		}
	}
}

func TestHalvesSurviveWidening(t *testing.T) {
	toFloat, back := Evaluator(FromHalf, F32, U16), Evaluator(ToHalf, U16, F32)
	for half := range uint64(1 << 16) {
		want := half
		if half&^halfSign > halfInf {
			want = halfNaN
		}
		if got := back(toFloat(half, 0, 0), 0, 0); got != want {
			t.Fatalf("%#x comes back as %#x", half, got)
		}
	}
}
