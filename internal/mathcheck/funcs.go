package mathcheck

import (
	"math"

	"github.com/anywarp/anywarp/internal/kernels/math64"
	"github.com/anywarp/anywarp/simt"
)

// Float32 returns the functions of package simt, with their documented bounds.
func Float32() []Func[float32] {
	return []Func[float32]{
		unary("Abs", simt.Abs, 0),
		unary("Acos", simt.Acos, 2),
		unary("Acosh", simt.Acosh, 2.5),
		unary("Asin", simt.Asin, 2),
		unary("Asinh", simt.Asinh, 2.5),
		unary("Atan", simt.Atan, 2),
		binary("Atan2", simt.Atan2, 2.5),
		unary("Atanh", simt.Atanh, 2.5),
		unary("Cbrt", simt.Cbrt, 1),
		unary("Ceil", simt.Ceil, 0),
		binary("Copysign", simt.Copysign, 0),
		unary("Cos", simt.Cos, 2),
		unary("Cosh", simt.Cosh, 2),
		unary("Erf", simt.Erf, 1.5),
		unary("Erfc", simt.Erfc, 4),
		unary("Exp", simt.Exp, 1.5),
		unary("Exp2", simt.Exp2, 1.5),
		unary("Expm1", simt.Expm1, 1.5),
		unary("Floor", simt.Floor, 0),
		binary("Hypot", simt.Hypot, 1.5),
		unary("Log", simt.Log, 1.5),
		unary("Log10", simt.Log10, 1.5),
		unary("Log1p", simt.Log1p, 2),
		unary("Log2", simt.Log2, 1.5),
		binary("Mod", simt.Mod, 0),
		binary("Pow", simt.Pow, 3.5),
		unary("Round", simt.Round, 0),
		unary("RoundToEven", simt.RoundToEven, 0),
		unary("Sin", simt.Sin, 2),
		unary("Sinh", simt.Sinh, 2.5),
		unary("Sqrt", simt.Sqrt, 0),
		unary("Tan", simt.Tan, 3.5),
		unary("Tanh", simt.Tanh, 1.5),
		unary("Trunc", simt.Trunc, 0),
	}
}

// Float64 returns the functions of package math64, with their documented bounds.
func Float64() []Func[float64] {
	return []Func[float64]{
		unary("Acos", math64.Acos, 2),
		unary("Acosh", math64.Acosh, 2.5),
		unary("Asin", math64.Asin, 2),
		unary("Asinh", math64.Asinh, 2.5),
		unary("Atan", math64.Atan, 2),
		binary("Atan2", math64.Atan2, 2.5),
		unary("Atanh", math64.Atanh, 2.5),
		unary("Cbrt", math64.Cbrt, 1),
		binary("Copysign", math64.Copysign, 0),
		unary("Cos", math64.Cos, 2),
		unary("Cosh", math64.Cosh, 2),
		binary("Dim", math64.Dim, 0),
		unary("Erf", math64.Erf, 1.5),
		unary("Erfc", math64.Erfc, 4),
		unary("Erfcinv", math64.Erfcinv, 3),
		unary("Erfinv", math64.Erfinv, 3),
		unary("Exp", math64.Exp, 1),
		unary("Exp2", math64.Exp2, 1.5),
		unary("Expm1", math64.Expm1, 1.5),
		unary("Gamma", math64.Gamma, 4),
		binary("Hypot", math64.Hypot, 1.5),
		unary("Lgamma", lgamma, 3),
		unary("Log", math64.Log, 1.5),
		unary("Log10", math64.Log10, 1.5),
		unary("Log1p", math64.Log1p, 2),
		unary("Log2", math64.Log2, 1.5),
		unary("Logb", math64.Logb, 0),
		binary("Max", math64.Max, 0),
		binary("Min", math64.Min, 0),
		binary("Mod", math64.Mod, 0),
		binary("Nextafter", math64.Nextafter, 0),
		binary("Pow", math64.Pow, 2),
		binary("Remainder", math64.Remainder, 0),
		unary("Round", math64.Round, 0),
		unary("Sin", math64.Sin, 2),
		unary("Sinh", math64.Sinh, 2),
		unary("Tan", math64.Tan, 3.5),
		unary("Tanh", math64.Tanh, 1.5),
	}
}

func unary[F Float](name string, f func(F) F, ulps float64) Func[F] {
	return Func[F]{Name: name, ULPs: ulps, Unary: f, spec: specs[name]}
}

func binary[F Float](name string, f func(F, F) F, ulps float64) Func[F] {
	return Func[F]{Name: name, ULPs: ulps, Binary: f, spec: specs[name]}
}

var specs = map[string]spec{
	"Abs":         {reference: ofX(math.Abs), lo: -9, hi: 9},
	"Ceil":        {reference: ofX(math.Ceil), lo: -9, hi: 9},
	"Floor":       {reference: ofX(math.Floor), lo: -9, hi: 9},
	"Logb":        {reference: ofX(math.Logb), lo: -9, hi: 9},
	"Round":       {reference: ofX(math.Round), lo: -9, hi: 9},
	"RoundToEven": {reference: ofX(math.RoundToEven), lo: -9, hi: 9},
	"Sqrt":        {reference: ofX(math.Sqrt), lo: 0, hi: 9},
	"Trunc":       {reference: ofX(math.Trunc), lo: -9, hi: 9},

	"Copysign":  {reference: math.Copysign, lo: -9, hi: 9},
	"Dim":       {reference: math.Dim, lo: -9, hi: 9},
	"Max":       {reference: math.Max, lo: -9, hi: 9},
	"Min":       {reference: math.Min, lo: -9, hi: 9},
	"Mod":       {reference: math.Mod, lo: -99, hi: 99, hard: nearMultiples},
	"Nextafter": {reference: math.Nextafter, lo: -9, hi: 9},
	"Remainder": {reference: math.Remainder, lo: -99, hi: 99, hard: nearMultiples},

	"Exp":   {reference: ofX(math.Exp), exact: ofX(exp), lo: -90, hi: 90, hard: nearLimits(math.E)},
	"Exp2":  {reference: ofX(math.Exp2), exact: ofX(exp2), lo: -130, hi: 130, hard: nearLimits(2)},
	"Expm1": {reference: ofX(math.Expm1), exact: ofX(expm1), lo: -40, hi: 40, hard: nearLimits(math.E)},
	"Sinh":  {reference: ofX(math.Sinh), exact: ofX(sinh), lo: -9, hi: 9, hard: nearLimits(math.E)},
	"Cosh":  {reference: ofX(math.Cosh), exact: ofX(cosh), lo: -9, hi: 9, hard: nearLimits(math.E)},
	"Tanh":  {reference: ofX(math.Tanh), exact: ofX(tanh), lo: -20, hi: 20},

	"Log":   {reference: ofX(math.Log), exact: ofX(log), lo: 0, hi: 4},
	"Log2":  {reference: ofX(math.Log2), exact: ofX(log2), lo: 0, hi: 4},
	"Log10": {reference: ofX(math.Log10), exact: ofX(log10), lo: 0, hi: 4},
	"Log1p": {reference: ofX(math.Log1p), exact: ofX(log1p), lo: -1, hi: 3},
	"Asinh": {reference: ofX(math.Asinh), exact: ofX(asinh), lo: -4, hi: 4},
	"Acosh": {reference: ofX(math.Acosh), exact: ofX(acosh), lo: 1, hi: 4},
	"Atanh": {reference: ofX(math.Atanh), exact: ofX(atanh), lo: -1, hi: 1},

	"Cbrt":  {reference: ofX(math.Cbrt), exact: ofX(cbrt), lo: -9, hi: 9},
	"Hypot": {reference: math.Hypot, exact: hypot, lo: -9, hi: 9, hard: similarSizes},
	"Pow":   {reference: math.Pow, exact: pow, lo: -4, hi: 20, hard: finitePowers},

	"Sin":   {reference: ofX(math.Sin), exact: ofX(sin), lo: -99, hi: 99, hard: nearQuarterTurns},
	"Cos":   {reference: ofX(math.Cos), exact: ofX(cos), lo: -99, hi: 99, hard: nearQuarterTurns},
	"Tan":   {reference: ofX(math.Tan), exact: ofX(tan), lo: -99, hi: 99, hard: nearQuarterTurns},
	"Asin":  {reference: ofX(math.Asin), exact: ofX(asin), lo: -1, hi: 1},
	"Acos":  {reference: ofX(math.Acos), exact: ofX(acos), lo: -1, hi: 1},
	"Atan":  {reference: ofX(math.Atan), exact: ofX(atan), lo: -4, hi: 4},
	"Atan2": {reference: math.Atan2, exact: atan2, lo: -4, hi: 4, hard: similarSizes},

	"Erf":     {reference: ofX(math.Erf), exact: ofX(erf), lo: -6, hi: 6},
	"Erfc":    {reference: ofX(math.Erfc), exact: ofX(erfc), lo: -4, hi: 28},
	"Erfinv":  {reference: ofX(math.Erfinv), exact: ofX(erfinv), lo: -1, hi: 1},
	"Erfcinv": {reference: ofX(goErfcinv), exact: ofX(erfcinv), lo: 0, hi: 2},
	"Gamma":   {reference: ofX(math.Gamma), exact: ofX(gamma), lo: -190, hi: 175},
	"Lgamma":  {reference: ofX(goLgamma), exact: ofX(logGamma), lo: -20, hi: 20, leastMagnitude: oneIfNegative},
}

func ofX[T any](f func(T) T) func(x, y T) T { return func(x, _ T) T { return f(x) } }

// goErfcinv keeps to the documented domain, which math.Erfcinv oversteps
// wherever 1 - x rounds to 1.
func goErfcinv(x float64) float64 {
	if x < 0 {
		return math.NaN()
	}
	return math.Erfcinv(x)
}

func goLgamma(x float64) float64 {
	log, _ := math.Lgamma(x)
	return log
}

func oneIfNegative(x float64) float64 {
	if x < 0 {
		return 1
	}
	return 0
}
