package math64

import "math"

// Pow returns x**y, within 2 ULP.
func Pow(x, y float64) float64 {
	a := math.Abs(x)
	// The exponential turns an absolute error into a relative one, so its
	// argument needs about 63 bits.
	log := logPair(a)
	power := product(y, logOrSpecial(a, log.hi))
	power.lo += y * log.lo
	result := expPair(power)
	if y == 0 || a == 1 {
		result = 1
	}
	switch {
	case isOdd(y):
		return Copysign(result, x)
	case x < 0 && isFinite(x) && y != math.Trunc(y):
		return NaN()
	}
	return result
}

func isOdd(x float64) bool { return math.Abs(x-2*math.Trunc(x*0.5)) == 1 }

// Pow10 returns 10**n, within 1 ULP, and correctly rounded for |n| ≤ 22.
func Pow10(n int) float64 {
	if n < -22 || n > 22 {
		return Pow(10, float64(n))
	}
	power := 1.0
	for range max(n, -n) {
		power *= 10 // exact
	}
	if n < 0 {
		return 1 / power
	}
	return power
}

// Cbrt returns the cube root of x, within 1 ULP, and exactly for a cube.
func Cbrt(x float64) float64 {
	if x == 0 || !isFinite(x) {
		return x
	}
	a, unscale := math.Abs(x), 1.0
	if a < 0x1p-600 {
		a, unscale = a*0x1p600, 0x1p-200
	}
	// A float's bits are nearly linear in its logarithm, which gives a**(-1/3)
	// to 4%.
	const offset = 4 * (exponentBias<<20 - 1<<20/20) / 3
	inverse := math.Float64frombits(uint64(offset-uint32(math.Float64bits(a)>>32)/3) << 32)
	inverse = refineInverseCbrt(a, refineInverseCbrt(a, inverse))

	slope := inverse * inverse
	root := float64(a * slope) // both uses below must see one rounding
	root += math.FMA(-root*root, root, a) * (slope * (1.0 / 3))
	return Copysign(root*unscale, x)
}

// refineInverseCbrt corrects a guess at a**(-1/3) by the series of
// (1 - e)**(-1/3), which needs no division.
func refineInverseCbrt(a, guess float64) float64 {
	e := 1 - a*guess*guess*guess
	return guess + guess*e*(1.0/3+e*(2.0/9+e*(14.0/81)))
}

// Hypot returns Sqrt(x*x + y*y), within 1.5 ULP, and without overflow or
// underflow on the way.
func Hypot(x, y float64) float64 {
	if IsInf(x, 0) || IsInf(y, 0) {
		return Inf(1)
	}
	factor, inverse := 1.0, 1.0
	switch size := math.Abs(x) + math.Abs(y); {
	case size > 0x1p400:
		factor, inverse = 0x1p-700, 0x1p700
	case size < 0x1p-400:
		factor, inverse = 0x1p700, 0x1p-700
	}
	x, y = x*factor, y*factor
	return math.Sqrt(x*x+y*y) * inverse
}
