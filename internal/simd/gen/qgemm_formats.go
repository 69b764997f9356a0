package main

import (
	"github.com/mmcloughlin/avo/reg"

	"github.com/anywarp/anywarp/internal/quant"
)

var floatFormats = []struct {
	quant.Format
	unpack func(*unpacker)
}{
	{quant.F32, (*unpacker).transposeWords},
	{quant.F16, func(u *unpacker) {
		u.eachWord(stripVectors/2, func(i int, word reg.Register) {
			u.put(2*i, u.half(word, 0))
			u.put(2*i+1, u.half(word, 1))
		})
	}},
	{quant.BF16, func(u *unpacker) {
		u.eachWord(stripVectors/2, func(i int, word reg.Register) {
			u.put(2*i, u.shift(word, 16))
			u.put(2*i+1, u.compute("VANDPS", u.mask(0xffff0000), word))
		})
	}},
}

// A blockFormat reads blockValues weights, each as step*quant - minimum. A quant is an int8 with the
// format's bits at its top; it is not negative if there are minima. A group shares the other two.
type blockFormat struct {
	quant.Format
	group  int
	minima bool
	scales func(*unpacker, yieldScales)
	quants func(*unpacker, yieldQuants)
}

type (
	yieldScales func(group int, step, minimum reg.Register)
	yieldQuants func(column int, four reg.Register)
)

var blockFormats = []blockFormat{
	{quant.Q80, 32, false, leadingScales(34, 1), quantsQ80},
	{quant.Q40, 32, false, leadingScales(18, 1./16), quantsQ40},
	{quant.Q4K, 32, true, sixBitScales(1. / 8), quantsQ4K},
	{quant.Q5K, 32, true, sixBitScales(1. / 4), quantsQ5K},
	{quant.Q6K, 16, false, scalesQ6K, quantsQ6K},
}

// leadingScales reads the float16 that starts each of eight small blocks. The factor undoes the shift of the quants.
func leadingScales(blockBytes int, factor float32) func(*unpacker, yieldScales) {
	return func(u *unpacker, yield yieldScales) {
		for group := range 8 {
			yield(group, u.scale(u.words(group*blockBytes, 16)[0], 0, factor), nil)
		}
	}
}

func quantsQ80(u *unpacker, yield yieldQuants) {
	for group := range 8 {
		for i, word := range u.words(34*group+2, 32) {
			yield(32*group+4*i, word)
		}
	}
}

func quantsQ40(u *unpacker, yield yieldQuants) {
	for group := range 8 {
		for i, word := range u.words(18*group+2, 16) {
			for nibble := range 2 {
				yield(32*group+16*nibble+4*i, u.centre(u.bits(word, 4, 4*nibble, 4)))
			}
		}
	}
}

// sixBitScales reads the header of Q4_K and Q5_K, where the last four groups keep
// their top bits in those that the first four leave spare.
func sixBitScales(factor float32) func(*unpacker, yieldScales) {
	return func(u *unpacker, yield yieldScales) {
		header := u.words(0, 16)
		d, dmin := u.scale(header[0], 0, factor/byteUnit), u.scale(header[0], 1, 1./byteUnit)
		scales, minima := u.bits(header[1], 6, 0, 0), u.bits(header[2], 6, 0, 0)
		for group := range 8 {
			if group == 4 {
				scales = u.or(u.bits(header[3], 4, 0, 0), u.bits(header[1], 2, 6, 4))
				minima = u.or(u.bits(header[3], 4, 4, 0), u.bits(header[2], 2, 6, 4))
			}
			yield(group, u.compute("VMULPS", d, u.signedByte(scales, group%4)), u.compute("VMULPS", dmin, u.signedByte(minima, group%4)))
		}
	}
}

func quantsQ4K(u *unpacker, yield yieldQuants) {
	for group := 0; group < 8; group += 2 {
		for i, word := range u.words(16+16*group, 32) {
			for nibble := range 2 {
				yield(32*(group+nibble)+4*i, u.bits(word, 4, 4*nibble, 3))
			}
		}
	}
}

func quantsQ5K(u *unpacker, yield yieldQuants) {
	for l := 0; l < 32; l += 16 {
		fifths := u.words(16+l, 16)
		for group := 0; group < 8; group += 2 {
			for i, word := range u.words(48+16*group+l, 16) {
				for nibble := range 2 {
					yield(32*(group+nibble)+l+4*i, u.or(u.bits(word, 4, 4*nibble, 2), u.bits(fifths[i], 1, group+nibble, 6)))
				}
			}
		}
	}
}

func scalesQ6K(u *unpacker, yield yieldScales) {
	d := u.scale(u.words(210-16, 16)[3], 1, 1./4/byteUnit) // ends with the block, so as not to read past it
	for i, scales := range u.words(192, 16) {
		for j := range 4 {
			yield(4*i+j, u.compute("VMULPS", d, u.signedByte(scales, j)), nil)
		}
	}
}

func quantsQ6K(u *unpacker, yield yieldQuants) {
	for part := range 4 {
		side, l := part/2, part%2*16
		tops := u.words(128+32*side+l, 16)
		for first := range 2 {
			for i, word := range u.words(64*side+32*first+l, 16) {
				for nibble := range 2 {
					quarter := first + 2*nibble
					six := u.or(u.bits(word, 4, 4*nibble, 2), u.bits(tops[i], 2, 2*quarter, 6))
					yield(128*side+32*quarter+l+4*i, u.centre(six))
				}
			}
		}
	}
}
