package math64

import (
	"math"
	"math/bits"
)

// π/2 as the sum of three float64s.
const (
	halfPiHi  = 0x1.921fb54442d18p0
	halfPiMid = 0x1.1a62633145c07p-54
	halfPiLo  = math.Pi/2 - halfPiHi - halfPiMid
)

// Sin returns the sine of x, within 2 ULP. It is slower for |x| > 2**30, as
// are the other circular functions.
func Sin(x float64) float64 {
	if x == 0 {
		return x
	}
	return sinFromParts(trigParts(x))
}

// Cos returns the cosine of x, within 2 ULP.
func Cos(x float64) float64 {
	r, quarters := trigParts(x)
	return sinFromParts(r, quarters+1)
}

// Sincos returns Sin(x) and Cos(x).
func Sincos(x float64) (sin, cos float64) {
	if x == 0 {
		return x, 1
	}
	r, quarters := trigParts(x)
	return sinFromParts(r, quarters), sinFromParts(r, quarters+1)
}

// Tan returns the tangent of x, within 3.5 ULP.
func Tan(x float64) float64 {
	if x == 0 {
		return x
	}
	r, quarters := trigParts(x)
	s := r * r
	// (tan r - r)/r³ in r², for |r| ≤ 0.786.
	p := 2.0926132363385724e-5
	p = p*s - 4.5137435941099495e-5
	p = p*s + 8.993461937548148e-5
	p = p*s - 2.6909960258807883e-5
	p = p*s + 0.00013689654177320774
	p = p*s + 0.00022219994706576313
	p = p*s + 0.0005951256895324315
	p = p*s + 0.0014547434844061386
	p = p*s + 0.003592291464880626
	p = p*s + 0.008863218899164315
	p = p*s + 0.02186948962789932
	p = p*s + 0.0539682539258738
	p = p*s + 0.13333333333416306
	p = p*s + 0.33333333333332765
	tan := r + r*s*p
	if quarters&1 != 0 {
		return -1 / tan
	}
	return tan
}

func sinFromParts(r float64, quarters int32) float64 {
	result := sinNearZero(r)
	if quarters&1 != 0 {
		result = cosNearZero(r)
	}
	if quarters&2 != 0 {
		return -result
	}
	return result
}

func sinNearZero(r float64) float64 {
	s := r * r
	// (sin r - r)/r³ in r², for |r| ≤ 0.786.
	p := 1.5895700850312818e-10
	p = p*s - 2.5050738432820594e-8
	p = p*s + 2.7557313560062456e-6
	p = p*s - 0.00019841269829405653
	p = p*s + 0.008333333333321875
	p = p*s - 0.1666666666666663
	return r + r*s*p
}

func cosNearZero(r float64) float64 {
	s := r * r
	// (cos r - 1)/r² in r², for |r| ≤ 0.786.
	p := -1.1358649491427859e-11
	p = p*s + 2.0875703695944592e-9
	p = p*s - 2.755731420653552e-7
	p = p*s + 2.4801587288974395e-5
	p = p*s - 0.0013888888888873316
	p = p*s + 0.041666666666666595
	p = p*s - 0.5
	return 1 + s*p
}

// trigParts returns x as r + quarters * π/2, modulo 2π, with |r| ≤ 0.786.
func trigParts(x float64) (r float64, quarters int32) {
	if math.Abs(x) > 0x1p30 {
		return trigPartsFar(x)
	}
	n, quarters := nearestInt(x, 2/math.Pi)
	return math.FMA(n, -halfPiMid, math.FMA(n, -halfPiHi, x)) - n*halfPiLo, quarters
}

// twoOverPi is 2/π in binary, with the point after the first word.
var twoOverPi = [...]uint64{
	0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
	0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
	0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
	0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
	0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
}

// twoOverPiAt returns the 64 bits of twoOverPi that follow the skipped ones.
func twoOverPiAt(skipped uint32) uint64 {
	word, shift := skipped/64, skipped%64
	return twoOverPi[word]<<shift | twoOverPi[word+1]>>(64-shift)
}

// trigPartsFar multiplies x by 2/π in fixed point, after Payne and Hanek. It
// skips the leading bits of 2/π, which would add only whole turns. No float64
// lies within 2**-62 of a multiple of π/2, so 128 bits of product suffice.
//
//go:noinline
func trigPartsFar(x float64) (r float64, quarters int32) {
	if !isFinite(x) {
		return NaN(), 0
	}
	encoding := math.Float64bits(math.Abs(x))
	mantissa := encoding&(1<<fractionBits-1) | 1<<fractionBits
	skipped := uint32(encoding>>fractionBits) + 62 - exponentBias - fractionBits
	lowest, _ := bits.Mul64(mantissa, twoOverPiAt(skipped+128))
	turns, below := bits.Mul64(mantissa, twoOverPiAt(skipped+64))
	below, carry := bits.Add64(below, lowest, 0)
	turns += mantissa*twoOverPiAt(skipped) + carry // in units of 2**-64

	fraction := int64(turns<<2) >> 2
	hi := float64(fraction)
	rest := sum(float64(fraction-int64(hi)), float64(below>>32)*0x1p-32)
	rest.lo += float64(uint32(below)) * 0x1p-64
	r = pair{hi: hi}.add(rest).mul(pair{halfPiHi, halfPiMid}).hi * 0x1p-62
	quarters = int32((turns + 1<<61) >> 62)
	if x < 0 {
		return -r, -quarters
	}
	return r, quarters
}
