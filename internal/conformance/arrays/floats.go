package arrays

import (
	"math"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

func floatCheck[E array.Float]() check.Check {
	return check.Check{Name: "operations/" + nameOf[E](), Run: func(t check.T, q *device.Queue) {
		values := edges[E]()
		checkOperations(t, q, values, values, floatOperators[E]())
		checkOperations(t, q, values, values, comparisons[E]())
		checkOperations(t, q, values, values[:1], floatFunctions[E]())
		checkOperations(t, q, values, values[:1], floatTests[E]())
		checkFull[E](t, q)
	}}
}

// slack returns the error, in ULPs, that is allowed a function that is not
// correctly rounded. It is there to tell one function from another: package
// mathcheck holds each to its bound. The reference for float64 is package math,
// whose own errors reach dozens.
func slack[E array.Float]() float64 {
	switch f, _ := formatOf[E](); f.precision {
	case 53:
		return 128
	case 24:
		return 4
	}
	return 1
}

// rounded lifts a function of float64s. Rounding twice does no harm to the
// basic operations, since a float64 has over twice the bits of any other float.
func rounded[E array.Float](f func(x, y float64) float64) func(x, y E) E {
	return func(x, y E) E { return fromFloat[E](f(toFloat(x), toFloat(y))) }
}

func floatOperators[E array.Float]() []operation[E, E] {
	return []operation[E, E]{
		{"Add", method(array.Expr[E].Add), rounded[E](func(x, y float64) float64 { return x + y }), 0},
		{"Sub", method(array.Expr[E].Sub), rounded[E](func(x, y float64) float64 { return x - y }), 0},
		{"Mul", method(array.Expr[E].Mul), rounded[E](func(x, y float64) float64 { return x * y }), 0},
		{"Div", method(array.Expr[E].Div), rounded[E](func(x, y float64) float64 { return x / y }), 0},
		{"Minimum", binary(array.Minimum[E]), rounded[E](func(x, y float64) float64 { return min(x, y) }), 0},
		{"Maximum", binary(array.Maximum[E]), rounded[E](func(x, y float64) float64 { return max(x, y) }), 0},
		{"Copysign", binary(array.Copysign[E]), rounded[E](math.Copysign), 0},
		{"FloorDiv", method(array.Expr[E].FloorDiv), floorDivide[E], 0},
		{"Mod", method(array.Expr[E].Mod), rounded[E](modulo), 0},
		{"Pow", method(array.Expr[E].Pow), rounded[E](raise), slack[E]()},
		{"Atan2", binary(array.Atan2[E]), rounded[E](angle), slack[E]()},
		{"Hypot", binary(array.Hypot[E]), rounded[E](math.Hypot), slack[E]()},
	}
}

func floatFunctions[E array.Float]() []operation[E, E] {
	function := func(name string, f func(array.Operand[E]) array.Expr[E], oracle func(float64) float64, ulps float64) operation[E, E] {
		return operation[E, E]{name, unary(f), rounded[E](func(x, _ float64) float64 { return oracle(x) }), ulps}
	}
	ulps := slack[E]()
	return []operation[E, E]{
		{"Neg", negate[E], rounded[E](func(x, _ float64) float64 { return -x }), 0},
		function("Abs", array.Abs[E], math.Abs, 0),
		function("Sign", array.Sign[E], signum, 0),
		function("Square", array.Square[E], func(x float64) float64 { return x * x }, 0),
		function("Floor", array.Floor[E], math.Floor, 0),
		function("Ceil", array.Ceil[E], math.Ceil, 0),
		function("Trunc", array.Trunc[E], math.Trunc, 0),
		function("Round", array.Round[E], math.RoundToEven, 0),
		function("Sqrt", array.Sqrt[E], math.Sqrt, 0),
		function("Cbrt", array.Cbrt[E], math.Cbrt, ulps),
		function("Exp", array.Exp[E], math.Exp, ulps),
		function("Exp2", array.Exp2[E], math.Exp2, ulps),
		function("Expm1", array.Expm1[E], math.Expm1, ulps),
		function("Log", array.Log[E], func(x float64) float64 { return math.Log2(x) * math.Ln2 }, ulps),
		function("Log2", array.Log2[E], math.Log2, ulps),
		function("Log10", array.Log10[E], func(x float64) float64 { return math.Log2(x) * (math.Ln2 / math.Ln10) }, ulps),
		function("Log1p", array.Log1p[E], math.Log1p, ulps),
		function("Sin", array.Sin[E], math.Sin, ulps),
		function("Cos", array.Cos[E], math.Cos, ulps),
		function("Tan", array.Tan[E], math.Tan, ulps),
		function("Asin", array.Asin[E], math.Asin, ulps),
		function("Acos", array.Acos[E], math.Acos, ulps),
		function("Atan", array.Atan[E], math.Atan, ulps),
		function("Sinh", array.Sinh[E], math.Sinh, ulps),
		function("Cosh", array.Cosh[E], math.Cosh, ulps),
		function("Tanh", array.Tanh[E], math.Tanh, ulps),
		function("Asinh", array.Asinh[E], math.Asinh, ulps),
		function("Acosh", array.Acosh[E], math.Acosh, ulps),
		function("Atanh", array.Atanh[E], math.Atanh, ulps),
		function("Erf", array.Erf[E], math.Erf, ulps),
		function("Erfc", array.Erfc[E], math.Erfc, ulps),
	}
}

func floatTests[E array.Float]() []operation[E, bool] {
	return []operation[E, bool]{
		{name: "IsNaN", build: unary(array.IsNaN[E]), oracle: func(x, _ E) bool { return math.IsNaN(toFloat(x)) }},
		{name: "IsInf", build: unary(array.IsInf[E]), oracle: func(x, _ E) bool { return math.IsInf(toFloat(x), 0) }},
		{name: "IsFinite", build: unary(array.IsFinite[E]), oracle: func(x, _ E) bool { return math.Abs(toFloat(x)) < inf }},
	}
}

func signum(x float64) float64 {
	switch {
	case x == 0:
		return 0
	case math.IsNaN(x):
		return x
	}
	return math.Copysign(1, x)
}

// raise is math.Pow, kept from the logarithms of extreme numbers, which cost it its accuracy.
func raise(x, y float64) float64 {
	if !(0 < x && x < inf && math.Abs(y) < 1) {
		return math.Pow(x, y)
	}
	fraction, exponent := math.Frexp(x)
	high := float64(float64(exponent) * y)
	low := math.FMA(float64(exponent), y, -high)
	return math.Pow(fraction, y) * math.Exp2(high) * math.Exp2(low)
}

// angle is math.Atan2, which loses the sign of y where y/x underflows.
func angle(y, x float64) float64 { return math.Copysign(math.Atan2(y, x), y) }

func modulo(x, y float64) float64 {
	remainder := math.Mod(x, y)
	if remainder != 0 && (remainder < 0) != (y < 0) {
		remainder += y
	}
	return math.Copysign(remainder, y)
}

// floorDivide is Python's //, whose result for a quotient too large to hold
// exactly depends on the precision of each step.
func floorDivide[E array.Float](dividend, divisor E) E {
	f, _ := formatOf[E]()
	if f.precision < 24 {
		f, _ = formatOf[float32]()
	}
	x, y := toFloat(dividend), toFloat(divisor)
	if y == 0 {
		return fromFloat[E](x / y)
	}
	remainder := math.Mod(x, y)
	quotient := f.round(f.round(x-remainder) / y)
	if remainder != 0 && (remainder < 0) != (y < 0) {
		quotient = f.round(quotient - 1)
	}
	whole := math.Floor(quotient)
	if quotient-whole > 0.5 {
		whole++
	}
	return fromFloat[E](math.Copysign(whole, x/y))
}

// checkFloat64Corners holds every device to NumPy's values where package math strays.
func checkFloat64Corners(t check.T, q *device.Queue) {
	of := func(x float64) array.Expr[float64] { return array.Scalar(x).Broadcast(1).On(q) }
	expectNear(t, "the corners", stack(t, q, []array.Expr[float64]{
		array.Exp(of(709.7)), array.Sinh(of(-710.2)), array.Cosh(of(710.2)), array.Log(of(5e-324)),
		array.Log2(of(1 + 0x1p-52)), array.Acos(of(1 - 0x1p-52)), array.Sin(of(math.Pi)), of(5e-324).PowScalar(0.1),
	}), vector(
		1.6549840276802644e+308, -1.3643036845527107e+308, 1.3643036845527107e+308, -744.4400719213812,
		3.203426503814917e-16, 2.1073424255447017e-08, 1.2246467991473532e-16, 4.6706622762338734e-33,
	).reshape(8, 1), 3)
}
