// Package scalar defines the array operations for which NumPy's rule is not a
// Go operator. The host calls these functions, and other devices compile them.
package scalar

import (
	"math"

	"github.com/anywarp/anywarp/simt"
)

// Integer is any integer element.
type Integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

// Float is any floating-point element that has arithmetic of its own.
type Float interface{ float32 | float64 }

// Number is any element that has arithmetic of its own.
type Number interface{ Integer | Float }

// Abs returns the magnitude of x. The most negative integer wraps to itself.
func Abs[T Integer](x T) T {
	if x < 0 {
		return -x
	}
	return x
}

// Sign returns -1, 0 or 1, and NaN for NaN.
func Sign[T Number](x T) T {
	one := T(1)
	switch {
	case x > 0:
		return one
	case x < 0:
		return -one
	case x == 0:
		return 0
	}
	return x
}

// FloorDiv divides, rounding down. Division by zero gives 0.
func FloorDiv[T Integer](x, y T) T {
	if y == 0 {
		return 0
	}
	quotient := x / y
	if quotient*y != x && (x < 0) != (y < 0) {
		quotient--
	}
	return quotient
}

// Mod returns the remainder of FloorDiv, which has the sign of y.
func Mod[T Integer](x, y T) T {
	if y == 0 {
		return 0
	}
	return x - FloorDiv(x, y)*y
}

// FloorDivFloat divides, rounding down. Flooring x/y would be wrong wherever
// the division rounds up to a whole number, as 1/0.1 does.
func FloorDivFloat[T Float](x, y T) T {
	if y == 0 {
		return x / y
	}
	remainder := truncatedMod(x, y)
	quotient := (x - remainder) / y
	if remainder != 0 && (y < 0) != (remainder < 0) {
		quotient--
	}
	if quotient == 0 {
		return zeroLike(x / y)
	}
	whole := floor(quotient)
	if quotient-whole > 0.5 {
		whole++
	}
	return whole
}

// ModFloat returns the remainder of FloorDivFloat, which has the sign of y.
func ModFloat[T Float](x, y T) T {
	remainder := truncatedMod(x, y)
	switch {
	case remainder == 0:
		return zeroLike(y)
	case (y < 0) != (remainder < 0):
		return remainder + y
	}
	return remainder
}

// isFloat32 is a constant once compiled. It keeps float32 out of float64, which
// many devices do slowly or not at all.
func isFloat32[T Float]() bool {
	large := T(1 << 24)
	return large+1 == large
}

func truncatedMod[T Float](x, y T) T {
	if isFloat32[T]() {
		return T(simt.Mod(float32(x), float32(y)))
	}
	return T(math.Mod(float64(x), float64(y)))
}

func floor[T Float](x T) T {
	if isFloat32[T]() {
		return T(simt.Floor(float32(x)))
	}
	return T(math.Floor(float64(x)))
}

// zeroLike returns the zero that has x's sign.
func zeroLike[T Float](x T) T { return T(simt.Copysign(0, float32(x))) }

// Pow raises x to the power n, wrapping on overflow. A negative power is
// truncated toward zero.
func Pow[T Integer](x, n T) T {
	if n < 0 {
		if Abs(x) != 1 {
			return 0
		}
		n &= 1
	}
	result := T(1)
	for ; n > 0; n >>= 1 {
		if n&1 != 0 {
			result *= x
		}
		x *= x
	}
	return result
}

// ShiftLeft shifts x left. A negative count shifts every bit out.
func ShiftLeft[T Integer](x, count T) T { return x << uint64(count) }

// ShiftRight shifts x right. A negative count shifts every bit out.
func ShiftRight[T Integer](x, count T) T { return x >> uint64(count) }

// Saturate truncates x to an integer. Values out of range give the nearest
// integer, and NaN gives 0; Go leaves both to the processor.
func Saturate[I Integer, F Float](x F) I {
	switch lowest, highest := Lowest[I](), Highest[I](); {
	case x != x:
		return 0
	case x <= F(lowest):
		return lowest
	case x >= F(highest):
		return highest
	}
	return I(x)
}

// Highest returns the greatest T, which for a float is +Inf.
func Highest[T Number]() T {
	// Only conversions that wrap can tell one integer type from another, and
	// the compiler folds them all.
	ones := uint64(math.MaxUint64)
	switch one := T(1); {
	case one/2 != 0:
		return T(math.Inf(1))
	case T(ones) > 0:
		return T(ones)
	case T(ones>>1) > 0:
		return T(ones >> 1)
	case T(ones>>33) > 0:
		return T(ones >> 33)
	case T(ones>>49) > 0:
		return T(ones >> 49)
	}
	return T(ones >> 57)
}

// Lowest returns the least T, which for a float is -Inf.
func Lowest[T Number]() T {
	if highest := Highest[T](); -highest < 0 {
		return -highest - 1
	}
	return 0
}
