package ir

import (
	"math"
	"math/bits"
)

const (
	// boundDepth limits how far upperBound looks, which keeps building linear.
	boundDepth = 6
	// MaxThreads is the most threads that a block has on any device.
	MaxThreads = 1024
)

func isNonNegative(v *Value) bool {
	_, ok := upperBound(v, boundDepth)
	return ok
}

// upperBound proves that an integer lies between 0 and most, where most is
// below 2^63, or fails.
func upperBound(v *Value, depth int) (most uint64, ok bool) {
	if !v.Type.IsInteger() {
		return 0, false
	}
	if v.IsConst {
		return v.Bits, int64(v.Bits) >= 0
	}
	_, limit := v.Type.Limits()
	if v.Def != nil && depth > 0 {
		if most, ok := resultBound(v.Def, depth-1); ok && most <= min(limit, math.MaxInt64) {
			return most, true
		}
	}
	return limit, !v.Type.IsSigned() && v.Type != U64
}

// resultBound bounds the exact result of an instruction, before it wraps.
func resultBound(in *Instr, depth int) (most uint64, ok bool) {
	switch in.Op {
	case ThreadIndex:
		return MaxThreads - 1, true
	case BlockIndex, GridSize:
		return math.MaxInt32, true
	case OnesCount, LeadingZeros:
		return 64, true
	case Convert:
		return upperBound(in.Args[0], depth)
	case And, Add, Mul, Shr:
	default:
		return 0, false
	}
	x, xOK := upperBound(in.Args[0], depth)
	y, yOK := upperBound(in.Args[1], depth)
	switch {
	case in.Op == Add:
		return x + y, xOK && yOK
	case in.Op == Mul:
		overflow, product := bits.Mul64(x, y)
		return product, xOK && yOK && overflow == 0
	case in.Op == Shr && in.Args[1].IsConst:
		return x >> y, xOK
	case in.Op == And && yOK && (!xOK || y < x):
		return y, true
	}
	return x, xOK
}
