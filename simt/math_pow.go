package simt

import "math"

// Pow returns x**y, within 3.5 ULP. The error nears that only for a base near
// √2 or √½ and a result near the ends of the range.
func Pow(x, y float32) float32 {
	a := Abs(x)
	result := powPositive(a, y)
	if y == 0 || a == 1 {
		result = 1
	}
	isOdd := Abs(y-2*Trunc(y*0.5)) == 1
	switch {
	case isOdd:
		return Copysign(result, x)
	case x < 0 && !IsInf(x) && y != Trunc(y):
		return nan()
	}
	return result
}

// powPositive returns e**(y log a). The exponential turns an absolute error
// into a relative one, so its argument needs about 31 bits.
func powPositive(a, y float32) float32 {
	log, logLo := logExtended(a)
	log = logOrSpecial(a, log)
	product := float32(y * log)
	productLo := y*logLo + fma(y, log, -product)
	clamped := min(max(product, expUnderflow), expOverflow)
	if clamped != product {
		productLo = 0
	}
	head, tail, k := expm1Parts(clamped, productLo)
	return scale(1+(head+tail), k)
}

// logExtended returns log a as the sum of two numbers, for a positive, finite a.
func logExtended(a float32) (hi, lo float32) {
	// log(1 + f) = 2 atanh(u/2), where u = 2f/(2 + f).
	k, f := logParts(a)
	reciprocal := 1 / (2 + f)
	u := float32(2 * f * reciprocal)
	uLo := fma(-u, f, 2*(f-u)) * reciprocal
	s := u * u
	// (2 atanh(u/2) - u)/u³ in u², for |u| ≤ 0.344.
	p := float32(0.00047434054)
	p = p*s + 0.0022264442
	p = p*s + 0.012500305
	p = p*s + 0.08333333
	sum := k*ln2Hi + u
	rest := u*s*p + (k*ln2Hi - sum + u + (k*ln2Lo + uLo*(1+0.25*s)))
	hi = sum + rest
	return hi, sum - hi + rest
}

// Cbrt returns the cube root of x, within 1 ULP, and exactly for a cube.
func Cbrt(x float32) float32 {
	a, unscale := Abs(x), float32(1)
	if a < 0x1p-60 {
		a, unscale = a*0x1p72, 0x1p-24
	}
	// A float's bits are nearly linear in its logarithm, which gives a**(-1/3)
	// to 4%. The series of (1 - e)**(-1/3) then corrects it with no division.
	const offset = 4.0 / 3 * (exponentBias - 0.05) * (1 << fractionBits)
	inverse := math.Float32frombits(uint32(int32(offset - float32(int32(math.Float32bits(a)))*(1.0/3))))
	e := 1 - a*inverse*inverse*inverse
	inverse += inverse * e * (1.0/3 + e*(2.0/9+e*(14.0/81)))

	slope := inverse * inverse
	root := float32(a * slope) // both uses below must see one rounding
	root += fma(-root*root, root, a) * (slope * (1.0 / 3))
	if x == 0 || IsInf(x) {
		return x
	}
	return Copysign(root*unscale, x)
}

// Hypot returns Sqrt(x*x + y*y), within 1.5 ULP, and without overflow or
// underflow on the way.
func Hypot(x, y float32) float32 {
	if IsInf(x) || IsInf(y) {
		return inf()
	}
	factor, inverse := float32(1), float32(1)
	switch size := Abs(x) + Abs(y); {
	case size > 0x1p50:
		factor, inverse = 0x1p-90, 0x1p90
	case size < 0x1p-50:
		factor, inverse = 0x1p90, 0x1p-90
	}
	x, y = x*factor, y*factor
	return Sqrt(x*x+y*y) * inverse
}
