package math64

import "math"

// Log returns the natural logarithm of x, within 1.5 ULP.
func Log(x float64) float64 { return logOrSpecial(x, logFromParts(logParts(x))) }

// Log2 returns the binary logarithm of x, within 1.5 ULP, and exactly for a
// power of two.
func Log2(x float64) float64 {
	const log2eHi = 0x1.71547652b82fep0
	k, f := logParts(x)
	low := logTail(f)*log2eHi + f*(math.Log2E-log2eHi)
	return logOrSpecial(x, k+math.FMA(f, log2eHi, low))
}

// Log10 returns the decimal logarithm of x, within 1.5 ULP.
func Log10(x float64) float64 {
	const (
		log10eHi = 0x1.bcb7b1526e50ep-2
		log2Hi   = 0x1.34413509f8p-2 // short, as ln2Hi is
		log2Lo   = math.Ln2/math.Ln10 - log2Hi
	)
	k, f := logParts(x)
	low := logTail(f)*log10eHi + (f*(math.Log10E-log10eHi) + k*log2Lo)
	return logOrSpecial(x, k*log2Hi+math.FMA(f, log10eHi, low))
}

// Log1p returns the natural logarithm of 1 + x, within 2 ULP even near zero.
func Log1p(x float64) float64 {
	if x == 0 {
		return x
	}
	return logOrSpecial(1+x, logFromParts(log1pParts(x)))
}

// Above this, asinh x and acosh x both round to log 2x. Below it, x² is finite.
const areaAsymptote = 0x1p60

// Asinh returns the inverse hyperbolic sine of x, within 2.5 ULP.
func Asinh(x float64) float64 {
	a := math.Abs(x)
	return Copysign(area(a, a+a*a/(1+math.Sqrt(a*a+1))), x)
}

// Acosh returns the inverse hyperbolic cosine of x, within 2.5 ULP.
func Acosh(x float64) float64 {
	if x < 1 {
		return NaN()
	}
	t := x - 1
	return area(x, t+math.Sqrt(t*t+2*t))
}

// Atanh returns the inverse hyperbolic tangent of x, within 2.5 ULP.
func Atanh(x float64) float64 {
	a := math.Abs(x)
	return Copysign(0.5*Log1p(2*a/(1-a)), x)
}

// area returns log(1 + y), or log 2x if x is past areaAsymptote. The two share
// one logarithm.
func area(x, y float64) float64 {
	if !isFinite(x) {
		return x
	}
	var doublings float64
	if x > areaAsymptote {
		y, doublings = x, 1
	}
	k, f := log1pParts(y)
	return logFromParts(k+doublings, f)
}

// logOrSpecial returns result if x is positive and finite, and otherwise what
// every logarithm of x is.
func logOrSpecial(x, result float64) float64 {
	switch {
	case x == 0:
		return Inf(-1)
	case x < 0:
		return NaN()
	case x <= math.MaxFloat64:
		return result
	}
	return x
}

// logExponent returns the k that puts a normal x / 2**k in [√½, √2).
func logExponent(x float64) int32 {
	return int32(int64(math.Float64bits(x)-math.Float64bits(math.Sqrt2/2)) >> fractionBits)
}

// logParts returns a positive x as (1 + f) * 2**k, with 1 + f in [√½, √2).
func logParts(x float64) (k, f float64) {
	if x < smallestNormal {
		x, k = x*0x1p52, -52
	}
	exponent := logExponent(x)
	m := math.Float64frombits(math.Float64bits(x) - uint64(exponent)<<fractionBits)
	return k + float64(exponent), m - 1
}

// log1pParts is logParts(1 + x), without the rounding of that sum.
func log1pParts(x float64) (k, f float64) {
	exponent := logExponent(1 + x)
	factor := pow2(2 - exponent) // the 2 keeps it normal for the greatest x
	return float64(exponent), (x*factor + (factor - 4)) * 0.25
}

func logFromParts(k, f float64) float64 { return k*ln2Hi + (f + (k*ln2Lo + logTail(f))) }

// logTail returns log(1 + f) - f. For u = 2f/(2 + f), log(1 + f) is
// 2 atanh(u/2), and u - f is -uf/2.
func logTail(f float64) float64 {
	u := 2 * f / (2 + f)
	s := u * u
	// (2 atanh(u/2) - u)/u³ in u², for |u| ≤ 0.344.
	p := 4.5151841529820946e-6
	p = p*s + 1.869398408038666e-5
	p = p*s + 8.878692310933134e-5
	p = p*s + 0.0004340273168477947
	p = p*s + 0.002232142870459691
	p = p*s + 0.012499999999817836
	p = p*s + 0.08333333333333418
	return u * (s*p - 0.5*f)
}

// logPair returns log x to about 64 bits, for a positive, finite x. It sums
// the series of logTail, with the first two terms as pairs.
func logPair(x float64) pair {
	const twelfthHi = 0x1.5555555555555p-4
	k, f := logParts(x)
	reciprocal := 1 / (2 + f)
	u := float64(2 * f * reciprocal)
	uLo := math.FMA(-u, f, 2*(f-u)) * reciprocal
	square := product(u, u)
	cubic := square.mul(pair{hi: u}).mul(pair{twelfthHi, 1.0/12 - twelfthHi})
	s := square.hi
	// (2 atanh(u/2) - u - u³/12)/u⁵ in u², for |u| ≤ 0.344.
	p := 1.0067939100547378e-6
	p = p*s + 4.045662062374851e-6
	p = p*s + 1.8782662406374175e-5
	p = p*s + 8.877824400537608e-5
	p = p*s + 0.0004340277835913705
	p = p*s + 0.002232142857039041
	p = p*s + 0.012500000000000705
	slope := 1 + s*(0.25+s*0.0625)
	rest := u*s*s*p + (uLo*slope + k*ln2Lo)
	return orderedSum(k*ln2Hi, u).add(pair{cubic.hi, cubic.lo + rest})
}
