//go:build anywarp_device

// Package runtime holds the operators that are too long to build by hand.
package runtime

import "math"

func multiplyComplex(a, b, c, d float64) (re, im float64) { return a*c - b*d, a*d + b*c }

// divideComplex divides a+bi by c+di as Go does: by Smith's method, which
// avoids overflow, with the infinities and zeros of C99's annex G.
func divideComplex(a, b, c, d float64) (re, im float64) {
	if math.Abs(c) >= math.Abs(d) {
		ratio := d / c
		scale := c + ratio*d
		re, im = (a+b*ratio)/scale, (b-a*ratio)/scale
	} else {
		ratio := c / d
		scale := d + ratio*c
		re, im = (a*ratio+b)/scale, (b*ratio-a)/scale
	}
	if re == re || im == im {
		return re, im
	}
	switch inf := math.Inf(1); {
	case c == 0 && d == 0 && (a == a || b == b):
		return math.Copysign(inf, c) * a, math.Copysign(inf, c) * b
	case anyInfinite(a, b) && allFinite(c, d):
		a, b = direction(a), direction(b)
		return inf * (a*c + b*d), inf * (b*c - a*d)
	case anyInfinite(c, d) && allFinite(a, b):
		c, d = direction(c), direction(d)
		return 0 * (a*c + b*d), 0 * (b*c - a*d)
	}
	return re, im
}

func anyInfinite(x, y float64) bool { return math.IsInf(x, 0) || math.IsInf(y, 0) }
func allFinite(x, y float64) bool   { return x-x == 0 && y-y == 0 }

// direction turns an infinity into 1 and all else into 0, keeping the sign.
func direction(x float64) float64 {
	if math.IsInf(x, 0) {
		return math.Copysign(1, x)
	}
	return math.Copysign(0, x)
}
