package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// An unpacker writes a function that turns a block of some rows into a strip. It transposes the
// bytes while they are still packed, so each lane does for its row what scalar code would do.
type unpacker struct {
	*assembler
	strip           reg.Register
	fours           []reg.Register // every fourth row
	stride, stride3 reg.Register
	masks           map[uint32]reg.Register
}

func (a *assembler) unpacker() *unpacker {
	u := &unpacker{a, a.param("strip"), []reg.Register{a.param("block")}, a.param("stride"), a.GP64(), map[uint32]reg.Register{}}
	a.LEAQ(operand.Mem{Base: u.stride, Index: u.stride, Scale: 2}, u.stride3)
	for i := 1; i < a.lanes()/4; i++ {
		u.fours = append(u.fours, a.GP64())
		a.LEAQ(operand.Mem{Base: u.fours[i-1], Index: u.stride, Scale: 4}, u.fours[i])
	}
	return u
}

func (u *unpacker) row(i, offset int) operand.Mem {
	m := [4]operand.Mem{1: {Index: u.stride, Scale: 1}, 2: {Index: u.stride, Scale: 2}, 3: {Index: u.stride3, Scale: 1}}[i%4]
	m.Base, m.Disp = u.fours[i/4], offset
	return m
}

// words returns the 32-bit words in some bytes, a multiple of 16, of every row. It reads a row's
// bytes together, because rows that are a power of two apart evict each other from the cache.
func (u *unpacker) words(offset, bytes int) (words []reg.Register) {
	insert := map[isa]string{avx2: "VINSERTF128", avx512: "VINSERTF32X4"}[u.isa]
	squares := make([][4]reg.Register, bytes/16)
	for i := range u.lanes() {
		for s := range squares {
			if v, from := &squares[s][i%4], u.row(i, offset+16*s); i < 4 {
				*v = u.load(u.vector(), from, 16)
			} else {
				*v = u.compute(insert, operand.U8(i/4), from, *v)
			}
		}
	}
	for _, square := range squares {
		words = append(words, u.transposeSquare(square[:])...)
	}
	return words
}

// eachWord visits the first words of every row, fetching as many at a time as half the registers hold.
func (u *unpacker) eachWord(words int, visit func(i int, word reg.Register)) {
	for first := 0; first < words; first += u.registers / 2 {
		for i, word := range u.words(4*first, 4*u.registers/2) {
			visit(first+i, word)
		}
	}
}

// put stores one of the strip's vectors.
func (u *unpacker) put(i int, v reg.Register) { u.store(at(u.strip, i*u.bytes), v, u.bytes) }

func (u *unpacker) transposeWords() { u.eachWord(stripVectors, u.put) }

// mask returns a constant that stays in a register.
func (u *unpacker) mask(bits uint32) reg.Register {
	if u.masks[bits] == nil {
		u.masks[bits] = u.constant(ir.I32, uint64(bits))
	}
	return u.masks[bits]
}

func (u *unpacker) shift(word reg.Register, left int) reg.Register {
	switch {
	case left > 0:
		return u.compute("VPSLLD", operand.U8(left), word)
	case left < 0:
		return u.compute("VPSRLD", operand.U8(-left), word)
	}
	return word
}

// bits moves n bits of each byte from one place to another, and clears the rest.
func (u *unpacker) bits(word reg.Register, n, from, to int) reg.Register {
	return u.compute("VANDPS", u.mask((1<<n-1)<<to*0x01010101), u.shift(word, to-from))
}

func (u *unpacker) or(x, y reg.Register) reg.Register { return u.compute("VORPS", x, y) }

// centre subtracts 128 from each byte.
func (u *unpacker) centre(word reg.Register) reg.Register {
	return u.compute("VXORPS", u.mask(0x80808080), word)
}

// shuffle rearranges the bytes of each word. A negative source gives zero.
func (u *unpacker) shuffle(word reg.Register, sources ...int) reg.Register {
	pattern := make([]uint64, u.bytes/8)
	for i := range u.bytes {
		source := 0x80
		if sources[i%4] >= 0 {
			source = i%16&^3 + sources[i%4]
		}
		pattern[i/8] |= uint64(source) << (i % 8 * 8)
	}
	return u.compute("VPSHUFB", u.constants.find(pattern...), word)
}

// byteUnit is what a 1 comes to in the result of signedByte.
const byteUnit = 1 << 24

// signedByte converts one of a word's int8s, which is cheapest from the top of the word.
func (u *unpacker) signedByte(word reg.Register, i int) reg.Register {
	return u.compute("VCVTDQ2PS", u.shuffle(word, -1, -1, -1, i))
}

// half converts one of a word's two float16s.
func (u *unpacker) half(word reg.Register, i int) reg.Register {
	if u.isa == avx512 {
		return u.compute("VCVTPH2PS", low(u.computeLow(32, "VPMOVDW", u.shift(word, -16*i)), 32))
	}
	word = u.shuffle(word, 2*i, 2*i+1, -1, -1)
	return u.compute("VCVTPH2PS", low(u.compute("VPERMQ", swapMiddle, u.compute("VPACKUSDW", word, word)), 16))
}

// scale is half times a factor. It turns a NaN, whose payload rounding could carry away, into an infinity.
func (u *unpacker) scale(word reg.Register, i int, factor float32) reg.Register {
	return u.compute("VMULPS", u.float(factor), u.compute("VMINPS", u.float(float32(math.Inf(1))), u.half(word, i)))
}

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
