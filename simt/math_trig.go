package simt

import (
	"math"
	"math/bits"
)

// π/2 as the sum of three float32s.
const (
	halfPiHi  = 0x1.921fb6p0
	halfPiMid = -0x1.777a5cp-25
	halfPiLo  = math.Pi/2 - halfPiHi - halfPiMid
)

// Sin returns the sine of x, within 2 ULP. It is slower for |x| > 2**17.
func Sin(x float32) float32 {
	if x == 0 {
		return x
	}
	return sinFromParts(trigParts(x))
}

// Cos returns the cosine of x, within 2 ULP. It is slower for |x| > 2**17.
func Cos(x float32) float32 {
	r, quarters := trigParts(x)
	return sinFromParts(r, quarters+1)
}

// Tan returns the tangent of x, within 3.5 ULP. It is slower for |x| > 2**17.
func Tan(x float32) float32 {
	if x == 0 {
		return x
	}
	r, quarters := trigParts(x)
	s := r * r
	// (tan r - r)/r³ in r², for |r| ≤ 0.8.
	p := float32(0.009771275)
	p = p*s + 0.0024681196
	p = p*s + 0.024835883
	p = p*s + 0.053297956
	p = p*s + 0.1334016
	p = p*s + 0.33333105
	tan := r + r*s*p
	if quarters&1 != 0 {
		return -1 / tan
	}
	return tan
}

func sinFromParts(r float32, quarters int32) float32 {
	result := sinNearZero(r)
	if quarters&1 != 0 {
		result = cosNearZero(r)
	}
	if quarters&2 != 0 {
		return -result
	}
	return result
}

func sinNearZero(r float32) float32 {
	s := r * r
	// (sin r - r)/r³ in r², for |r| ≤ 0.8.
	p := float32(-0.0001950554)
	p = p*s + 0.008332095
	p = p*s - 0.16666654
	return r + r*s*p
}

func cosNearZero(r float32) float32 {
	s := r * r
	// (cos r - 1)/r² in r², for |r| ≤ 0.8.
	p := float32(2.441208e-5)
	p = p*s - 0.001388713
	p = p*s + 0.04166664
	p = p*s - 0.5
	return 1 + s*p
}

// trigParts returns x as r + quarters * π/2, modulo 2π, with |r| ≤ 0.8.
func trigParts(x float32) (r float32, quarters int32) {
	if Abs(x) > 0x1p17 {
		return trigPartsFar(x)
	}
	n, quarters := nearestInt(x, 2/math.Pi)
	return fma(n, -halfPiMid, fma(n, -halfPiHi, x)) - n*halfPiLo, quarters
}

// twoOverPi is 2/π in binary, with the point after the first word.
var twoOverPi = [...]uint64{0, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561}

// trigPartsFar multiplies x by 2/π in fixed point, after Payne and Hanek. It
// skips the leading bits of 2/π, which would add only whole turns. It uses no
// float64, which some devices lack.
//
//go:noinline
func trigPartsFar(x float32) (r float32, quarters int32) {
	if IsInf(x) {
		return nan(), 0
	}
	encoding := math.Float32bits(Abs(x))
	mantissa := uint64(encoding&(1<<fractionBits-1) | 1<<fractionBits)
	skipped := encoding>>fractionBits + 62 - exponentBias - fractionBits
	word, shift := skipped/64, skipped%64
	upper := twoOverPi[word]<<shift | twoOverPi[word+1]>>(64-shift)
	lower := twoOverPi[word+1]<<shift | twoOverPi[word+2]>>(64-shift)
	carry, _ := bits.Mul64(mantissa, lower)
	turns := mantissa*upper + carry // in units of 2**-64
	if x < 0 {
		turns = -turns
	}

	fraction := int64(turns<<2) >> 2
	hi := float32(fraction)
	lo := float32(fraction - int64(hi))
	return fma(hi, halfPiHi, hi*halfPiMid+lo*halfPiHi) * 0x1p-62, int32((turns + 1<<61) >> 62)
}
