package simt_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/anywarp/anywarp/internal/mathcheck"
	"github.com/anywarp/anywarp/simt"
)

func TestMathKeepsItsBounds(t *testing.T) {
	for _, f := range mathcheck.Float32() {
		t.Run(f.Name, func(t *testing.T) {
			x, y := f.Args(50_000)
			if err := f.Check(x, y, f.Eval(x, y)); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestMathIsExactWherePeopleExpect(t *testing.T) {
	expect := func(name string, x, got, want float32) {
		t.Helper()
		if got != want {
			t.Errorf("%s of %v = %v, want %v", name, x, got, want)
		}
	}
	for k := -149; k <= 127; k++ {
		n, power := float32(k), float32(math.Ldexp(1, k))
		expect("Exp2", n, simt.Exp2(n), power)
		expect("Log2", power, simt.Log2(power), n)
		expect("2 to the power", n, simt.Pow(2, n), power)
	}
	for k := range 11 {
		n, power := float32(k), float32(math.Pow10(k))
		expect("Log10", power, simt.Log10(power), n)
		expect("10 to the power", n, simt.Pow(10, n), power)
	}
	for n := float32(-256); n <= 256; n++ {
		expect("Cbrt", n*n*n, simt.Cbrt(n*n*n), n)
		expect("the first power", n, simt.Pow(n, 1), n)
		expect("the square", n, simt.Pow(n, 2), n*n)
		expect("the cube", n, simt.Pow(n, 3), n*n*n)
	}
	expect("Exp", 0, simt.Exp(0), 1)
	expect("Cos", 0, simt.Cos(0), 1)
	expect("Cosh", 0, simt.Cosh(0), 1)
	expect("Erfc", 0, simt.Erfc(0), 1)
	expect("Erf", 4, simt.Erf(4), 1)
	expect("Tanh", 10, simt.Tanh(10), 1)
}

func TestFMARoundsOnce(t *testing.T) {
	check := func(x, y, z float32) {
		t.Helper()
		exact := big.NewFloat(float64(x) * float64(y)).SetPrec(1000)
		want, _ := exact.Add(exact, big.NewFloat(float64(z))).Float32()
		if got := simt.FMA(x, y, z); math.Float32bits(got) != math.Float32bits(want) {
			t.Fatalf("FMA(%x, %x, %x) = %x, want %x", x, y, z, got, want)
		}
	}
	r := rand.New(rand.NewPCG(1, 2))
	finite := func() float32 { return math.Float32frombits(r.Uint32N(0x7f800000) | r.Uint32()<<31) }
	for range 20_000 {
		x, y, z := finite(), finite(), finite()
		check(x, y, z)
		// A product just short of half z's last place, which float64 takes for a tie.
		ulp := float64(z - math.Nextafter32(z, 0))
		check(float32(ulp*0x1p-20)*(1+0x1p-23), 0x1p19*(1-0x1p-23), z)
		check(0x1p-75*(1+0x1p-23), 0x1p-75*(1-0x1p-23), z*0x1p-100)
		// A product that is a tie, which an addend too small for float64 breaks.
		check(3, 1+float32(r.IntN(1<<20))*0x1p-23, z*0x1p-100)
	}
	if inf := float32(math.Inf(1)); simt.FMA(inf, 2, 1) != inf || !simt.IsNaN(simt.FMA(inf, 0, 1)) {
		t.Error("FMA mishandles infinity")
	}
}

func TestIsNaNAndIsInf(t *testing.T) {
	for _, x := range []float64{0, 1, math.MaxFloat32, -math.MaxFloat32, math.Inf(1), math.Inf(-1), math.NaN()} {
		if isNaN, isInf := simt.IsNaN(float32(x)), simt.IsInf(float32(x)); isNaN != math.IsNaN(x) || isInf != math.IsInf(x, 0) {
			t.Errorf("IsNaN(%v) = %v, IsInf = %v", x, isNaN, isInf)
		}
	}
}
