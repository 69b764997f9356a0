package math64

import "math"

const (
	signBit        = 1 << 63
	fractionBits   = 52
	exponentBias   = 1023
	smallestNormal = 0x1p-1022
)

// Inf returns +Inf if sign ≥ 0, and -Inf otherwise.
func Inf(sign int) float64 {
	inf := math.Float64frombits(0x7ff << fractionBits)
	if sign < 0 {
		return -inf
	}
	return inf
}

// NaN returns a value that is not a number.
func NaN() float64 { return math.Float64frombits(0x7ff8000000000001) }

// IsNaN reports whether x is not a number.
func IsNaN(x float64) bool { return x != x }

// IsInf reports whether x is an infinity of the given sign, or of either for 0.
func IsInf(x float64, sign int) bool {
	return math.Abs(x) > math.MaxFloat64 && (sign == 0 || (sign < 0) == (x < 0))
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// Signbit reports whether x is negative or negative zero.
func Signbit(x float64) bool { return int64(math.Float64bits(x)) < 0 }

// Copysign returns the magnitude of x with the sign of y.
func Copysign(x, y float64) float64 {
	return math.Float64frombits(math.Float64bits(x)&^signBit | math.Float64bits(y)&signBit)
}

// Max is the built-in max, except that +Inf beats NaN.
func Max(x, y float64) float64 {
	if IsInf(x, 1) || IsInf(y, 1) {
		return Inf(1)
	}
	return max(x, y)
}

// Min is the built-in min, except that -Inf beats NaN.
func Min(x, y float64) float64 {
	if IsInf(x, -1) || IsInf(y, -1) {
		return Inf(-1)
	}
	return min(x, y)
}

// Dim returns the greater of x - y and 0.
func Dim(x, y float64) float64 { return max(x-y, 0) }

// Round returns the integer nearest to x, with ties away from zero.
func Round(x float64) float64 {
	// Adding 0.5 itself would carry this very number up to 1.
	const belowHalf = 0.5 - 0x1p-54
	return math.Trunc(x + Copysign(belowHalf, x))
}

// Modf splits x into an integer and a fraction, both with the sign of x.
func Modf(x float64) (integer, fraction float64) {
	integer = math.Trunc(x)
	return integer, Copysign(x-integer, x)
}

// Frexp returns x as fraction * 2**exponent, with |fraction| in [½, 1).
func Frexp(x float64) (fraction float64, exponent int) {
	if x == 0 || !isFinite(x) {
		return x, 0
	}
	if math.Abs(x) < smallestNormal {
		x, exponent = x*0x1p52, -52
	}
	bits := math.Float64bits(x)
	excess := int(bits&^signBit>>fractionBits) - (exponentBias - 1)
	return math.Float64frombits(bits - uint64(excess)<<fractionBits), exponent + excess
}

// Ldexp returns fraction * 2**exponent, correctly rounded.
func Ldexp(fraction float64, exponent int) float64 {
	m, k := Frexp(fraction)
	return scale(m, int32(min(max(exponent, -1100-k), 1100-k)+k))
}

// Logb returns the binary exponent of x.
func Logb(x float64) float64 { return logOrSpecial(math.Abs(x), float64(Ilogb(x))) }

// Ilogb returns the binary exponent of x, as an integer.
func Ilogb(x float64) int {
	switch {
	case x == 0:
		return math.MinInt32
	case !isFinite(x):
		return math.MaxInt32
	}
	_, exponent := Frexp(x)
	return exponent - 1
}

// Nextafter returns the float64 next to x, toward y.
func Nextafter(x, y float64) float64 {
	switch {
	case IsNaN(x) || IsNaN(y):
		return NaN()
	case x == y:
		return x
	case x == 0:
		return Copysign(math.SmallestNonzeroFloat64, y)
	case (x < y) == (x > 0):
		return math.Float64frombits(math.Float64bits(x) + 1)
	}
	return math.Float64frombits(math.Float64bits(x) - 1)
}

// Nextafter32 returns the float32 next to x, toward y.
func Nextafter32(x, y float32) float32 {
	switch {
	case x != x || y != y:
		return x + y
	case x == y:
		return x
	case x == 0:
		return math.Float32frombits(math.Float32bits(y)&(1<<31) | 1)
	case (x < y) == (x > 0):
		return math.Float32frombits(math.Float32bits(x) + 1)
	}
	return math.Float32frombits(math.Float32bits(x) - 1)
}

// nearestInt rounds x*factor, which must lie within ±2**31, to an integer. It
// uses no rounding or conversion instruction, because GPUs issue those slowly.
func nearestInt(x, factor float64) (float64, int32) {
	const shift = 0x1.8p52 // around here, the last place is worth 1
	shifted := x*factor + shift
	return shifted - shift, int32(math.Float64bits(shifted))
}

// pow2 returns 2**k, for k from -1022 to 1023.
func pow2(k int32) float64 { return math.Float64frombits(uint64(k+exponentBias) << fractionBits) }

// scale returns m * 2**k, for twice the range of pow2. For m near 1, only the
// second product can round.
func scale(m float64, k int32) float64 { return m * pow2(k>>1) * pow2(k-k>>1) }
