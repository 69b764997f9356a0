package soft64_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/anywarp/anywarp/internal/kernels/soft64"
)

var samples = flag.Int("samples", 250_000, "how many random cases each function gets")

var value, bitsOf = math.Float64frombits, math.Float64bits

// An operation gives two results as bits: ours, and the processor's.
type operation func(x, y, z uint64) (got, want uint64)

func anyNaN(x uint64) uint64 {
	if math.IsNaN(value(x)) {
		return bitsOf(math.NaN())
	}
	return x
}

func unary(soft func(uint64) uint64, hard func(float64) float64) operation {
	return func(x, _, _ uint64) (got, want uint64) { return anyNaN(soft(x)), anyNaN(bitsOf(hard(value(x)))) }
}

func binary(soft func(x, y uint64) uint64, hard func(x, y float64) float64) operation {
	return func(x, y, _ uint64) (got, want uint64) {
		return anyNaN(soft(x, y)), anyNaN(bitsOf(hard(value(x), value(y))))
	}
}

func comparison(soft func(x, y uint64) bool, hard func(x, y float64) bool) operation {
	bit := map[bool]uint64{true: 1}
	return func(x, y, _ uint64) (got, want uint64) { return bit[soft(x, y)], bit[hard(value(x), value(y))] }
}

func saturate[T int64 | uint64](x float64, lowest, highest T) uint64 {
	switch {
	case x <= float64(lowest):
		return uint64(lowest)
	case x >= float64(highest):
		return uint64(highest)
	case x != x:
		return 0
	}
	return uint64(T(x))
}

var operations = map[string]operation{
	"Add": binary(soft64.Add, func(x, y float64) float64 { return x + y }),
	"Mul": binary(soft64.Mul, func(x, y float64) float64 { return x * y }),
	"Div": binary(soft64.Div, func(x, y float64) float64 { return x / y }),
	"Min": binary(soft64.Min, func(x, y float64) float64 { return min(x, y) }),
	"Max": binary(soft64.Max, func(x, y float64) float64 { return max(x, y) }),
	"FMA": func(x, y, z uint64) (got, want uint64) {
		return anyNaN(soft64.FMA(x, y, z)), anyNaN(bitsOf(math.FMA(value(x), value(y), value(z))))
	},

	"Equal":       comparison(soft64.Equal, func(x, y float64) bool { return x == y }),
	"Less":        comparison(soft64.Less, func(x, y float64) bool { return x < y }),
	"LessOrEqual": comparison(soft64.LessOrEqual, func(x, y float64) bool { return x <= y }),

	"Sqrt":        unary(soft64.Sqrt, math.Sqrt),
	"Floor":       unary(soft64.Floor, math.Floor),
	"Ceil":        unary(soft64.Ceil, math.Ceil),
	"Trunc":       unary(soft64.Trunc, math.Trunc),
	"RoundToEven": unary(soft64.RoundToEven, math.RoundToEven),

	"FromUint": func(x, y, _ uint64) (got, want uint64) {
		n := x >> (y % 64)
		return soft64.FromUint(n), bitsOf(float64(n))
	},
	"FromInt": func(x, y, _ uint64) (got, want uint64) {
		n := int64(x) >> (y % 64)
		return soft64.FromInt(n), bitsOf(float64(n))
	},
	"ToUint": func(x, _, _ uint64) (got, want uint64) {
		return soft64.ToUint(x), saturate[uint64](value(x), 0, math.MaxUint64)
	},
	"ToInt": func(x, _, _ uint64) (got, want uint64) {
		return uint64(soft64.ToInt(x)), saturate[int64](value(x), math.MinInt64, math.MaxInt64)
	},
	"FromFloat32": func(x, _, _ uint64) (got, want uint64) {
		return soft64.FromFloat32(uint32(x >> 32)), bitsOf(float64(math.Float32frombits(uint32(x >> 32))))
	},
	"ToFloat32": func(x, _, _ uint64) (got, want uint64) {
		return uint64(soft64.ToFloat32(x)), uint64(math.Float32bits(float32(value(x))))
	},
}

// edges returns the numbers where some rule changes, with their neighbours.
func edges() (all []uint64) {
	for _, x := range []float64{
		0x1p-1074, 0x1p-1022, 0x1p-537, 0x1p-150, 0x1p-126, 0x1p-53, 0.5, 1, 1.5, 2.5, 3,
		0x1p52, 0x1p53, 0x1p63, 0x1p64, 0x1p128 - 0x1p103, 0x1p512, 0x1p1023, math.Inf(1),
	} {
		for _, near := range []uint64{bitsOf(x) - 1, bitsOf(x), bitsOf(x) + 1} {
			all = append(all, near, near|1<<63)
		}
	}
	return all
}

// sample favours long runs of equal bits, which make ties, carries and exact
// results, and exponents at which operands overlap or results leave the range.
func sample(r *rand.Rand) uint64 {
	fraction := r.Uint64()
	switch r.IntN(4) {
	case 0:
		fraction <<= r.IntN(64)
	case 1:
		fraction = (1<<r.IntN(53) - 1<<r.IntN(53)) ^ 1<<r.IntN(64)
	}
	centres := [...]int{0, 511, 1023 - 140, 1023, 1023, 1023, 1023 + 50, 1535, 2047, r.IntN(2048)}
	exponent := min(max(centres[r.IntN(len(centres))]+r.IntN(64)-32, 0), 2047)
	return r.Uint64()&(1<<63) | uint64(exponent)<<52 | fraction&(1<<52-1)
}

func operands(r *rand.Rand) (x, y, z uint64) {
	x, y, z = sample(r), sample(r), sample(r)
	nudge := uint64(r.IntN(5) - 2)
	switch r.IntN(8) {
	case 0: // a sum that cancels
		y = x ^ 1<<63 + nudge<<r.IntN(53)
	case 1: // a multiply-add that does
		z = bitsOf(-value(x)*value(y)) + nudge
	case 2: // a quotient that is nearly exact
		x = bitsOf(value(y)*value(z)) + nudge
	case 3: // and a root
		x = bitsOf(value(y)*value(y)) + nudge
	}
	return x, y, z
}

func TestAgreesWithTheProcessor(t *testing.T) {
	check := func(name string, op operation, x, y, z uint64) {
		if got, want := op(x, y, z); got != want {
			t.Fatalf("%s of %#x, %#x, %#x is %#x, want %#x", name, x, y, z, got, want)
		}
	}
	edges := edges()
	for name, op := range operations {
		for _, x := range edges {
			for _, y := range edges {
				for _, z := range edges {
					if check(name, op, x, y, z); name != "FMA" {
						break
					}
				}
			}
		}
	}
	r := rand.New(rand.NewPCG(1, 2))
	for range *samples {
		x, y, z := operands(r)
		for name, op := range operations {
			check(name, op, x, y, z)
		}
	}
}
