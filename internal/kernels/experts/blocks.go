package experts

import (
	"math"

	"github.com/anywarp/anywarp/simt"
)

// A Format is a quant.Format, which device code cannot import.
type Format uint8

// The formats.
const (
	F32 Format = iota
	F16
	BF16
	Q80
	Q40
	Q4K
	Q5K
	Q6K
)

// RunLength is how many neighbouring weights share all their scales, in every format.
const RunLength = 16

// A Run is weights or activations.
type Run = [RunLength]float32

// A row is weights as 16-bit words, which is all the alignment that a block is sure to have.
type row []uint16

func (r row) half(word uint32) float32 { return simt.Float16FromBits(r[word]).Float32() }
func (r row) byte(at uint32) uint32    { return uint32(r[at/2]) >> (8 * (at % 2)) & 0xff }

// run returns the i-th run of a row. Weights past its end are 0.
func (r row) run(format Format, columns, i uint32) Run {
	if format <= BF16 {
		return r.floats(format, columns, i*RunLength)
	}
	if i*RunLength >= columns {
		return Run{}
	}
	return r.integers(r.locate(format, i))
}

func (r row) floats(format Format, columns, first uint32) (run Run) {
	for k := range uint32(RunLength) {
		switch at := first + k; {
		case at >= columns:
		case format == F32:
			run[k] = math.Float32frombits(uint32(r[2*at]) | uint32(r[2*at+1])<<16)
		case format == F16:
			run[k] = r.half(at)
		default:
			run[k] = simt.BFloat16FromBits(r[at]).Float32()
		}
	}
	return run
}

// A field is some bits of each of 16 bytes.
type field struct{ word, shift, mask uint32 }

// A packing says where a run's integers lie. A weight is scale * ((low | high<<4) ^ flip) - offset.
type packing struct {
	low, high     field
	flip          uint32
	scale, offset float32
}

func (r row) locate(format Format, i uint32) packing {
	second, within := i%2, i%16
	switch format {
	case Q80:
		block := i / 2 * 17
		d := r.half(block)
		return packing{low: field{block + 1 + 8*second, 0, 0xff}, flip: 0x80, scale: d, offset: 128 * d}
	case Q40:
		block := i / 2 * 9
		d := r.half(block)
		return packing{low: field{block + 1, 4 * second, 0xf}, scale: d, offset: 8 * d}
	case Q6K:
		block, half, quarter := i/16*105, within/8, within/2%4
		d := r.half(block+104) * float32(int8(r.byte(2*block+192+within)))
		return packing{
			low:   field{block + 32*half + 16*(quarter%2) + 8*second, 4 * (quarter / 2), 0xf},
			high:  field{block + 64 + 16*half + 8*second, 2 * quarter, 3},
			scale: d, offset: 32 * d,
		}
	}
	var p packing
	block, group := i/16*72, within/2
	nibbles := block + 8
	if format == Q5K {
		block = i / 16 * 88
		nibbles, p.high = block+24, field{block + 8 + 8*second, group, 1}
	}
	scale, least := r.sixBitPair(2*block+4, group)
	p.low = field{nibbles + 16*(group/2) + 8*second, 4 * (group % 2), 0xf}
	p.scale, p.offset = r.half(block)*float32(scale), r.half(block+1)*float32(least)
	return p
}

// sixBitPair unpacks one of the eight scales and minimums that Q4_K and Q5_K keep in twelve bytes.
func (r row) sixBitPair(at, group uint32) (scale, least uint32) {
	scale, least = r.byte(at+group%4), r.byte(at+4+group%4)
	if group < 4 {
		return scale & 63, least & 63
	}
	nibbles := r.byte(at + 4 + group)
	return nibbles&0xf | scale>>6<<4, nibbles>>4 | least>>6<<4
}

func (r row) integers(p packing) (run Run) {
	const bothBytes = 0x101
	pairs := func(f field, k uint32) uint32 { return uint32(r[f.word+k]) >> f.shift & (f.mask * bothBytes) }
	for k := range uint32(RunLength / 2) {
		two := pairs(p.low, k) ^ p.flip*bothBytes
		if p.high.mask != 0 {
			two |= pairs(p.high, k) << 4
		}
		run[2*k], run[2*k+1] = p.scale*float32(two&0xff)-p.offset, p.scale*float32(two>>8)-p.offset
	}
	return run
}
