package language

import (
	"cmp"
	"math"

	"github.com/anywarp/anywarp/simt"
)

type float interface{ ~float32 | ~float64 }

// bitsOf tells all floats apart but NaNs, whose bits Go leaves open.
func bitsOf[F float](x F) int {
	if x != x {
		return -1
	}
	return int(math.Float64bits(float64(x)))
}

func floatOf(bits int) float64 { return math.Float64frombits(uint64(bits)) }

func floatOperators(x, y int, see observer) {
	arithmetic(floatOf(x), floatOf(y), see)
	arithmetic(float32(floatOf(x)), float32(floatOf(y)), see)
}

//nolint:unconvert // these conversions round
func arithmetic[F float](x, y F, see observer) {
	see(bitsOf(x+y), bitsOf(x-y), bitsOf(x*y), bitsOf(x/y), bitsOf(-x), bitsOf(+x))
	see(bitsOf(min(x, y)), bitsOf(max(x, y)), bitsOf(min(x, 0, y)), bitsOf(max(1, x)), bitsOf(cmp.Or(x, y)))
	see(flags(x == y, x != y, x < y, x <= y, x > y, x >= y, cmp.Less(x, y)), cmp.Compare(x, y))
	less, atMost := x < y, x <= y
	see(flags(!less, !atMost, float64(x) < float64(y), float64(x) < 0.1))

	// None of the identities of integers holds.
	see(bitsOf(x+0), bitsOf(0-x), bitsOf(x*0), bitsOf(x-x), bitsOf(x/x), bitsOf(x/3), bitsOf(x+1+1), bitsOf(x*0.1*10))

	// A conversion keeps a product from fusing with a sum.
	see(bitsOf(F(x*x)-y), bitsOf(y+F(x*y)), bitsOf(F(x*y)-F(y*x)))
	// Nor may a scaling fuse, exact though it is, since it can overflow.
	see(bitsOf(x/0x1p-126+y), bitsOf(F(x*0x1p126)-y), bitsOf(F(0x1p32*(x+x))+y))
	y -= F(x * x)
	y++
	y /= x
	see(bitsOf(y))
}

func floatConversions(x, _ int, see observer) {
	convertFloat(floatOf(x), see)
	convertFloat(float32(floatOf(x)), see)
}

func convertFloat[F float](x F, see observer) {
	see(bitsOf(float32(x)), bitsOf(float64(x)), bitsOf(float64(float32(x))))
	truncate[int8](x, -0x1p7, 0x1p7, see)
	truncate[int16](x, -0x1p15, 0x1p15, see)
	truncate[int32](x, -0x1p31, 0x1p31, see)
	truncate[int64](x, -0x1p63, 0x1p63, see)
	truncate[uint8](x, 0, 0x1p8, see)
	truncate[uint16](x, 0, 0x1p16, see)
	truncate[uint32](x, 0, 0x1p32, see)
	truncate[uint64](x, 0, 0x1p64, see)
	if x == x {
		see(halfBits(simt.ToFloat16(x)), brainBits(simt.ToBFloat16(x)), int(math.Float32bits(float32(x))))
	}
}

// truncate converts only within T's range, since Go leaves the rest open.
func truncate[T integer, F float](x, low, high F, see observer) {
	if low <= x && x < high {
		see(int(T(x)))
	}
}

// exactMath calls the functions that have one right answer.
func exactMath(xBits, yBits int, see observer) {
	x, y := floatOf(xBits), floatOf(yBits)
	see(bitsOf(math.Abs(x)), bitsOf(math.Sqrt(x)), bitsOf(math.Floor(x)), bitsOf(math.Ceil(x)), bitsOf(math.Trunc(x)))
	see(bitsOf(math.Round(x)), bitsOf(math.RoundToEven(x)), bitsOf(math.FMA(x, y, -x)), bitsOf(math.FMA(x, x, y)))
	see(bitsOf(math.Max(x, y)), bitsOf(math.Min(x, y)), bitsOf(math.Nextafter(x, y)), bitsOf(math.Inf(yBits)), bitsOf(math.NaN()))
	see(flags(math.IsNaN(x), math.IsInf(x, 0), math.IsInf(x, 1), math.IsInf(x, -1), math.Signbit(x)), math.Ilogb(x))
	fraction, exponent := math.Frexp(x)
	whole, rest := math.Modf(x)
	see(bitsOf(fraction), exponent, bitsOf(whole), bitsOf(rest), bitsOf(math.Ldexp(y, exponent)), bitsOf(math.Pow10(exponent%23)))

	a, b := float32(x), float32(y)
	see(bitsOf(float32(math.Sqrt(float64(a)))), bitsOf(float32(math.Floor(float64(a)))), bitsOf(float32(-float64(a))))
	see(bitsOf(simt.FMA(a, b, -a)), bitsOf(simt.FMA(a, a, b)), bitsOf(math.Nextafter32(a, b)), flags(simt.IsNaN(a), simt.IsInf(a)))
	see(bitsOf(math.Float32frombits(uint32(xBits >> 32))))
}

func halfBits(h simt.Float16) int   { return bitsOf(h.Float32()) }
func brainBits(b simt.BFloat16) int { return bitsOf(b.Float32()) }

func halfWidening(x, _ int, see observer) {
	h, b := simt.Float16FromBits(uint16(x)), simt.BFloat16FromBits(uint16(x))
	see(halfBits(h), brainBits(b), int(h.Bits()), int(b.Bits()))
}

// halfRounding rounds the tie between two neighbours, and the numbers on either side of it.
func halfRounding(x, _ int, see observer) {
	low, high := uint16(x), uint16(x+1)
	for _, tie := range [...]float64{
		(float64(simt.Float16FromBits(low).Float32()) + float64(simt.Float16FromBits(high).Float32())) / 2,
		(float64(simt.BFloat16FromBits(low).Float32()) + float64(simt.BFloat16FromBits(high).Float32())) / 2,
	} {
		for _, scale := range [...]float64{1, 1 - 0x1p-22, 1 + 0x1p-22, 1 - 0x1p-50, 1 + 0x1p-50} {
			v := tie * scale
			see(halfBits(simt.ToFloat16(v)), halfBits(simt.ToFloat16(float32(v))))
			see(brainBits(simt.ToBFloat16(v)), brainBits(simt.ToBFloat16(float32(v))))
		}
	}
}

const complexParts = 7

// complexOf numbers the special cases. Their finite parts are powers of two, or
// nearly, so that no result depends on whether the host fuses.
func complexOf(n int) complex128 {
	parts := [complexParts]float64{0, math.Copysign(0, -1), 1, -4, math.Inf(1), math.Inf(-1), math.NaN()}
	return complex(parts[n/complexParts], parts[n%complexParts])
}

func complexOperators(x, y int, see observer) {
	show := func(c complex128) { see(bitsOf(real(c)), bitsOf(imag(c))) }
	a, b := complexOf(x), complexOf(y)
	complexArithmetic(a, b, show)
	complexArithmetic(complex64(a), complex64(b), show)
	see(flags(a == b, a != b, complex64(a) == 1-4i, a == 0))

	// The textbook formulas would overflow on the way.
	show(complex(float64(x)*0x1p1000, 0x1p1000) / complex(0x1p1000, 0x1p1000))
	show(complex128(complex(float32(x)*0x1p100, 0x1p100) / complex(0x1p100, 0x1p100)))
	// In float32, these products would round before they cancel.
	c := complex(4097+float32(x), 4096+float32(y))
	show(complex128(c * c))
}

func complexArithmetic[C complex64 | complex128](a, b C, show func(complex128)) {
	show(complex128(a + b))
	show(complex128(a - b))
	show(complex128(a * b))
	show(complex128(a / b))
	show(complex128(-a))
	a *= 2i
	a++
	show(complex128(a))
}
