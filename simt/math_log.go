package simt

import "math"

// Log returns the natural logarithm of x, within 1.5 ULP.
func Log(x float32) float32 { return logOrSpecial(x, logFromParts(logParts(x))) }

// Log2 returns the binary logarithm of x, within 1.5 ULP, and exactly for a
// power of two.
func Log2(x float32) float32 {
	const log2eHi = 0x1.715476p0
	k, f := logParts(x)
	low := logTail(f)*log2eHi + f*(math.Log2E-log2eHi)
	return logOrSpecial(x, k+fma(f, log2eHi, low))
}

// Log10 returns the decimal logarithm of x, within 1.5 ULP.
func Log10(x float32) float32 {
	const (
		log10eHi = 0x1.bcb7b2p-2
		log2Hi   = 0x1.344p-2 // short, as ln2Hi is
		log2Lo   = math.Ln2/math.Ln10 - log2Hi
	)
	k, f := logParts(x)
	low := logTail(f)*log10eHi + (f*(math.Log10E-log10eHi) + k*log2Lo)
	return logOrSpecial(x, k*log2Hi+fma(f, log10eHi, low))
}

// Log1p returns the natural logarithm of 1 + x, within 2 ULP even near zero.
func Log1p(x float32) float32 {
	if x == 0 {
		return x
	}
	return logOrSpecial(1+x, logFromParts(log1pParts(x)))
}

// Above this, asinh x and acosh x both round to log 2x. Below it, x² is finite.
const areaAsymptote = 0x1p30

// Asinh returns the inverse hyperbolic sine of x, within 2.5 ULP.
func Asinh(x float32) float32 {
	a := Abs(x)
	return Copysign(area(a, a+a*a/(1+Sqrt(a*a+1))), x)
}

// Acosh returns the inverse hyperbolic cosine of x, within 2.5 ULP.
func Acosh(x float32) float32 {
	if x < 1 {
		return nan()
	}
	t := x - 1
	return area(x, t+Sqrt(t*t+2*t))
}

// Atanh returns the inverse hyperbolic tangent of x, within 2.5 ULP.
func Atanh(x float32) float32 {
	a := Abs(x)
	return Copysign(0.5*Log1p(2*a/(1-a)), x)
}

// area returns log(1 + y), or log 2x if x is past areaAsymptote. The two share
// one logarithm.
func area(x, y float32) float32 {
	var doublings float32
	if x > areaAsymptote {
		y, doublings = x, 1
	}
	k, f := log1pParts(y)
	if x <= math.MaxFloat32 {
		return logFromParts(k+doublings, f)
	}
	return x
}

// logOrSpecial returns result if x is positive and finite, and otherwise what
// every logarithm of x is.
func logOrSpecial(x, result float32) float32 {
	switch {
	case x == 0:
		return -inf()
	case x < 0:
		return nan()
	case x <= math.MaxFloat32:
		return result
	}
	return x
}

// logExponent returns the k that puts a normal x / 2**k in [√½, √2).
func logExponent(x float32) int32 {
	return int32(math.Float32bits(x)-math.Float32bits(math.Sqrt2/2)) >> fractionBits
}

// logParts returns a positive x as (1 + f) * 2**k, with 1 + f in [√½, √2).
func logParts(x float32) (k, f float32) {
	if x < 0x1p-126 {
		x, k = x*0x1p23, -23
	}
	exponent := logExponent(x)
	m := math.Float32frombits(math.Float32bits(x) - uint32(exponent)<<fractionBits)
	return k + float32(exponent), m - 1
}

// log1pParts is logParts(1 + x), without the rounding of that sum.
func log1pParts(x float32) (k, f float32) {
	exponent := logExponent(1 + x)
	factor := pow2(2 - exponent) // the 2 keeps it normal for the greatest x
	return float32(exponent), (x*factor + (factor - 4)) * 0.25
}

func logFromParts(k, f float32) float32 { return k*ln2Hi + (f + (k*ln2Lo + logTail(f))) }

// logTail returns log(1 + f) - f.
func logTail(f float32) float32 {
	// (log(1 + f) - f)/f², for 1 + f in [√½, √2].
	p := float32(-0.07622862)
	p = p*f + 0.12908499
	p = p*f - 0.13244689
	p = p*f + 0.14181219
	p = p*f - 0.16608763
	p = p*f + 0.20002
	p = p*f - 0.250016
	p = p*f + 0.33333325
	p = p*f - 0.49999988
	return f * f * p
}
