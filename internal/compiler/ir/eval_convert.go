package ir

import "math"

func converter(to, from Type) Operation {
	in, _ := floatCodec(from)
	_, out := floatCodec(to)
	switch {
	case from.IsFloat() && to.IsFloat():
		return func(x, _, _ uint64) uint64 { return out(in(x)) }
	case from.IsFloat():
		return func(x, _, _ uint64) uint64 { return saturate(to, in(x)) }
	case !to.IsFloat():
		return func(x, _, _ uint64) uint64 { return to.Canonical(x) }
	case from.IsSigned():
		return integerToFloat[int64](to)
	}
	return integerToFloat[uint64](to)
}

func integerToFloat[T int64 | uint64](to Type) Operation {
	if to == F32 {
		return func(x, _, _ uint64) uint64 { return uint64(math.Float32bits(float32(T(x)))) }
	}
	return func(x, _, _ uint64) uint64 { return math.Float64bits(float64(T(x))) }
}

func saturate(to Type, x float64) uint64 {
	lowest, highest := to.Limits()
	switch {
	case x != x:
		return 0
	case x <= float64(lowest):
		return uint64(lowest)
	case x >= float64(highest):
		return highest
	case x < 0:
		return uint64(int64(x))
	}
	return uint64(x)
}

func floatCodec(t Type) (in func(uint64) float64, out func(float64) uint64) {
	if t == F32 {
		return widen, narrow
	}
	return math.Float64frombits, math.Float64bits
}

func widen(x uint64) float64  { return float64(math.Float32frombits(uint32(x))) }
func narrow(x float64) uint64 { return uint64(math.Float32bits(float32(x))) }

const halfSign, halfInf, halfNaN = 0x8000, 0x7c00, 0x7fff

func toHalf(x float64) uint64 {
	if x != x {
		return halfNaN
	}
	sign, x := bit(math.Signbit(x))*halfSign, min(math.Abs(x), 1<<16)
	_, exponent := math.Frexp(max(x, 0x1p-14))
	// The significand's leading one, and any carry, add into the exponent field.
	significand := uint64(math.RoundToEven(math.Ldexp(x, 11-exponent)))
	return sign | (uint64(exponent+13)<<10 + significand)
}

func fromHalf(x uint64) float64 {
	sign := 1 - 2*float64(x/halfSign)
	switch exponent, fraction := int(x&halfInf>>10), float64(x&0x3ff); {
	case x&halfInf == halfInf && fraction != 0:
		return math.NaN()
	case x&halfInf == halfInf:
		return sign * math.Inf(1)
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	default:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	}
}
