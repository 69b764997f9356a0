package math64

import "math"

// Mod returns the remainder of x/y, with the quotient truncated.
func Mod(x, y float64) float64 {
	a, b := math.Abs(x), math.Abs(y)
	remainder := modNear(a, b)
	if a > b*modReach {
		remainder = modFar(a, b)
	}
	if a < b {
		return x
	}
	return Copysign(remainder, x)
}

// Remainder returns the remainder of x/y, with the quotient rounded to the
// nearest integer and ties to even.
func Remainder(x, y float64) float64 {
	b := math.Abs(y)
	remainder := Mod(math.Abs(x), 2*b)
	isOdd := remainder >= b
	if isOdd {
		remainder -= b
	}
	if 2*remainder > b || 2*remainder == b && isOdd {
		remainder -= b
	}
	return remainder * Copysign(1, x)
}

// modReach is the greatest quotient that modNear accepts.
const modReach = 0x1p52

func modNear(a, b float64) float64 {
	remainder := math.FMA(-math.Trunc(a/b), b, a)
	if remainder < 0 { // the division rounded up to an integer
		return remainder + b
	}
	return remainder
}

// modFar is long division in base modReach, so it takes at most 41 steps.
//
//go:noinline
func modFar(a, b float64) float64 {
	if !isFinite(a) || b == 0 {
		return NaN()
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
