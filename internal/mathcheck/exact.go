package mathcheck

import (
	"math"
	"sync"

	"github.com/anywarp/anywarp/internal/kernels/math64"
)

// These are the textbook definitions, good to 80 bits or more for finite,
// non-zero arguments within each function's domain.

var (
	ln2 = sync.OnceValue(func() wide { return atanhSeries(widen(1).over(3)).scale(1) })

	// longPi can reduce the greatest float64.
	longPi = sync.OnceValue(func() wide { return atan(widen(1).withPrecision(1024 + wideBits)).scale(2) })
)

func pi() wide { return longPi().withPrecision(wideBits) }

// isTiny reports whether a function that starts as x + O(x²) is just x.
func isTiny(x wide) bool { return x.exponent() < -wideBits/2 }

func oddRatio(n float64) (p, q float64) { return 2*n - 1, 2*n + 1 }
func atanhSeries(x wide) wide           { return series(x, x.mul(x), oddRatio) }

func exp(x wide) wide {
	const farOutOfRange = 1e4
	if math.Abs(x.float64()) > farOutOfRange {
		x = widen(farOutOfRange).withSignOf(x)
	}
	k := math.Round(x.float64() / math.Ln2)
	return series(widen(1), x.sub(ln2().times(k)), func(n float64) (p, q float64) { return 1, n }).scale(int(k))
}

func expm1(x wide) wide {
	if isTiny(x) {
		return x
	}
	return exp(x).plus(-1)
}

func exp2(x wide) wide { return exp(x.mul(ln2())) }
func sinh(x wide) wide { return expm1(x).sub(expm1(x.neg())).scale(-1) }
func cosh(x wide) wide { return exp(x).add(exp(x.neg())).scale(-1) }
func tanh(x wide) wide { return sinh(x).div(cosh(x)) }

func log(x wide) wide {
	if x.f.Sign() == 0 || x.f.IsInf() {
		return widen(math.Log(x.float64()))
	}
	k := x.times(math.Sqrt2).exponent() - 1
	m := x.scale(-k)
	return atanhSeries(m.plus(-1).div(m.plus(1))).scale(1).add(ln2().times(float64(k)))
}

func log1p(x wide) wide {
	if isTiny(x) {
		return x
	}
	return log(x.plus(1))
}

func log2(x wide) wide  { return log(x).div(ln2()) }
func log10(x wide) wide { return log(x).div(log(widen(10))) }
func acosh(x wide) wide { return log(x.add(x.mul(x).plus(-1).sqrt())) }
func atanh(x wide) wide { return log1p(x).sub(log1p(x.neg())).scale(-1) }

func asinh(x wide) wide {
	square := x.mul(x)
	return log1p(x.abs().add(square.div(square.plus(1).sqrt().plus(1)))).withSignOf(x)
}

func cbrt(x wide) wide     { return exp(log(x.abs()).over(3)).withSignOf(x) }
func hypot(x, y wide) wide { return x.mul(x).add(y.mul(y)).sqrt() }

func pow(x, y wide) wide {
	result := exp(y.mul(log(x.abs())))
	if y.scale(-1).fraction().f.Sign() != 0 {
		return result.withSignOf(x)
	}
	return result
}

// sinPi returns sin πx.
func sinPi(x wide) wide {
	r := x.scale(-1).fraction().scale(1).withPrecision(wideBits).mul(pi())
	return series(r, r.mul(r), func(n float64) (p, q float64) { return -1, 2 * n * (2*n + 1) })
}

func sin(x wide) wide { return sinPi(x.div(longPi())) }
func cos(x wide) wide { return sinPi(x.div(longPi()).plus(0.5)) }
func tan(x wide) wide { return sin(x).div(cos(x)) }

func atan(x wide) wide {
	const halvings = 3
	for range halvings {
		x = x.div(x.mul(x).plus(1).sqrt().plus(1))
	}
	return series(x, x.mul(x).neg(), oddRatio).scale(halvings)
}

func asin(x wide) wide { return atan(x.div(x.mul(x).neg().plus(1).sqrt().plus(1))).scale(1) }
func acos(x wide) wide { return pi().scale(-1).sub(asin(x)) }

func atan2(y, x wide) wide {
	if x.isNegative() {
		return atan(y.div(x)).add(pi().withSignOf(y))
	}
	return atan(y.div(x))
}

// erfSeriesReach is where erfc's continued fraction takes over.
const erfSeriesReach = 6

// erfSlope returns the derivative of erf.
func erfSlope(x wide) wide { return exp(x.mul(x).neg()).scale(1).div(pi().sqrt()) }

func erf(x wide) wide {
	if math.Abs(x.float64()) > erfSeriesReach {
		return erfc(x.abs()).plus(-1).withSignOf(x)
	}
	return series(x, x.mul(x), func(n float64) (p, q float64) { return 2, 2*n + 1 }).mul(erfSlope(x))
}

func erfc(x wide) wide {
	if x.float64() <= erfSeriesReach {
		return erf(x).neg().plus(1)
	}
	fraction := x
	for n := 60.0; n > 0; n-- {
		fraction = x.add(widen(n / 2).div(fraction))
	}
	return erfSlope(x).scale(-1).div(fraction)
}

// The inverses take one Newton step from the answer under test. The step
// doubles the digits of a right answer, and moves a wrong one.

func erfinv(x wide) wide {
	z := widen(math64.Erfinv(x.float64()))
	return z.add(x.sub(erf(z)).div(erfSlope(z)))
}

func erfcinv(x wide) wide {
	z := widen(math64.Erfcinv(x.float64()))
	return z.add(erfc(z).sub(x).div(erfSlope(z)))
}

// bernoulli holds B₂ to B₁₄, as fractions.
var bernoulli = [][2]float64{{1, 6}, {-1, 30}, {1, 42}, {-1, 30}, {5, 66}, {-691, 2730}, {7, 6}}

// logGamma returns log |Γ(x)|.
func logGamma(x wide) wide {
	if x.isNegative() {
		return log(pi().div(sinPi(x).abs())).sub(logGamma(x.neg().plus(1)))
	}
	divisor := widen(1)
	for ; x.float64() < 256; x = x.plus(1) {
		divisor = divisor.mul(x)
	}
	total := x.plus(-0.5).mul(log(x)).sub(x).add(log(pi().scale(1).sqrt().div(divisor)))
	power := x
	for i, b := range bernoulli {
		n := float64(2*i + 2)
		total = total.add(widen(b[0]).div(power.times(b[1] * n * (n - 1))))
		power = power.mul(x).mul(x)
	}
	return total
}

func gamma(x wide) wide {
	if x.isNegative() {
		return exp(logGamma(x)).withSignOf(sinPi(x))
	}
	return exp(logGamma(x))
}
