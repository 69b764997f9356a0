package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// step and minimum are where a group's two numbers wait for its weights.
func (u *unpacker) step(group int) operand.Mem    { return at(u.strip, stripSteps+group*u.bytes) }
func (u *unpacker) minimum(group int) operand.Mem { return at(u.strip, stripMinima+group*u.bytes) }

// toIntegers gives each row one scale for the whole block, under which its weights are int16s of
// 13 bits. A lane holds columns 0 and 2 of four, and the next vector's 1 and 3.
func (f blockFormat) toIntegers(u *unpacker) {
	largest := u.float(leastNormal * largestWeight)
	f.scales(u, func(group int, step, minimum reg.Register) {
		reach := u.compute("VMULPS", u.float(128), step)
		u.store(u.step(group), reach, u.bytes)
		if f.minima {
			u.store(u.minimum(group), minimum, u.bytes)
			largest, reach = u.larger(largest, u.magnitude(minimum)), u.compute("VSUBPS", minimum, reach)
		}
		largest = u.larger(largest, u.magnitude(reach))
	})
	scale := u.compute("VMULPS", u.float(1./largestWeight), largest)
	u.store(at(u.strip, stripScale), scale, u.bytes)
	inverse := u.compute("VDIVPS", scale, u.float(1))
	f.eachScale(u, func(m operand.Mem) {
		u.store(m, u.shuffle(u.compute("VCVTPS2DQ", u.compute("VMULPS", m, inverse)), 0, 1, 0, 1), u.bytes)
	})
	f.quants(u, func(column int, quants reg.Register) {
		even, odd := u.compute("VPSLLW", operand.U8(8), quants), u.compute("VANDPS", u.mask(0xff00ff00), quants)
		for i, pair := range []reg.Register{even, odd} {
			pair = u.compute("VPMULHRSW", u.step(column/f.group), pair)
			if f.minima {
				pair = u.compute("VPSUBW", u.minimum(column/f.group), pair)
			}
			u.put(column/2+i, pair)
		}
	})
}

// toBFloat16s rounds the weights to the nearest bfloat16s, with two adjacent columns in a lane.
func (f blockFormat) toBFloat16s(u *unpacker) {
	f.scales(u, func(group int, step, minimum reg.Register) {
		u.store(u.step(group), u.compute("VMULPS", u.float(1./byteUnit), step), u.bytes)
		if f.minima {
			u.store(u.minimum(group), minimum, u.bytes)
		}
	})
	f.quants(u, func(column int, quants reg.Register) {
		step := u.load(u.vector(), u.step(column/f.group), u.bytes)
		rounded := func(i int) reg.Register {
			weight := u.signedByte(quants, i)
			if f.minima {
				u.VFMSUB213PS(u.minimum(column/f.group), step, weight)
			} else {
				u.VMULPS(step, weight, weight)
			}
			return u.compute("VPADDD", u.mask(0x8000), weight)
		}
		for i := range 2 {
			const lowFromFirst = operand.U8(0xe4) // mask ? first : second
			pair := u.shift(rounded(2*i), -16)
			u.VPTERNLOGD(lowFromFirst, u.mask(0xffff), rounded(2*i+1), pair)
			u.put(column/2+i, pair)
		}
	})
}

func (f blockFormat) eachScale(u *unpacker, visit func(operand.Mem)) {
	for group := range blockValues / f.group {
		visit(u.step(group))
		if f.minima {
			visit(u.minimum(group))
		}
	}
}
