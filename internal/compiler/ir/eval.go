package ir

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// An Operation computes a pure result from up to three arguments, all in
// Canonical form.
type Operation func(x, y, z uint64) uint64

// Evaluator returns the meaning of a pure op that has arguments, given the
// types of its result and of its first argument. The folder and the simulator
// both use it.
func Evaluator(op Op, result, arg Type) Operation {
	switch {
	case op == Select:
		return func(condition, x, y uint64) uint64 {
			if condition != 0 {
				return x
			}
			return y
		}
	case op == Bitcast:
		return func(x, _, _ uint64) uint64 { return x }
	case op == Convert:
		return converter(result, arg)
	case op == ToHalf:
		return func(x, _, _ uint64) uint64 { return toHalf(widen(x)) }
	case op == FromHalf:
		return func(x, _, _ uint64) uint64 { return narrow(fromHalf(x)) }
	case arg.IsFloat():
		return floatOperation(op, arg)
	case op == Not && arg == Bool:
		return func(x, _, _ uint64) uint64 { return x ^ 1 }
	}
	exact := integerOperation(op, arg)
	if result.Size() == 8 || result == Bool {
		return exact
	}
	return func(x, y, _ uint64) uint64 { return result.Canonical(exact(x, y, 0)) }
}

// integerOperation returns op on 64 bits, leaving narrower results to wrap.
func integerOperation(op Op, t Type) Operation {
	switch spare := 64 - t.Width(); op {
	case Add, PtrAdd:
		return func(x, y, _ uint64) uint64 { return x + y }
	case Sub:
		return func(x, y, _ uint64) uint64 { return x - y }
	case Mul:
		return func(x, y, _ uint64) uint64 { return x * y }
	case MulHigh:
		return func(x, y, _ uint64) uint64 { high, _ := bits.Mul64(x<<spare, y); return high }
	case And:
		return func(x, y, _ uint64) uint64 { return x & y }
	case Or:
		return func(x, y, _ uint64) uint64 { return x | y }
	case Xor:
		return func(x, y, _ uint64) uint64 { return x ^ y }
	case Shl:
		return func(x, y, _ uint64) uint64 { return x << y }
	case Eq:
		return func(x, y, _ uint64) uint64 { return bit(x == y) }
	case Ne:
		return func(x, y, _ uint64) uint64 { return bit(x != y) }
	case Not:
		return func(x, _, _ uint64) uint64 { return ^x }
	case Neg:
		return func(x, _, _ uint64) uint64 { return -x }
	case OnesCount:
		return func(x, _, _ uint64) uint64 { return uint64(bits.OnesCount64(x)) }
	case LeadingZeros:
		return func(x, _, _ uint64) uint64 { return uint64(bits.LeadingZeros64(x) - spare) }
	case Reverse:
		return func(x, _, _ uint64) uint64 { return bits.Reverse64(x) >> spare }
	}
	if t.IsSigned() {
		return signAwareOperation[int64](op)
	}
	return signAwareOperation[uint64](op)
}

func signAwareOperation[T int64 | uint64](op Op) Operation {
	switch op {
	case Div, Rem:
		return func(x, y, _ uint64) uint64 {
			switch {
			case y == 0: // any result will do: a Check has stopped the thread
				return 0
			case op == Rem:
				return uint64(T(x) % T(y))
			}
			return uint64(T(x) / T(y))
		}
	case Min:
		return func(x, y, _ uint64) uint64 { return uint64(min(T(x), T(y))) }
	case Max:
		return func(x, y, _ uint64) uint64 { return uint64(max(T(x), T(y))) }
	case Shr:
		return func(x, y, _ uint64) uint64 { return uint64(T(x) >> y) }
	case Lt:
		return func(x, y, _ uint64) uint64 { return bit(T(x) < T(y)) }
	case Le:
		return func(x, y, _ uint64) uint64 { return bit(T(x) <= T(y)) }
	}
	panic("ir: no integer " + op.String())
}

var roundings = map[Op]func(float64) float64{
	Sqrt: math.Sqrt, Floor: math.Floor, Ceil: math.Ceil, Trunc: math.Trunc, RoundToEven: math.RoundToEven,
}

// floatOperation computes float32 results in float64. Rounding twice is
// harmless for all but FMA, as float64 has over twice the digits.
func floatOperation(op Op, t Type) Operation {
	in, out := floatCodec(t)
	switch sign := uint64(1) << (t.Width() - 1); op {
	case Add:
		return func(x, y, _ uint64) uint64 { return out(in(x) + in(y)) }
	case Sub:
		return func(x, y, _ uint64) uint64 { return out(in(x) - in(y)) }
	case Mul:
		return func(x, y, _ uint64) uint64 { return out(in(x) * in(y)) }
	case Div:
		return func(x, y, _ uint64) uint64 { return out(in(x) / in(y)) }
	case Min:
		return func(x, y, _ uint64) uint64 { return out(min(in(x), in(y))) }
	case Max:
		return func(x, y, _ uint64) uint64 { return out(max(in(x), in(y))) }
	case Eq:
		return func(x, y, _ uint64) uint64 { return bit(in(x) == in(y)) }
	case Ne:
		return func(x, y, _ uint64) uint64 { return bit(in(x) != in(y)) }
	case Lt:
		return func(x, y, _ uint64) uint64 { return bit(in(x) < in(y)) }
	case Le:
		return func(x, y, _ uint64) uint64 { return bit(in(x) <= in(y)) }
	case Neg:
		return func(x, _, _ uint64) uint64 { return x ^ sign }
	case Abs:
		return func(x, _, _ uint64) uint64 { return x &^ sign }
	case FMA:
		if t == F32 {
			return func(x, y, z uint64) uint64 { return out(addRoundingToOdd(in(x)*in(y), in(z))) }
		}
		return func(x, y, z uint64) uint64 { return out(math.FMA(in(x), in(y), in(z))) }
	}
	round := roundings[op]
	return func(x, _, _ uint64) uint64 { return out(round(in(x))) }
}

// addRoundingToOdd keeps, in the last bit of the sum, the fact that it was
// inexact. Rounding that to float32 is then the same as rounding just once.
func addRoundingToOdd(x, y float64) float64 {
	sum := x + y
	yPart := sum - x
	lost := (x - (sum - yPart)) + (y - yPart)
	if (lost < 0 || lost > 0) && math.Float64bits(sum)&1 == 0 {
		return math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return sum
}

// ReadBits returns the little-endian number in the first size bytes of memory.
func ReadBits(memory []byte, size int) uint64 {
	switch size {
	case 1:
		return uint64(memory[0])
	case 2:
		return uint64(binary.LittleEndian.Uint16(memory))
	case 4:
		return uint64(binary.LittleEndian.Uint32(memory))
	}
	return binary.LittleEndian.Uint64(memory)
}

// WriteBits is the reverse of ReadBits.
func WriteBits(memory []byte, size int, bits uint64) {
	for i := range memory[:size] {
		memory[i] = byte(bits >> (8 * i))
	}
}
