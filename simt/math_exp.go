package simt

import "math"

// ln2Hi is short enough that its product with any exponent is exact.
const (
	ln2Hi = 0x1.62e4p-1
	ln2Lo = math.Ln2 - ln2Hi
)

// Beyond these arguments, Exp gives 0 and +Inf.
const (
	expUnderflow = -104
	expOverflow  = 89
)

// Exp returns e**x, within 1.5 ULP.
func Exp(x float32) float32 { return scale(expParts(min(max(x, expUnderflow), expOverflow))) }

// Exp2 returns 2**x, within 1.5 ULP, and exactly for an integer.
func Exp2(x float32) float32 { return scale(exp2Parts(min(max(x, -151), 128))) }

// Expm1 returns e**x - 1, within 1.5 ULP even near zero.
func Expm1(x float32) float32 {
	if Abs(x) < 0x1p-24 {
		return x
	}
	head, tail, k := expm1Parts(min(max(x, -18), expOverflow), 0)
	half := pow2(k - 1) // 2**k can overflow where the result does not
	return 2 * (half*tail + (half*head + (half - 0.5)))
}

// Sinh returns the hyperbolic sine of x, within 2.5 ULP.
func Sinh(x float32) float32 {
	if Abs(x) < 1 {
		// (sinh x - x)/x³ in x², for |x| ≤ 1.
		s := x * x
		p := float32(0.00020372833)
		p = p*s + 0.008330274
		p = p*s + 0.16666716
		return x + x*(s*p)
	}
	half := halfExp(Abs(x))
	return Copysign(half-0.25/half, x)
}

// Cosh returns the hyperbolic cosine of x, within 2 ULP.
func Cosh(x float32) float32 {
	half := halfExp(Abs(x))
	return half + 0.25/half
}

// Tanh returns the hyperbolic tangent of x, within 1.5 ULP.
func Tanh(x float32) float32 {
	a := Abs(x)
	if a < 0.625 {
		// (tanh a - a)/a³ in a², for a ≤ 0.625.
		s := a * a
		p := float32(-0.005695813)
		p = p*s + 0.020630825
		p = p*s - 0.05373714
		p = p*s + 0.1333141
		p = p*s - 0.3333328
		return Copysign(a+a*(s*p), x)
	}
	m, k := expParts(2 * min(a, 10))
	return Copysign(1-2/(m*pow2(k)+1), x)
}

// halfExp returns e**a / 2 for a ≥ 0, even where e**a overflows.
func halfExp(a float32) float32 {
	m, k := expParts(min(a, expOverflow+1))
	return scale(m, k-1)
}

// expParts returns e**x as m * 2**k, for |x| < 350.
func expParts(x float32) (m float32, k int32) {
	n, k := nearestInt(x, math.Log2E)
	r := x - n*ln2Hi - n*ln2Lo
	// (e**r - 1 - r)/r², for |r| ≤ ln(2)/2.
	p := float32(0.0013818939)
	p = p*r + 0.008368704
	p = p*r + 0.04166829
	p = p*r + 0.16666521
	p = p*r + 0.49999994
	return (p*r+1)*r + 1, k
}

// exp2Parts returns 2**x as m * 2**k.
func exp2Parts(x float32) (m float32, k int32) {
	n, k := nearestInt(x, 1)
	r := x - n
	// (2**r - 1)/r, for |r| ≤ 1/2.
	p := float32(0.0001532931)
	p = p*r + 0.001339097
	p = p*r + 0.009618499
	p = p*r + 0.055503596
	p = p*r + 0.24022648
	p = p*r + 0.6931472
	return p*r + 1, k
}

// expm1Parts is a more precise expParts, for an argument with a small
// correction. It returns e**(x + xLo) as (1 + head + tail) * 2**k.
func expm1Parts(x, xLo float32) (head, tail float32, k int32) {
	n, k := nearestInt(x, math.Log2E)
	head, low := x-n*ln2Hi, xLo-n*ln2Lo
	r := head + low
	// (e**r - 1 - r)/r², for |r| ≤ ln(2)/2.
	p := float32(0.00019764336)
	p = p*r + 0.0013932365
	p = p*r + 0.008333543
	p = p*r + 0.041666493
	p = p*r + 0.16666666
	p = p*r + 0.5
	return head, r*r*p + low, k
}
