package arrays

import (
	"math/big"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

func integerCheck[E array.Integer]() check.Check {
	return check.Check{Name: "operations/" + nameOf[E](), Run: func(t check.T, q *device.Queue) {
		values := edges[E]()
		checkOperations(t, q, values, values, integerOperations[E]())
		checkOperations(t, q, values, values, comparisons[E]())
		checkFull[E](t, q)
	}}
}

func integerOperations[E array.Integer]() []operation[E, E] {
	exactly := func(f func(z, x, y *big.Int) *big.Int) func(x, y E) E {
		return func(x, y E) E { return fromInteger[E](f(new(big.Int), toInteger(x), toInteger(y))) }
	}
	return []operation[E, E]{
		{name: "Add", build: method(array.Expr[E].Add), oracle: exactly((*big.Int).Add)},
		{name: "Sub", build: method(array.Expr[E].Sub), oracle: exactly((*big.Int).Sub)},
		{name: "Mul", build: method(array.Expr[E].Mul), oracle: exactly((*big.Int).Mul)},
		{name: "Neg", build: negate[E], oracle: func(x, _ E) E { return -x }},
		{name: "Abs", build: unary(array.Abs[E]), oracle: exactly(func(z, x, _ *big.Int) *big.Int { return z.Abs(x) })},
		{name: "Sign", build: unary(array.Sign[E]), oracle: func(x, _ E) E { return E(toInteger(x).Sign()) }},
		{name: "Square", build: unary(array.Square[E]), oracle: func(x, _ E) E { return x * x }},
		{name: "Minimum", build: binary(array.Minimum[E]), oracle: func(x, y E) E { return min(x, y) }},
		{name: "Maximum", build: binary(array.Maximum[E]), oracle: func(x, y E) E { return max(x, y) }},
		{name: "And", build: binary(array.And[E]), oracle: exactly((*big.Int).And)},
		{name: "Or", build: binary(array.Or[E]), oracle: exactly((*big.Int).Or)},
		{name: "Xor", build: binary(array.Xor[E]), oracle: exactly((*big.Int).Xor)},
		{name: "Not", build: unary(array.Not[E]), oracle: func(x, _ E) E { return ^x }},
		{name: "ShiftLeft", build: binary(array.ShiftLeft[E]), oracle: exactly(func(z, x, y *big.Int) *big.Int { return z.Lsh(x, shiftCount(y)) })},
		{name: "ShiftRight", build: binary(array.ShiftRight[E]), oracle: exactly(func(z, x, y *big.Int) *big.Int { return z.Rsh(x, shiftCount(y)) })},
		{name: "Div", build: method(array.Expr[E].Div), oracle: exactly(floorQuotient)},
		{name: "FloorDiv", build: method(array.Expr[E].FloorDiv), oracle: exactly(floorQuotient)},
		{name: "Mod", build: method(array.Expr[E].Mod), oracle: exactly(floorRemainder)},
		{name: "Pow", build: method(array.Expr[E].Pow), oracle: exactly(power)},
	}
}

func shiftCount(n *big.Int) uint {
	if !n.IsUint64() {
		return 64
	}
	return uint(min(n.Uint64(), 64))
}

func floorQuotient(z, x, y *big.Int) *big.Int {
	if y.Sign() == 0 {
		return z
	}
	ratio := new(big.Rat).SetFrac(x, y) // whose denominator is positive
	return z.Div(ratio.Num(), ratio.Denom())
}

func floorRemainder(z, x, y *big.Int) *big.Int {
	if y.Sign() == 0 {
		return z
	}
	return z.Sub(x, z.Mul(floorQuotient(z, x, y), y))
}

func power(z, x, y *big.Int) *big.Int {
	if y.Sign() < 0 && x.CmpAbs(big.NewInt(1)) != 0 {
		return z
	}
	return z.Exp(x, new(big.Int).Abs(y), new(big.Int).Lsh(big.NewInt(1), 64))
}
