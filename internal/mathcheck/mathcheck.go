// Package mathcheck holds the cases that the math functions must pass, so that
// native code and every device are held to the same bounds.
package mathcheck

import (
	"fmt"
	"math"
)

// Float is a type that has math functions.
type Float interface{ float32 | float64 }

// A Func is a math function and what it promises.
type Func[F Float] struct {
	Name string
	ULPs float64 // the bound on its error; 0 if it must match package math

	// One of these is set, to a top-level function that is device code.
	Unary  func(x F) F
	Binary func(x, y F) F

	spec
}

// A spec is the mathematics of a function, whatever its precision. Functions
// of one argument ignore y.
type spec struct {
	reference func(x, y float64) float64 // from package math
	exact     func(x, y wide) wide       // nil if reference is always right
	lo, hi    float64                    // where the function is most varied
	hard      sampler                    // optional

	// leastMagnitude, if set, is a floor on the result whose ULP is the unit.
	leastMagnitude func(x float64) float64
}

// Eval applies f natively.
func (f Func[F]) Eval(x, y []F) []F {
	results := make([]F, len(x))
	for i := range results {
		if f.Unary != nil {
			results[i] = f.Unary(x[i])
		} else {
			results[i] = f.Binary(x[i], y[i])
		}
	}
	return results
}

// Check returns an error for the first result that breaks f's promise.
//
// A float64 result passes if it is what package math gives, because that is
// what the host runs. But package math can be far from exact, so it never
// fails a result that math/big can judge.
func (f Func[F]) Check(x, y, results []F) error {
	for i, got := range results {
		a, b := float64(x[i]), float64(y[i])
		want := f.reference(a, b)
		if identical(float64(got), float64(F(want))) {
			continue
		}
		if off := f.ulpsOff(a, b, got, want); off > f.ULPs || f.ULPs == 0 {
			call := fmt.Sprintf("%s(%v)", f.Name, x[i])
			if f.Binary != nil {
				call = fmt.Sprintf("%s(%v, %v)", f.Name, x[i], y[i])
			}
			return fmt.Errorf("%s = %v is off by %.3g ULP, and may be by %v; package math gives %v", call, got, off, f.ULPs, want)
		}
	}
	return nil
}

// ulpsOff returns the error of got, given package math's answer.
func (f Func[F]) ulpsOff(x, y float64, got F, reference float64) float64 {
	// Package math has the last word on special cases.
	special := !isOrdinary(x) || f.Binary != nil && !isOrdinary(y)
	if special && !isOrdinary(reference) || math.IsNaN(reference) || math.IsNaN(float64(got)) {
		if identical(float64(got), reference) {
			return 0
		}
		return math.Inf(1)
	}
	var least float64
	if f.leastMagnitude != nil {
		least = f.leastMagnitude(x)
	}
	format := formatOf[F]()
	off := format.ulpsBetween(float64(got), reference, 0, least)
	if special || f.exact == nil || format == single && off <= f.ULPs {
		return off
	}
	exact := f.exact(widen(x), widen(y))
	hi := exact.float64()
	if !isOrdinary(hi) {
		return format.ulpsBetween(float64(got), hi, 0, least)
	}
	return format.ulpsBetween(float64(got), hi, exact.sub(widen(hi)).div(widen(hi)).float64(), least)
}

func isOrdinary(x float64) bool { return x != 0 && math.Abs(x) <= math.MaxFloat64 }

func identical(x, y float64) bool {
	return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
}

// A format describes a floating-point type.
type format struct {
	precision                int // in bits
	minExponent, maxExponent int // finite magnitudes lie in [2**min, 2**max)
}

var (
	single = format{24, -149, 128}
	double = format{53, -1074, 1024}
)

func formatOf[F Float]() format {
	if _, ok := any(F(0)).(float32); ok {
		return single
	}
	return double
}

// ulpsBetween returns the distance from got to want * (1 + correction), in
// ULPs of want or of least, whichever is greater. An infinity counts as the
// number after the greatest finite one.
func (f format) ulpsBetween(got, want, correction, least float64) float64 {
	if math.Signbit(got) != math.Signbit(want) && least == 0 {
		return math.Inf(1)
	}
	exponent := min(math.Ilogb(max(math.Abs(want), least)), f.maxExponent-1)
	unit := max(exponent-f.precision+1, f.minExponent)
	limit := math.Ldexp(1, f.maxExponent-unit)
	inULPs := func(x float64) float64 { return min(max(math.Ldexp(x, -unit), -limit), limit) }
	return math.Abs(inULPs(got) - inULPs(want) - inULPs(want)*correction)
}
