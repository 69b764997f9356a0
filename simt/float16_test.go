package simt_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/anywarp/anywarp/simt"
)

type shortFormat struct {
	fractionBits, bias int
	decode             func(bits uint16) float32
	from32             func(x float32) uint16
	from64             func(x float64) uint16
}

var shortFormats = map[string]shortFormat{
	"Float16": {
		fractionBits: 10, bias: 15,
		decode: func(bits uint16) float32 { return simt.Float16FromBits(bits).Float32() },
		from32: func(x float32) uint16 { return simt.ToFloat16(x).Bits() },
		from64: func(x float64) uint16 { return simt.ToFloat16(x).Bits() },
	},
	"BFloat16": {
		fractionBits: 7, bias: 127,
		decode: func(bits uint16) float32 { return simt.BFloat16FromBits(bits).Float32() },
		from32: func(x float32) uint16 { return simt.ToBFloat16(x).Bits() },
		from64: func(x float64) uint16 { return simt.ToBFloat16(x).Bits() },
	},
}

const shortSign = 1 << 15

func (f shortFormat) inf() uint16 { return uint16(2*f.bias+1) << f.fractionBits }

// value returns what a positive encoding means, as if none were infinite.
func (f shortFormat) value(bits uint16) float64 {
	exponent, mantissa := int(bits>>f.fractionBits), bits&(1<<f.fractionBits-1)
	if exponent > 0 {
		mantissa |= 1 << f.fractionBits
	}
	return math.Ldexp(float64(mantissa), max(exponent, 1)-f.bias-f.fractionBits)
}

// expect checks how x and -x round, from each type that can hold them.
func (f shortFormat) expect(t *testing.T, x float64, want uint16) {
	for _, sign := range []uint16{0, shortSign} {
		if got := f.from64(x); got != want|sign {
			t.Fatalf("float64 %x became %#04x, want %#04x", x, got, want|sign)
		}
		if got := f.from32(float32(x)); float64(float32(x)) == x && got != want|sign {
			t.Fatalf("float32 %x became %#04x, want %#04x", x, got, want|sign)
		}
		x = -x
	}
}

func TestShortFloatsRoundTrip(t *testing.T) {
	for name, f := range shortFormats {
		t.Run(name, func(t *testing.T) {
			for bits := range f.inf() + 1 {
				want := f.value(bits)
				if bits == f.inf() {
					want = math.Inf(1)
				}
				got, negated := float64(f.decode(bits)), float64(f.decode(bits|shortSign))
				if got != want || negated != -want || math.Signbit(got) || !math.Signbit(negated) {
					t.Fatalf("%#04x decodes to %v and %v, want ±%v", bits, got, negated, want)
				}
				f.expect(t, want, bits)
			}
		})
	}
}

func TestShortFloatsRoundToNearestEven(t *testing.T) {
	for name, f := range shortFormats {
		t.Run(name, func(t *testing.T) {
			for below := range f.inf() {
				tie := (f.value(below) + f.value(below+1)) / 2
				f.expect(t, tie, below+below&1)
				f.expect(t, float64(math.Nextafter32(float32(tie), 0)), below)
				f.expect(t, float64(math.Nextafter32(float32(tie), math.MaxFloat32)), below+1)
				// Rounding through float32 would make ties of these.
				f.expect(t, math.Nextafter(tie, 0), below)
				f.expect(t, math.Nextafter(tie, math.MaxFloat64), below+1)
			}
			f.expect(t, math.SmallestNonzeroFloat64, 0)
			f.expect(t, math.MaxFloat32, f.inf())
			f.expect(t, math.MaxFloat64, f.inf())
		})
	}
}

func TestShortFloatsKeepNaN(t *testing.T) {
	for name, f := range shortFormats {
		for bits := f.inf() + 1; bits < shortSign; bits++ {
			if got := f.decode(bits); !simt.IsNaN(got) {
				t.Fatalf("%s %#04x decodes to %v", name, bits, got)
			}
		}
		for _, bits := range []uint32{0x7f800001, 0x7fc00000, 0x7fffffff, 0xff800001, 0xffffffff} {
			nan := math.Float32frombits(bits)
			if !simt.IsNaN(f.decode(f.from32(nan))) || !simt.IsNaN(f.decode(f.from64(float64(nan)))) {
				t.Errorf("NaN %#x became a number in %s", bits, name)
			}
		}
	}
}

func ExampleToFloat16() {
	h := simt.ToFloat16(math.Pi)
	fmt.Println(h, simt.ToBFloat16(h.Float32()*1000), simt.ToFloat16(1e5))
	// Output: 3.140625 3136 +Inf
}
