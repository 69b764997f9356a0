package simt

import "math"

// Float16 is an IEEE 754 binary16 number: 11 significant bits, up to 65504.
// It is only for storage. Compute with [Float16.Float32], and note that ==
// compares bits rather than values.
type Float16 struct{ bits uint16 }

// ToFloat16 returns the Float16 nearest to x, with ties to even.
func ToFloat16[F ~float32 | ~float64](x F) Float16 { return Float16{toHalf(roundToOdd(x))} }

// Float16FromBits returns the Float16 with the given encoding.
func Float16FromBits(bits uint16) Float16 { return Float16{bits} }

// Bits returns the encoding of h.
func (h Float16) Bits() uint16 { return h.bits }

// Float32 returns the value of h, exactly.
func (h Float16) Float32() float32 { return fromHalf(h.bits) }

// BFloat16 is the upper half of a float32: the same range, with 8 significant
// bits. Like [Float16], it is only for storage.
type BFloat16 struct{ bits uint16 }

// ToBFloat16 returns the BFloat16 nearest to x, with ties to even.
func ToBFloat16[F ~float32 | ~float64](x F) BFloat16 {
	narrow := roundToOdd(x)
	bits := math.Float32bits(narrow)
	rounded := bits + 0x7fff + bits>>16&1
	if IsNaN(narrow) {
		rounded = bits | 1<<22 // the payload may lie wholly in the lower half
	}
	return BFloat16{uint16(rounded >> 16)}
}

// BFloat16FromBits returns the BFloat16 with the given encoding.
func BFloat16FromBits(bits uint16) BFloat16 { return BFloat16{bits} }

// Bits returns the encoding of b.
func (b BFloat16) Bits() uint16 { return b.bits }

// Float32 returns the value of b, exactly.
func (b BFloat16) Float32() float32 { return math.Float32frombits(uint32(b.bits) << 16) }

// roundToOdd narrows x toward zero, and sets the last bit if any was lost. An
// inexact result then never looks like a tie, so rounding it to 16 bits is the
// same as rounding x.
func roundToOdd[F ~float32 | ~float64](x F) float32 {
	narrow := float32(x)
	// Only a float32 absorbs so small an addend, and compilers fold the test.
	if one := F(1); F(one+0x1p-30) == one { //nolint:unconvert // it forces the rounding
		return narrow
	}
	bits := math.Float32bits(narrow)
	if math.Abs(float64(narrow)) > math.Abs(float64(x)) {
		bits--
	}
	if F(narrow) != x {
		bits |= 1
	}
	return math.Float32frombits(bits)
}
