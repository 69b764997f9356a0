package simd

import (
	"math"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/kernels/math64"
	"github.com/anywarp/anywarp/internal/kernels/scalar"
	"github.com/anywarp/anywarp/simt"
)

// newGeneric returns the Set that is all Go.
func newGeneric() *Set {
	s := &Set{Name: variants[0]}
	addBool(s)
	addInteger[int8](s)
	addInteger[int16](s)
	addInteger[int32](s)
	addInteger[int64](s)
	addInteger[uint8](s)
	addInteger[uint16](s)
	addInteger[uint32](s)
	addInteger[uint64](s)
	addHalf(s, simt.ToFloat16[float32], simt.ToFloat16[float64])
	addHalf(s, simt.ToBFloat16[float32], simt.ToBFloat16[float64])
	addFloat[float32](s)
	addFloat[float64](s)
	addComplex[float32](s, dtype.Complex64)
	addComplex[float64](s, dtype.Complex128)
	addMath(s)
	addProducts[float32](s)
	addProducts[float64](s)
	return s
}

// Each function below adds a type's operations, and the casts to that type. A
// bool is stored as 0 or 1, so it can be read as a uint8.

func addBool(s *Set) {
	k := &s.kernels[dtype.Bool]
	k[formula.Where] = where[bool]
	k[formula.Not] = not
	k[formula.And], k[formula.Or], k[formula.Xor] = and[uint8], or[uint8], xor[uint8]
	s.addCasts(dtype.Bool, [typeCount]Kernel{
		dtype.Bool: nonzero[uint8], dtype.Float32: nonzero[float32], dtype.Float64: nonzero[float64],
		dtype.Int8: nonzero[uint8], dtype.Int16: nonzero[uint16], dtype.Int32: nonzero[uint32], dtype.Int64: nonzero[uint64],
		dtype.Uint8: nonzero[uint8], dtype.Uint16: nonzero[uint16], dtype.Uint32: nonzero[uint32], dtype.Uint64: nonzero[uint64],
	})
	addCastsFromHalves(s, func(x float32) bool { return x != 0 })
}

func addNumber[T scalar.Number](s *Set) {
	t := dtype.For[T]()
	k := &s.kernels[t]
	k[formula.Where] = where[T]
	k[formula.Neg] = negate[T]
	k[formula.Sign] = unary(scalar.Sign[T])
	k[formula.IsNaN] = unary(isNaN[T])
	k[formula.IsInf] = unary(func(x T) bool { return math.IsInf(float64(x), 0) })
	k[formula.Add], k[formula.Sub], k[formula.Mul] = add[T], subtract[T], multiply[T]
	k[formula.Minimum], k[formula.Maximum] = minimum[T], maximum[T]
	k[formula.Equal], k[formula.NotEqual] = equal[T], notEqual[T]
	k[formula.Less], k[formula.LessEqual] = less[T], lessEqual[T]

	s.folds[t] = [reductionCount]Fold{formula.Sum: sumRows[T], formula.Min: minRows[T], formula.Max: maxRows[T]}
	s.contests[t] = [reductionCount]Contest{formula.ArgMin: contest[T](false), formula.ArgMax: contest[T](true)}
	s.finds[t] = findInRows[T]

	s.addCasts(t, [typeCount]Kernel{
		dtype.Bool: convert[uint8, T], dtype.Float32: convert[float32, T], dtype.Float64: convert[float64, T],
		dtype.Int8: convert[int8, T], dtype.Int16: convert[int16, T], dtype.Int32: convert[int32, T], dtype.Int64: convert[int64, T],
		dtype.Uint8: convert[uint8, T], dtype.Uint16: convert[uint16, T], dtype.Uint32: convert[uint32, T], dtype.Uint64: convert[uint64, T],
	})
}

func addInteger[T scalar.Integer](s *Set) {
	addNumber[T](s)
	t := dtype.For[T]()
	k := &s.kernels[t]
	for op := formula.Floor; op <= formula.RoundToEven; op++ {
		k[op] = convert[T, T]
	}
	k[formula.Abs] = unary(scalar.Abs[T])
	k[formula.Not] = complement[T]
	k[formula.And], k[formula.Or], k[formula.Xor] = and[T], or[T], xor[T]
	k[formula.FloorDiv], k[formula.Mod] = binary(scalar.FloorDiv[T]), binary(scalar.Mod[T])
	k[formula.Pow] = binary(scalar.Pow[T])
	k[formula.ShiftLeft], k[formula.ShiftRight] = binary(scalar.ShiftLeft[T]), binary(scalar.ShiftRight[T])

	s.casts[dtype.Float32][t] = unary(scalar.Saturate[T, float32])
	s.casts[dtype.Float64][t] = unary(scalar.Saturate[T, float64])
	addCastsFromHalves(s, scalar.Saturate[T, float32])
}

func addFloat[T scalar.Float](s *Set) {
	addNumber[T](s)
	k := &s.kernels[dtype.For[T]()]
	k[formula.Div] = divide[T]
	k[formula.FloorDiv], k[formula.Mod] = binary(scalar.FloorDivFloat[T]), binary(scalar.ModFloat[T])
	addCastsFromHalves(s, func(x float32) T { return T(x) })
}

func addComplex[F scalar.Float](s *Set, t dtype.Type) {
	s.kernels[t.Part()][formula.Complex] = binary(func(re, im F) [2]F { return [2]F{re, im} })
	s.kernels[t][formula.Real] = unary(func(z [2]F) F { return z[0] })
	s.kernels[t][formula.Imag] = unary(func(z [2]F) F { return z[1] })
}

func addHalf[H any](s *Set, from32 func(float32) H, from64 func(float64) H) {
	t := dtype.For[H]()
	s.kernels[t][formula.Where] = where[uint16]
	s.addCasts(t, [typeCount]Kernel{
		dtype.Bool: viaFloat64[uint8](from64), dtype.Float32: unary(from32), dtype.Float64: unary(from64),
		dtype.Int8: viaFloat64[int8](from64), dtype.Uint8: viaFloat64[uint8](from64),
		dtype.Int16: viaFloat64[int16](from64), dtype.Uint16: viaFloat64[uint16](from64),
		dtype.Int32: viaFloat64[int32](from64), dtype.Uint32: viaFloat64[uint32](from64),
		dtype.Int64: viaFloat64[int64](from64), dtype.Uint64: viaFloat64[uint64](from64),
	})
	addCastsFromHalves(s, from32)
}

func viaFloat64[T scalar.Integer, H any](from64 func(float64) H) Kernel {
	return unary(func(x T) H { return from64(float64(x)) })
}

func addCastsFromHalves[T any](s *Set, from32 func(float32) T) {
	t := dtype.For[T]()
	s.casts[dtype.Float16][t] = unary(func(x simt.Float16) T { return from32(x.Float32()) })
	s.casts[dtype.BFloat16][t] = unary(func(x simt.BFloat16) T { return from32(x.Float32()) })
}

func (s *Set) addCasts(to dtype.Type, from [typeCount]Kernel) {
	for t, kernel := range from {
		s.casts[t][to] = kernel
	}
}

// addMath takes the same functions as other devices. Package math is no faster,
// and is wrong in corners: on amd64 its Exp overflows early, and its Log
// mistakes denormals.
func addMath(s *Set) {
	one := func(op formula.Op, single func(float32) float32, double func(float64) float64) {
		s.kernels[dtype.Float32][op], s.kernels[dtype.Float64][op] = unary(single), unary(double)
	}
	one(formula.Abs, simt.Abs, math.Abs)
	one(formula.Floor, simt.Floor, math.Floor)
	one(formula.Ceil, simt.Ceil, math.Ceil)
	one(formula.Trunc, simt.Trunc, math.Trunc)
	one(formula.RoundToEven, simt.RoundToEven, math.RoundToEven)
	one(formula.Sqrt, simt.Sqrt, math.Sqrt)
	one(formula.GELU, scalar.GELUFloat32, scalar.GELUFloat64)
	one(formula.Cbrt, simt.Cbrt, math64.Cbrt)
	one(formula.Exp, simt.Exp, math64.Exp)
	one(formula.Exp2, simt.Exp2, math64.Exp2)
	one(formula.Expm1, simt.Expm1, math64.Expm1)
	one(formula.Log, simt.Log, math64.Log)
	one(formula.Log2, simt.Log2, math64.Log2)
	one(formula.Log10, simt.Log10, math64.Log10)
	one(formula.Log1p, simt.Log1p, math64.Log1p)
	one(formula.Sin, simt.Sin, math64.Sin)
	one(formula.Cos, simt.Cos, math64.Cos)
	one(formula.Tan, simt.Tan, math64.Tan)
	one(formula.Asin, simt.Asin, math64.Asin)
	one(formula.Acos, simt.Acos, math64.Acos)
	one(formula.Atan, simt.Atan, math64.Atan)
	one(formula.Sinh, simt.Sinh, math64.Sinh)
	one(formula.Cosh, simt.Cosh, math64.Cosh)
	one(formula.Tanh, simt.Tanh, math64.Tanh)
	one(formula.Asinh, simt.Asinh, math64.Asinh)
	one(formula.Acosh, simt.Acosh, math64.Acosh)
	one(formula.Atanh, simt.Atanh, math64.Atanh)
	one(formula.Erf, simt.Erf, math64.Erf)
	one(formula.Erfc, simt.Erfc, math64.Erfc)

	two := func(op formula.Op, single func(x, y float32) float32, double func(x, y float64) float64) {
		s.kernels[dtype.Float32][op], s.kernels[dtype.Float64][op] = binary(single), binary(double)
	}
	two(formula.Pow, simt.Pow, math64.Pow)
	two(formula.Atan2, simt.Atan2, math64.Atan2)
	two(formula.Hypot, simt.Hypot, math64.Hypot)
	two(formula.Copysign, simt.Copysign, math.Copysign)
}
