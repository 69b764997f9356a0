package opt

import (
	"math/bits"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// lowZeros holds, for integers and pointers, how many low bits are surely zero.
type lowZeros map[*ir.Value]int

const allZero = 64

// findLowZeros starts by assuming the best of every value that a jump sets, and
// lowers the estimates until they hold. Only so can it see that a counter which
// starts at a multiple of four, and steps by one, stays one.
func findLowZeros(f *ir.Func) lowZeros {
	z := lowZeros{}
	for _, param := range f.Body.Params {
		z[param] = bits.TrailingZeros(uint(max(param.Multiple, 1)))
	}
	for receiver := range sources(f) {
		z[receiver] = allZero
	}
	for settled := false; !settled; {
		settled = true
		for in := range f.Body.All() {
			for i, receiver := range in.Receivers() {
				if n := z.of(in.Args[i]); n < z[receiver] {
					z[receiver], settled = n, false
				}
			}
			if in.Op.IsAllocation() || in.Op.IsPure() && !in.Results[0].Type.IsFloat() {
				z[in.Results[0]] = z.ofResult(in)
			}
		}
	}
	return z
}

func (z lowZeros) of(v *ir.Value) int {
	if v.IsConst {
		return bits.TrailingZeros64(v.Bits)
	}
	return z[v]
}

func (z lowZeros) ofResult(in *ir.Instr) int {
	switch args := in.Args; in.Op {
	case ir.Local, ir.Shared, ir.Table:
		return bits.TrailingZeros(ir.AllocationAlign)
	case ir.Add, ir.Sub, ir.PtrAdd, ir.Or, ir.Xor, ir.Min, ir.Max:
		return min(z.of(args[0]), z.of(args[1]))
	case ir.Select:
		return min(z.of(args[1]), z.of(args[2]))
	case ir.Mul:
		return min(z.of(args[0])+z.of(args[1]), allZero)
	case ir.And:
		return max(z.of(args[0]), z.of(args[1]))
	case ir.Shl, ir.Neg, ir.Convert:
		if args[0].Type.IsInteger() {
			return z.of(args[0])
		}
	}
	return 0
}

// aligns reports whether base+offset is surely a multiple of size.
func (z lowZeros) aligns(base *ir.Value, offset, size int) bool {
	return z.of(base) >= bits.TrailingZeros(uint(size)) && offset%size == 0
}
