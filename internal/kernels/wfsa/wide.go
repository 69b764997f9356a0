package wfsa

import (
	"math"

	"github.com/anywarp/anywarp/simt"
)

// A wide is a probability too small for a float: fraction * 2**exponent. Unlike its
// logarithm, it keeps all its digits however small it gets, and adding needs no exp or log.
//
// The exponent is a whole number. As a float it cannot wrap round, and is -Inf for 0.
type wide struct{ fraction, exponent float32 }

func certain() wide    { return wide{1, 0} }
func impossible() wide { return wide{1, float32(math.Inf(-1))} }

func (w wide) isZero() bool { return w.exponent < -math.MaxFloat32 }

// wideExp returns e**x.
func wideExp(x float32) wide {
	const ln2Hi = 0x1.62e4p-1
	k := simt.Floor(x*math.Log2E + 0.5)
	rest := simt.FMA(k, -ln2Hi, x) - k*(math.Ln2-ln2Hi)
	if !(simt.Abs(rest) < 1) { // x is -Inf, or so large that it has no fraction
		rest = 0
	}
	return wide{simt.Exp(rest), k}
}

func (w wide) log() float32 { return simt.FMA(w.exponent, math.Ln2, simt.Log(w.fraction)) }

// over returns w / 2**exponent, which is finite.
func (w wide) over(exponent float32) float32 {
	const bias, fractionBits = 127, 23
	shift := int32(min(max(w.exponent-exponent, -bias), bias/2))
	return w.fraction * math.Float32frombits(uint32(shift+bias)<<fractionBits)
}

func (w wide) plus(other wide) wide {
	top := max(w.exponent, other.exponent)
	finite := max(top, -math.MaxFloat32)
	return wide{w.over(finite) + other.over(finite), top}
}

// times leaves the fraction from 1 up to 2.
func (w wide) times(other wide) wide {
	const bias, fractionBits = 127, 23
	bits := math.Float32bits(w.fraction * other.fraction)
	return wide{
		fraction: math.Float32frombits(bits&(1<<fractionBits-1) | bias<<fractionBits),
		exponent: w.exponent + other.exponent + float32(int32(bits>>fractionBits)-bias),
	}
}
