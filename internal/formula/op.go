package formula

import (
	"strings"

	"github.com/anywarp/anywarp/internal/dtype"
)

// An Op is the operation of a Step. Unless its comment says otherwise, it
// means what the Go operator does, or the function of its name: in package
// simt for float32, and in package math64 or math for float64.
type Op uint8

// Steps that give a formula its structure.
const (
	Input  Op = iota
	Scalar    // a run-time value: the compiled kernel does not depend on it
	Call
	// Complex joins two parts into an operand of a Call, and Real and Imag take its
	// result apart. No other step sees a complex number.
	Complex
	Real
	Imag
	// Total is the Reduction that its Bits name, of its operand over the element's
	// row, cast to the step's type. Only a primitive that knows of rows takes it.
	Total
	Result // passes its operand on, as one of several results
	Where  // operands: a bool, the value if true, the value if false
)

// Steps with one operand.
const (
	// Cast converts as Go does, and settles what Go leaves open: a float goes to
	// an integer as in scalar.Saturate, and any non-zero value or NaN is true.
	// Float16 and BFloat16 are read through float32 and written with
	// simt.ToFloat16 and simt.ToBFloat16, from float64 unless the operand is a
	// float32 or narrower float.
	Cast Op = iota + Where + 1
	Neg
	Abs  // scalar.Abs for integers
	Sign // scalar.Sign
	Not  // ! or ^
	IsNaN
	IsInf // of either sign
	Floor
	Ceil
	Trunc
	RoundToEven
	Sqrt
	GELU // scalar.GELUFloat32, scalar.GELUFloat64
	Cbrt
	Exp
	Exp2
	Expm1
	Log
	Log2
	Log10
	Log1p
	Sin
	Cos
	Tan
	Asin
	Acos
	Atan
	Sinh
	Cosh
	Tanh
	Asinh
	Acosh
	Atanh
	Erf
	Erfc
)

// Steps with two operands of one type.
const (
	Add Op = iota + Erfc + 1
	Sub
	Mul
	Div      // floats only
	FloorDiv // scalar.FloorDiv, scalar.FloorDivFloat
	Mod      // scalar.Mod, scalar.ModFloat
	Pow      // scalar.Pow for integers
	Minimum  // Go's min
	Maximum  // Go's max
	And
	Or
	Xor
	ShiftLeft  // scalar.ShiftLeft
	ShiftRight // scalar.ShiftRight
	Atan2
	Hypot
	Copysign
	Equal
	NotEqual
	Less
	LessEqual
)

var opNames = strings.Fields(`Input Scalar Call Complex Real Imag Total Result Where
	Cast Neg Abs Sign Not IsNaN IsInf Floor Ceil Trunc RoundToEven Sqrt GELU Cbrt Exp Exp2 Expm1 Log Log2 Log10 Log1p
	Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Erf Erfc
	Add Sub Mul Div FloorDiv Mod Pow Minimum Maximum And Or Xor ShiftLeft ShiftRight Atan2 Hypot Copysign
	Equal NotEqual Less LessEqual`)

func (op Op) String() string { return opNames[op] }

// Arity returns the number of operands. That of a Call is its Func's.
func (op Op) Arity() int {
	switch {
	case op >= Add, op == Complex:
		return 2
	case op == Where:
		return 3
	case op >= Real:
		return 1
	}
	return 0
}

// IsCostly reports whether op takes dozens of instructions, and not one or two.
func (op Op) IsCostly() bool {
	switch op {
	case Call, GELU, FloorDiv, Mod, Pow, Atan2, Hypot:
		return true
	}
	return Cbrt <= op && op <= Erfc
}

// Identity returns the bits of the number that an associative op leaves its other operand unchanged by.
func (op Op) Identity(t dtype.Type) uint64 {
	sign := uint64(1) << (8*t.Size() - 1)
	lowest, highest, one, zero := uint64(0), sign<<1-1, uint64(1), uint64(0)
	switch {
	case t.IsSigned():
		lowest, highest = sign, sign-1
	case t.IsFloat():
		// Adding +0 would lose the sign of -0.
		lowest, highest, one, zero = sign|t.Infinity(), t.Infinity(), t.Infinity()>>1&t.Infinity(), sign
	}
	switch op {
	case Add:
		return zero
	case Mul:
		return one
	case Minimum:
		return highest
	case Maximum:
		return lowest
	case And:
		return highest | lowest
	}
	return 0
}

// GivesBool reports whether op is a test, whose result is a bool whatever its operands are.
func (op Op) GivesBool() bool { return op == IsNaN || op == IsInf || op >= Equal }
