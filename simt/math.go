package simt

import "math"

// The float32 functions have the special cases of their namesakes in package
// math. Their error bounds are in units in the last place (ULP) of the exact
// result, and hold whether or not a device fuses multiply-adds.
//
// SIMD code runs every branch and then selects, so the functions avoid loops,
// tables and 64-bit values. The rare paths that cannot are kept out of line.
// Each polynomial is a minimax fit, weighted for the error of the final result.

// FMA returns x*y + z, rounded once.
func FMA(x, y, z float32) float32 { return fma(x, y, z) }

// Abs returns the magnitude of x.
func Abs(x float32) float32 { return float32(math.Abs(float64(x))) }

// Sqrt returns the square root of x, correctly rounded.
func Sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// Floor returns the greatest integer that is at most x.
func Floor(x float32) float32 { return float32(math.Floor(float64(x))) }

// Ceil returns the least integer that is at least x.
func Ceil(x float32) float32 { return float32(math.Ceil(float64(x))) }

// Trunc returns the integer part of x.
func Trunc(x float32) float32 { return float32(math.Trunc(float64(x))) }

// RoundToEven returns the integer nearest to x, with ties to even.
func RoundToEven(x float32) float32 { return float32(math.RoundToEven(float64(x))) }

// Round returns the integer nearest to x, with ties away from zero.
func Round(x float32) float32 {
	// Adding 0.5 itself would carry this very number up to 1.
	const belowHalf = 0.5 - 0x1p-25
	return Trunc(x + Copysign(belowHalf, x))
}

// Copysign returns the magnitude of x with the sign of y.
func Copysign(x, y float32) float32 {
	return math.Float32frombits(math.Float32bits(x)&^signBit | math.Float32bits(y)&signBit)
}

// IsNaN reports whether x is not a number.
func IsNaN(x float32) bool { return x != x }

// IsInf reports whether x is an infinity of either sign.
func IsInf(x float32) bool { return Abs(x) > math.MaxFloat32 }

// Mod returns the remainder of x/y, exactly. It has the sign of x.
func Mod(x, y float32) float32 {
	a, b := Abs(x), Abs(y)
	remainder := modNear(a, b)
	if a > b*modReach {
		remainder = modFar(a, b)
	}
	if a < b {
		return x
	}
	return Copysign(remainder, x)
}

// modReach is the greatest quotient that modNear accepts.
const modReach = 0x1p23

func modNear(a, b float32) float32 {
	remainder := fma(-Trunc(a/b), b, a)
	if remainder < 0 { // the division rounded up to an integer
		return remainder + b
	}
	return remainder
}

// modFar is long division in base modReach.
//
//go:noinline
func modFar(a, b float32) float32 {
	if IsInf(a) || b == 0 {
		return nan()
	}
	multiple := b
	for a > multiple*modReach {
		multiple *= modReach
	}
	for ; multiple >= b; multiple *= 1 / modReach {
		a = modNear(a, multiple)
	}
	return a
}

const (
	signBit      = 1 << 31
	fractionBits = 23
	exponentBias = 127
)

func inf() float32 { return math.Float32frombits(0x7f800000) }
func nan() float32 { return math.Float32frombits(0x7fc00000) }

func hasSignBit(x float32) bool { return int32(math.Float32bits(x)) < 0 }

// nearestInt rounds x*factor, which must lie within ±2**22, to an integer. It
// uses no rounding or conversion instruction, because GPUs issue those slowly.
func nearestInt(x, factor float32) (float32, int32) {
	const shift = 0x1.8p23 // around here, the last place is worth 1
	shifted := x*factor + shift
	return shifted - shift, int32(math.Float32bits(shifted) - math.Float32bits(shift))
}

// pow2 returns 2**k, for k from -126 to 127.
func pow2(k int32) float32 { return math.Float32frombits(uint32(k+exponentBias) << fractionBits) }

// scale returns m * 2**k, for twice the range of pow2. For m near 1, only the
// second product can round.
func scale(m float32, k int32) float32 { return m * pow2(k>>1) * pow2(k-k>>1) }
