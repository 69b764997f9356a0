package simt

import "math"

// FMA returns x*y + z, rounded once.
func FMA(x, y, z float32) float32 { return fma(x, y, z) }

// IsNaN reports whether x is not a number.
func IsNaN(x float32) bool { return x != x }

// IsInf reports whether x is an infinity of either sign.
func IsInf(x float32) bool { return Abs(x) > math.MaxFloat32 }

// Abs is [math.Abs] for float32.
func Abs(x float32) float32 { return float32(math.Abs(float64(x))) }

// Sqrt is [math.Sqrt] for float32.
func Sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// Floor is [math.Floor] for float32.
func Floor(x float32) float32 { return float32(math.Floor(float64(x))) }

// Ceil is [math.Ceil] for float32.
func Ceil(x float32) float32 { return float32(math.Ceil(float64(x))) }

// Trunc is [math.Trunc] for float32.
func Trunc(x float32) float32 { return float32(math.Trunc(float64(x))) }

// Round is [math.Round] for float32.
func Round(x float32) float32 { return float32(math.Round(float64(x))) }

// RoundToEven is [math.RoundToEven] for float32.
func RoundToEven(x float32) float32 { return float32(math.RoundToEven(float64(x))) }

// Cbrt is [math.Cbrt] for float32.
func Cbrt(x float32) float32 { return float32(math.Cbrt(float64(x))) }

// Exp is [math.Exp] for float32.
func Exp(x float32) float32 { return float32(math.Exp(float64(x))) }

// Exp2 is [math.Exp2] for float32.
func Exp2(x float32) float32 { return float32(math.Exp2(float64(x))) }

// Expm1 is [math.Expm1] for float32.
func Expm1(x float32) float32 { return float32(math.Expm1(float64(x))) }

// Log is [math.Log] for float32.
func Log(x float32) float32 { return float32(math.Log(float64(x))) }

// Log2 is [math.Log2] for float32.
func Log2(x float32) float32 { return float32(math.Log2(float64(x))) }

// Log10 is [math.Log10] for float32.
func Log10(x float32) float32 { return float32(math.Log10(float64(x))) }

// Log1p is [math.Log1p] for float32.
func Log1p(x float32) float32 { return float32(math.Log1p(float64(x))) }

// Sin is [math.Sin] for float32.
func Sin(x float32) float32 { return float32(math.Sin(float64(x))) }

// Cos is [math.Cos] for float32.
func Cos(x float32) float32 { return float32(math.Cos(float64(x))) }

// Tan is [math.Tan] for float32.
func Tan(x float32) float32 { return float32(math.Tan(float64(x))) }

// Asin is [math.Asin] for float32.
func Asin(x float32) float32 { return float32(math.Asin(float64(x))) }

// Acos is [math.Acos] for float32.
func Acos(x float32) float32 { return float32(math.Acos(float64(x))) }

// Atan is [math.Atan] for float32.
func Atan(x float32) float32 { return float32(math.Atan(float64(x))) }

// Sinh is [math.Sinh] for float32.
func Sinh(x float32) float32 { return float32(math.Sinh(float64(x))) }

// Cosh is [math.Cosh] for float32.
func Cosh(x float32) float32 { return float32(math.Cosh(float64(x))) }

// Tanh is [math.Tanh] for float32.
func Tanh(x float32) float32 { return float32(math.Tanh(float64(x))) }

// Asinh is [math.Asinh] for float32.
func Asinh(x float32) float32 { return float32(math.Asinh(float64(x))) }

// Acosh is [math.Acosh] for float32.
func Acosh(x float32) float32 { return float32(math.Acosh(float64(x))) }

// Atanh is [math.Atanh] for float32.
func Atanh(x float32) float32 { return float32(math.Atanh(float64(x))) }

// Erf is [math.Erf] for float32.
func Erf(x float32) float32 { return float32(math.Erf(float64(x))) }

// Erfc is [math.Erfc] for float32.
func Erfc(x float32) float32 { return float32(math.Erfc(float64(x))) }

// Copysign is [math.Copysign] for float32.
func Copysign(x, y float32) float32 { return float32(math.Copysign(float64(x), float64(y))) }

// Mod is [math.Mod] for float32.
func Mod(x, y float32) float32 { return float32(math.Mod(float64(x), float64(y))) }

// Pow is [math.Pow] for float32.
func Pow(x, y float32) float32 { return float32(math.Pow(float64(x), float64(y))) }

// Atan2 is [math.Atan2] for float32.
func Atan2(x, y float32) float32 { return float32(math.Atan2(float64(x), float64(y))) }

// Hypot is [math.Hypot] for float32.
func Hypot(x, y float32) float32 { return float32(math.Hypot(float64(x), float64(y))) }
