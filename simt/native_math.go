//go:build !anywarp_device

package simt

import (
	"math"
	"strconv"
)

// String returns the shortest decimal that identifies h's value as a float32.
func (h Float16) String() string { return format(h.Float32()) }

// String returns the shortest decimal that identifies b's value as a float32.
func (b BFloat16) String() string { return format(b.Float32()) }

func format(x float32) string { return strconv.FormatFloat(float64(x), 'g', -1, 32) }

func fma(x, y, z float32) float32 {
	product, addend := float64(x)*float64(y), float64(z) // both exact
	sum := product + addend
	bits := math.Float64bits(sum)
	// Rounding a second time goes wrong only if the first lands on a tie
	// between two float32s, which takes at least 28 trailing zeros.
	if bits&(1<<28-1) != 0 {
		return float32(sum)
	}
	kept := sum - product
	switch lost := (product - (sum - kept)) + (addend - kept); {
	case lost*sum > 0:
		bits++
	case lost*sum < 0:
		bits--
	}
	return float32(math.Float64frombits(bits))
}

const (
	halfSign = 0x8000
	halfInf  = 0x7c00

	halfDroppedBits = 23 - 10          // of a float32's fraction
	halfRebias      = (127 - 15) << 23 // between the two exponent fields
)

func toHalf(x float32) uint16 {
	sign := uint16(math.Float32bits(x)>>16) & halfSign
	size := Abs(x)
	bits := math.Float32bits(size)
	switch {
	case IsNaN(x):
		return sign | halfInf | 1<<9 | uint16(bits>>halfDroppedBits)&0x3ff
	case size >= 0x1p16:
		return sign | halfInf
	case size < 0x1p-14:
		// The last place of 0.5 is the spacing of denormal halves, so the
		// addition does the rounding.
		return sign | uint16(math.Float32bits(size+0.5))
	}
	bits += 1<<(halfDroppedBits-1) - 1 + bits>>halfDroppedBits&1
	return sign | uint16((bits-halfRebias)>>halfDroppedBits)
}

func fromHalf(bits uint16) float32 {
	sign, size := uint32(bits&halfSign)<<16, uint32(bits&^halfSign)
	switch {
	case size >= halfInf:
		size = size<<halfDroppedBits | 0xff<<23
	case size < 1<<10:
		size = math.Float32bits(float32(size) * 0x1p-24)
	default:
		size = size<<halfDroppedBits + halfRebias
	}
	return math.Float32frombits(sign | size)
}
