package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An unpacker writes a function that turns a block of some rows into a strip. It transposes the
// bytes while they are still packed, so each lane does for its row what scalar code would do.
type unpacker struct {
	*assembler
	strip           reg.Register
	fours           []reg.Register // every fourth row
	stride, stride3 reg.Register
	ahead           lookahead
	puts            int // so far
	held            map[operand.Mem]reg.Register
}

func (a *assembler) unpacker() *unpacker {
	u := &unpacker{
		assembler: a, strip: a.param("strip"), fours: []reg.Register{a.param("block")}, stride: a.param("stride"), stride3: a.GP64(),
		ahead: a.lookahead(a.GP64(), a.GP64(), a.GP64(), a.GP64()), held: map[operand.Mem]reg.Register{},
	}
	a.LEAQ(operand.Mem{Base: u.stride, Index: u.stride, Scale: 2}, u.stride3)
	for i := 1; i < a.lanes()/4; i++ {
		u.fours = append(u.fours, a.GP64())
		a.LEAQ(operand.Mem{Base: u.fours[i-1], Index: u.stride, Scale: 4}, u.fours[i])
	}
	return u
}

// words returns the 32-bit words in some bytes, a multiple of 16, of every row. It reads a row's
// bytes together, because rows that are a power of two apart evict each other from the cache.
func (u *unpacker) words(offset, bytes int) (words []reg.Register) {
	insert := map[isa]string{avx2: "VINSERTF128", avx512: "VINSERTF32X4"}[u.isa]
	squares := make([][4]reg.Register, bytes/16)
	for i := range u.lanes() {
		for s := range squares {
			if v, from := &squares[s][i%4], strided(u.fours[i/4], u.stride, u.stride3, i%4).Offset(offset+16*s); i < 4 {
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
func (u *unpacker) put(i int, v reg.Register) {
	u.store(at(u.strip, i*u.bytes), v, u.bytes)
	if u.puts++; u.puts%(stripVectors/stepsPerStrip) == 0 {
		u.ahead.advance()
	}
}

func (u *unpacker) transposeWords() { u.eachWord(stripVectors, u.put) }

// hold returns a repeating constant, which stays in a register until its last use.
func (u *unpacker) hold(low, high uint64) reg.Register {
	from := u.constants.find(low, high)
	if u.held[from] == nil {
		u.held[from] = u.compute(map[isa]string{avx2: "VBROADCASTF128", avx512: "VBROADCASTF32X4"}[u.isa], from)
	}
	return u.held[from]
}

func (u *unpacker) mask(bits uint32) reg.Register {
	twice := uint64(bits)<<32 | uint64(bits)
	return u.hold(twice, twice)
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
	var pattern [2]uint64
	for i := range 16 {
		source := 0x80
		if sources[i%4] >= 0 {
			source = i&^3 + sources[i%4]
		}
		pattern[i/8] |= uint64(source) << (i % 8 * 8)
	}
	return u.compute("VPSHUFB", u.hold(pattern[0], pattern[1]), word)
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
