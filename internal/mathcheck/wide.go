package mathcheck

import "math/big"

// wideBits leaves room for the textbook formulas to cancel.
const wideBits = 256

// A wide is an immutable big.Float. A result has its widest operand's precision.
type wide struct{ f *big.Float }

func widen(x float64) wide { return wide{big.NewFloat(x).SetPrec(wideBits)} }

func (x wide) add(y wide) wide { return wide{new(big.Float).Add(x.f, y.f)} }
func (x wide) sub(y wide) wide { return wide{new(big.Float).Sub(x.f, y.f)} }
func (x wide) mul(y wide) wide { return wide{new(big.Float).Mul(x.f, y.f)} }
func (x wide) div(y wide) wide { return wide{new(big.Float).Quo(x.f, y.f)} }
func (x wide) neg() wide       { return wide{new(big.Float).Neg(x.f)} }
func (x wide) abs() wide       { return wide{new(big.Float).Abs(x.f)} }
func (x wide) sqrt() wide      { return wide{new(big.Float).Sqrt(x.f)} }

func (x wide) plus(y float64) wide  { return x.add(widen(y)) }
func (x wide) times(y float64) wide { return x.mul(widen(y)) }
func (x wide) over(y float64) wide  { return x.div(widen(y)) }

// scale returns x * 2**k.
func (x wide) scale(k int) wide { return wide{new(big.Float).SetMantExp(x.f, k)} }

func (x wide) withPrecision(bits uint) wide { return wide{new(big.Float).Copy(x.f).SetPrec(bits)} }

func (x wide) withSignOf(y wide) wide {
	if x.f.Signbit() != y.f.Signbit() {
		return x.neg()
	}
	return x
}

// fraction returns x less its integer part.
func (x wide) fraction() wide {
	whole, _ := x.f.Int(nil)
	return x.sub(wide{new(big.Float).SetInt(whole)})
}

// exponent returns the k that puts |x| / 2**k in [½, 1).
func (x wide) exponent() int { return x.f.MantExp(nil) }

func (x wide) isNegative() bool { return x.f.Sign() < 0 }

func (x wide) float64() float64 {
	f, _ := x.f.Float64()
	return f
}

// series sums the terms t₀ = first, tₙ = tₙ₋₁ * z * p/q, where ratio(n) gives
// p and q, until they no longer matter.
func series(first, z wide, ratio func(n float64) (p, q float64)) wide {
	total := first
	for term, n := first, 1.0; term.f.Sign() != 0 && term.exponent() > total.exponent()-int(total.f.Prec()); n++ {
		p, q := ratio(n)
		term = term.mul(z).times(p).over(q)
		total = total.add(term)
	}
	return total
}
