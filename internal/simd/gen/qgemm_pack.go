package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// A block's products add up in an int32, so its weights and its tokens share 31 bits.
// Each limit leaves room for rounding.
const (
	largestWeight = 1<<12 - 4
	tokenSum      = 1<<19 - blockValues // of magnitudes

	leastNormal = 0x1p-126
)

// swapMiddle orders four things as 0, 2, 1, 3.
const swapMiddle = operand.U8(0b11_01_10_00)

func (a *assembler) float(f float32) reg.Register {
	return a.constant(ir.F32, uint64(math.Float32bits(f)))
}

func (a *assembler) magnitude(v operand.Op) reg.Register {
	return a.compute("VANDPS", v, a.constant(ir.I32, math.MaxInt32))
}

// larger compares magnitudes as integers, so that a NaN wins.
func (a *assembler) larger(x, y reg.Register) reg.Register { return a.compute("VPMAXUD", x, y) }

// packIntegers rounds a block of a token to int16s, as finely as tokenSum allows: to 12 bits
// at worst, and to all 16 beside an outlier. They are in the order of toIntegers's pairs.
func (a *assembler) packIntegers() {
	record, x := a.param("record"), a.param("x")
	largest, sum := a.float(leastNormal*math.MaxInt16), a.float(0)
	for i := 0; i < 4*blockValues; i += 2 * a.bytes {
		first, second := a.magnitude(at(x, i)), a.magnitude(at(x, i+a.bytes))
		largest, sum = a.larger(largest, a.larger(first, second)), a.compute("VADDPS", sum, a.compute("VADDPS", first, second))
	}
	for bytes := a.bytes; bytes > 4; bytes /= 2 {
		largest, sum = a.larger(largest, a.upperHalf(largest, bytes)), a.compute("VADDPS", sum, a.upperHalf(sum, bytes))
	}
	scale := a.larger(a.compute("VMULPS", a.float(1./math.MaxInt16), largest), a.compute("VMULPS", a.float(1./tokenSum), sum))
	a.store(at(record, 2*blockValues), scale, 4)
	inverse := a.compute("VDIVPS", a.compute("VBROADCASTSS", low(scale, 4)), a.float(1))
	a.narrow(at(record, 0), func(i int) reg.Register {
		return a.compute("VCVTPS2DQ", a.compute("VMULPS", inverse, a.compute("VPERMILPS", swapMiddle, at(x, 4*i))))
	})
	a.leave()
}

// packHalves splits each value of a block into two bfloat16s whose sum has 16 of its bits.
func (a *assembler) packHalves() {
	record, x, topHalf := a.param("record"), a.param("x"), a.constant(ir.I32, 0xffff0000)
	a.narrow(at(record, 0), func(i int) reg.Register {
		return a.compute("VPSRAD", operand.U8(16), a.load(a.vector(), at(x, 4*i), a.bytes))
	})
	a.narrow(at(record, 2*blockValues), func(i int) reg.Register {
		v := a.load(a.vector(), at(x, 4*i), a.bytes)
		return a.compute("VPSRAD", operand.U8(16), a.compute("VSUBPS", a.compute("VANDPS", topHalf, v), v))
	})
	a.leave()
}

// narrow stores a block of int16s, given the vector of int32s that starts at each index.
func (a *assembler) narrow(to operand.Mem, vector func(i int) reg.Register) {
	for i := 0; i < blockValues; i += 2 * a.lanes() {
		first, second := vector(i), vector(i+a.lanes())
		a.store(to.Offset(2*i), a.compute("VPERMQ", swapMiddle, a.compute("VPACKSSDW", second, first)), a.bytes)
	}
}
