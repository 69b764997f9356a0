package ir

import "math/bits"

// divideByConstant returns x/d without a division, which on a GPU is a
// subroutine of dozens of instructions. d is neither 0 nor 1.
func (b *Builder) divideByConstant(x *Value, d uint64) *Value {
	t, word := x.Type, U32
	if t.Size() == 8 {
		word = U64
	}
	unsigned := b.Convert(word, x)
	negativeDivisor := t.IsSigned() && int64(d) < 0
	if negativeDivisor {
		d = -d
	}
	negative := Truth(false)
	if t.IsSigned() && !isNonNegative(x) {
		negative = b.Op(Lt, x, Const(t, 0))
	}
	negateIf := func(condition, v *Value) *Value { return b.Op(Select, condition, b.Op(Neg, v), v) }
	quotient := b.divideUnsigned(negateIf(negative, unsigned), d)
	return b.Convert(t, negateIf(b.Op(Xor, negative, Truth(negativeDivisor)), quotient))
}

// divideUnsigned multiplies by the reciprocal, rounded up, as Granlund and
// Montgomery do. That takes one bit more than a word, so the product is put
// together from its two parts.
func (b *Builder) divideUnsigned(x *Value, d uint64) *Value {
	shift := func(v *Value, count int) *Value { return b.Op(Shr, v, Const(U32, uint64(count))) }
	log := bits.Len64(d - 1)
	if d&(d-1) == 0 {
		return shift(x, log)
	}
	fraction, _ := bits.Div64(1<<log-d, 0, d)
	high := b.Op(MulHigh, x, Const(x.Type, fraction>>(64-x.Type.Width())+1))
	return shift(b.Op(Add, shift(b.Op(Sub, x, high), 1), high), log-1)
}
