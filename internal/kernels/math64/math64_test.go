package math64_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/anywarp/anywarp/internal/kernels/math64"
	"github.com/anywarp/anywarp/internal/mathcheck"
	"github.com/anywarp/anywarp/internal/tier"
)

func TestBounds(t *testing.T) {
	tier.Slow(t)
	for _, f := range mathcheck.Float64() {
		t.Run(f.Name, func(t *testing.T) {
			x, y := f.Args(2000)
			if err := f.Check(x, y, f.Eval(x, y)); err != nil {
				t.Error(err)
			}
		})
	}
}

func argsOf(name string) (x, y []float64) {
	funcs := mathcheck.Float64()
	i := slices.IndexFunc(funcs, func(f mathcheck.Func[float64]) bool { return f.Name == name })
	return funcs[i].Args(1000)
}

// show spells results so that signed zeros differ and NaNs do not.
var show = fmt.Sprintln

func expect(t *testing.T, name string, arg any, got, want string) {
	t.Helper()
	if got != want {
		t.Fatalf("%s of %v\n got %swant %s", name, arg, got, want)
	}
}

func TestOtherSignatures(t *testing.T) {
	xs, ys := argsOf("Nextafter")
	for i, x := range xs {
		expect(t, "Frexp", x, show(math64.Frexp(x)), show(math.Frexp(x)))
		expect(t, "Modf", x, show(math64.Modf(x)), show(math.Modf(x)))
		expect(t, "Ilogb", x, show(math64.Ilogb(x)), show(math.Ilogb(x)))
		expect(t, "IsNaN", x, show(math64.IsNaN(x)), show(math.IsNaN(x)))
		expect(t, "Signbit", x, show(math64.Signbit(x)), show(math.Signbit(x)))
		expect(t, "Sincos", x, show(math64.Sincos(x)), show(math64.Sin(x), math64.Cos(x)))
		for _, sign := range []int{-2, 0, 3} {
			expect(t, "IsInf", x, show(math64.IsInf(x, sign)), show(math.IsInf(x, sign)))
			expect(t, "Inf", sign, show(math64.Inf(sign)), show(math.Inf(sign)))
		}
		for _, k := range []int{0, 1, -1, -53, 1023, -1074, -1075, 2097, -2097, i - 1500} {
			expect(t, "Ldexp", []any{x, k}, show(math64.Ldexp(x, k)), show(math.Ldexp(x, k)))
		}
		a, b := float32(x), float32(ys[i])
		expect(t, "Nextafter32", []any{a, b}, show(math64.Nextafter32(a, b)), show(math.Nextafter32(a, b)))
	}
	expect(t, "Ldexp", "the extremes", show(math64.Ldexp(4, math.MaxInt), math64.Ldexp(0.1, math.MinInt)), show(math.Inf(1), 0))
}

func TestLgammaSign(t *testing.T) {
	xs, _ := argsOf("Lgamma")
	for _, x := range xs {
		_, got := math64.Lgamma(x)
		_, want := math.Lgamma(x)
		expect(t, "the sign of Gamma", x, show(got), show(want))
	}
}

func TestPow10(t *testing.T) {
	for n := -330; n <= 315; n++ {
		want, _ := strconv.ParseFloat(fmt.Sprint("1e", n), 64) // +Inf when out of range
		got := math64.Pow10(n)
		if n < -22 || n > 22 {
			got = math.Nextafter(got, want)
		}
		expect(t, "Pow10", n, show(got), show(want))
	}
}

func TestExactWherePeopleExpect(t *testing.T) {
	for k := -1074; k <= 1023; k++ {
		n, power := float64(k), math.Ldexp(1, k)
		expect(t, "Exp2, Pow and Log2", n, show(math64.Exp2(n), math64.Pow(2, n), math64.Log2(power)), show(power, power, n))
	}
	for n, factorial := 0.0, 1.0; n <= 22; n, factorial = n+1, factorial*(n+1) {
		power := math.Pow10(int(n))
		expect(t, "Pow and Log10", n, show(math64.Pow(10, n), math64.Log10(power)), show(power, n))
		expect(t, "Gamma", n+1, show(math64.Gamma(n+1)), show(factorial))
	}
	for n := -1000.0; n <= 1000; n++ {
		expect(t, "Pow and Cbrt", n, show(math64.Pow(n, 1), math64.Pow(n, 2), math64.Cbrt(n*n*n)), show(n, n*n, n))
	}
}
