package math64

import "math"

// ln2Hi is short enough that its product with any exponent is exact.
const (
	ln2Hi = 0x1.62e42fefa4p-1
	ln2Lo = math.Ln2 - ln2Hi
)

// Beyond these arguments, Exp gives 0 and +Inf.
const (
	expUnderflow = -746
	expOverflow  = 710
)

// Exp returns e**x, within 1 ULP.
func Exp(x float64) float64 { return expPair(pair{hi: x}) }

// Exp2 returns 2**x, within 1.5 ULP, and exactly for an integer.
func Exp2(x float64) float64 {
	x = min(max(x, -1076), 1024)
	n, k := nearestInt(x, 1)
	r := (x - n) * math.Ln2
	return scale(1+(r+expTail(r)), k)
}

// Expm1 returns e**x - 1, within 1.5 ULP even near zero.
func Expm1(x float64) float64 {
	if math.Abs(x) < 0x1p-53 {
		return x
	}
	head, tail, k := expm1Parts(pair{hi: min(max(x, -38), expOverflow)})
	half := pow2(k - 1) // 2**k can overflow where the result does not
	return 2 * (half*tail + (half*head + (half - 0.5)))
}

// Sinh returns the hyperbolic sine of x, within 2 ULP.
func Sinh(x float64) float64 {
	if math.Abs(x) < 1 {
		// (sinh x - x)/x³ in x², for |x| ≤ 1.
		s := x * x
		p := 7.776853198825371e-13
		p = p*s + 1.6056652838863544e-10
		p = p*s + 2.505213105508482e-8
		p = p*s + 2.755731910654745e-6
		p = p*s + 0.0001984126984159368
		p = p*s + 0.008333333333332912
		p = p*s + 0.16666666666666669
		return x + x*(s*p)
	}
	half := halfExp(math.Abs(x))
	return Copysign(half-0.25/half, x)
}

// Cosh returns the hyperbolic cosine of x, within 2 ULP.
func Cosh(x float64) float64 {
	half := halfExp(math.Abs(x))
	return half + 0.25/half
}

// Tanh returns the hyperbolic tangent of x, within 1.5 ULP.
func Tanh(x float64) float64 {
	a := math.Abs(x)
	if a < 0.625 {
		// (tanh a - a)/a³ in a², for a ≤ 0.625.
		s := a * a
		p := -1.6071920428680538e-5
		p = p*s + 7.714292535230672e-5
		p = p*s - 0.0002285628233690828
		p = p*s + 0.0005863157812004831
		p = p*s - 0.001454958618436372
		p = p*s + 0.0035919891163433324
		p = p*s - 0.008863220994374154
		p = p*s + 0.021869487575345677
		p = p*s - 0.05396825393122747
		p = p*s + 0.1333333333326198
		p = p*s - 0.33333333333332854
		return Copysign(a+a*(s*p), x)
	}
	m, k := expParts(pair{hi: 2 * min(a, 20)})
	return Copysign(1-2/(m*pow2(k)+1), x)
}

// halfExp returns e**a / 2 for a ≥ 0, even where e**a overflows.
func halfExp(a float64) float64 {
	m, k := expParts(pair{hi: min(a, expOverflow+1)})
	return scale(m, k-1)
}

// expPair returns e**x. It ignores x.lo if x.hi is out of range.
func expPair(x pair) float64 {
	if clamped := min(max(x.hi, expUnderflow), expOverflow); clamped != x.hi {
		x = pair{hi: clamped}
	}
	return scale(expParts(x))
}

// expParts returns e**x as m * 2**k, for |x| < 5000.
func expParts(x pair) (m float64, k int32) {
	head, tail, k := expm1Parts(x)
	return 1 + (head + tail), k
}

// expm1Parts returns e**x as (1 + head + tail) * 2**k.
func expm1Parts(x pair) (head, tail float64, k int32) {
	n, k := nearestInt(x.hi, math.Log2E)
	head, low := x.hi-n*ln2Hi, x.lo-n*ln2Lo
	return head, expTail(head+low) + low, k
}

// expTail returns e**r - 1 - r.
func expTail(r float64) float64 {
	// (e**r - 1 - r)/r², for |r| ≤ ln(2)/2.
	p := 2.0892022919303424e-9
	p = p*r + 2.5108841480546112e-8
	p = p*r + 2.755733710794699e-7
	p = p*r + 2.7557244770607046e-6
	p = p*r + 2.480158726817058e-5
	p = p*r + 0.00019841269885642965
	p = p*r + 0.0013888888888900195
	p = p*r + 0.008333333333321721
	p = p*r + 0.04166666666666667
	p = p*r + 0.16666666666666677
	p = p*r + 0.5
	return r * r * p
}
