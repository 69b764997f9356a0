package quant

import (
	"encoding/binary"
	"math"

	"github.com/anywarp/anywarp/simt"
)

// Dequantise fills dst, which is whole blocks, with the first weights of src.
//
// Every product here is exact in float32, so the result does not depend on
// whether the compiler fuses one with a subtraction.
func (f Format) Dequantise(dst []float32, src []byte) {
	switch f {
	case F32:
		for i := range dst {
			dst[i] = math.Float32frombits(binary.LittleEndian.Uint32(src[4*i:]))
		}
	case F16:
		for i := range dst {
			dst[i] = half(src[2*i:])
		}
	case BF16:
		for i := range dst {
			dst[i] = simt.BFloat16FromBits(binary.LittleEndian.Uint16(src[2*i:])).Float32()
		}
	default:
		for b := blocks[f]; len(dst) > 0; dst, src = dst[b.values:], src[b.bytes:] {
			f.dequantiseBlock(dst[:b.values], src[:b.bytes])
		}
	}
}

func (f Format) dequantiseBlock(dst []float32, block []byte) {
	switch f {
	case Q80:
		d := half(block)
		for i, q := range block[2:] {
			dst[i] = d * float32(int8(q))
		}
	case Q40:
		d := half(block)
		for i, q := range block[2:] {
			dst[i], dst[i+16] = d*float32(int(q&15)-8), d*float32(int(q>>4)-8)
		}
	case Q4K:
		dequantiseWithMinima(dst, block, new([32]byte), block[16:])
	case Q5K:
		dequantiseWithMinima(dst, block, (*[32]byte)(block[16:]), block[48:])
	case Q6K:
		dequantiseQ6K(dst, block)
	}
}

// dequantiseWithMinima serves Q5_K, and Q4_K, which is Q5_K without fifth bits.
func dequantiseWithMinima(dst []float32, block []byte, fifthBits *[32]byte, nibbles []byte) {
	d, dmin := half(block), half(block[2:])
	for group := range uint(8) {
		scale, minimum := scaleAndMinimum(block[4:16], group)
		step, offset := d*float32(scale), dmin*float32(minimum)
		out, low := (*[32]float32)(dst[32*group:]), (*[32]byte)(nibbles[group/2*32:])
		for i := range out {
			q := low[i]>>(group%2*4)&15 | fifthBits[i]>>group&1<<4
			out[i] = step*float32(q) - offset
		}
	}
}

// scaleAndMinimum unpacks two of the sixteen six-bit numbers in s. The last four
// groups keep their top bits in those that the first four leave spare.
func scaleAndMinimum(s []byte, group uint) (scale, minimum byte) {
	if group < 4 {
		return s[group] & 63, s[group+4] & 63
	}
	return s[group+4]&15 | s[group-4]>>6<<4, s[group+4]>>4 | s[group]>>6<<4
}

func dequantiseQ6K(dst []float32, block []byte) {
	nibbles, topBits, scales, d := block[:128], block[128:192], block[192:208], half(block[208:])
	for group := range uint(16) {
		side, quarter, lane := group/8, group/2%4, group%2*16
		low := (*[16]byte)(nibbles[64*side+32*(quarter%2)+lane:])
		top := (*[16]byte)(topBits[32*side+lane:])
		out, step := (*[16]float32)(dst[16*group:]), d*float32(int8(scales[group]))
		for i := range out {
			q := low[i]>>(quarter/2*4)&15 | top[i]>>(2*quarter)&3<<4
			out[i] = step * float32(int(q)-32)
		}
	}
}

func half(b []byte) float32 { return simt.Float16FromBits(binary.LittleEndian.Uint16(b)).Float32() }
