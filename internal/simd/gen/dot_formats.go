package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/anywarp/anywarp/internal/quant"
)

const everyByte = 0x01010101

// A packing describes a span of a quantised format. A weight is its quant, less
// the bias, times its group's scale, less its group's minimum.
type packing struct {
	low, high bitField // of the quants
	bias      float32
	factors   func(*dotter) groupFactors // emits what a span's groups have in common
}

// groupFactors emits the scales of a vector of groups, and their minima if they have any.
type groupFactors func(group func(dword int) int) (scales, minima reg.Register)

// A bitField is some bits of each of 16 bytes for a group.
type bitField struct {
	bits int
	at   func(group int) (offset, bit int)
}

func (f bitField) mask() uint32 { return (1<<f.bits - 1) * everyByte }

var packings = map[quant.Format]packing{
	quant.Q80: {
		low:  bitField{8, func(g int) (int, int) { return g/2*34 + 2 + g%2*16, 0 }},
		bias: 128, factors: (*dotter).blockScales,
	},
	quant.Q40: {
		low:  bitField{4, func(g int) (int, int) { return g/2*18 + 2, g % 2 * 4 }},
		bias: 8, factors: (*dotter).blockScales,
	},
	quant.Q4K: {
		low:     bitField{4, func(g int) (int, int) { return 16 + g/4*32 + g%2*16, g / 2 % 2 * 4 }},
		factors: (*dotter).sixBitFactors,
	},
	quant.Q5K: {
		low:     bitField{4, func(g int) (int, int) { return 48 + g/4*32 + g%2*16, g / 2 % 2 * 4 }},
		high:    bitField{1, func(g int) (int, int) { return 16 + g%2*16, g / 2 }},
		factors: (*dotter).sixBitFactors,
	},
	quant.Q6K: {
		low:  bitField{4, func(g int) (int, int) { return g/8*64 + g%4*16, g / 4 % 2 * 4 }},
		high: bitField{2, func(g int) (int, int) { return 128 + g/8*32 + g%2*16, g / 2 % 4 * 2 }},
		bias: 32, factors: (*dotter).byteScales,
	},
}

// blockScales reads the float16 that starts each of eight blocks.
func (d *dotter) blockScales() groupFactors {
	halves := d.computeLow(16, "VMOVSS", d.weights)
	for block := 1; block < 8; block++ {
		halves = d.computeLow(16, "VPINSRW", operand.U8(block), d.weights.Offset(d.format.Bytes(32*block)), low(halves, 16))
	}
	scales := d.computeLow(32, "VCVTPH2PS", low(halves, 16))
	return func(group func(int) int) (_, _ reg.Register) {
		blocks := d.compute("VMOVUPS", d.dwords(func(i int) uint32 { return uint32(group(i) / 2) }))
		return d.compute("VPERMPS", scales, blocks), nil
	}
}

// sixBitFactors reads two float16s, which multiply eight scales and eight
// minima of six bits. Dword 1 has the first four scales and dword 2 the first
// four minima. The others have their top two bits above those, and the rest in dword 3.
func (d *dotter) sixBitFactors() groupFactors {
	header := d.everyLane(0)
	bottoms := d.compute("VPSRLVD", d.cycle(0, 0, 4, 0), d.compute("VPSHUFD", operand.U8(0b10_11_11_01), header))
	bottoms = d.and(d.cycle(0x3f*everyByte, 0x0f*everyByte, 0x0f*everyByte, 0x3f*everyByte), bottoms)
	unpacked := d.orMasked(bottoms, d.compute("VPSRLD", operand.U8(2), header), d.cycle(0, 0x30*everyByte, 0x30*everyByte, 0))
	pairs := d.widenHalves("VPBROADCASTD", 0)
	scaleUnit, minimumUnit := d.compute("VMOVSLDUP", pairs), d.compute("VMOVSHDUP", pairs)
	return func(group func(int) int) (scales, minima reg.Register) {
		pick := func(unit reg.Register, bytes ...uint32) reg.Register {
			from := d.dwords(func(i int) uint32 { return 0x808080_00 | bytes[group(i)/2] })
			return d.compute("VMULPS", unit, d.compute("VCVTDQ2PS", d.compute("VPSHUFB", from, unpacked)))
		}
		return pick(scaleUnit, 0, 1, 2, 3, 4, 5, 6, 7), pick(minimumUnit, 12, 13, 14, 15, 8, 9, 10, 11)
	}
}

// byteScales reads Q6_K's sixteen signed bytes, and the float16 that multiplies them.
func (d *dotter) byteScales() groupFactors {
	bytes, unit := d.everyLane(192), d.widenHalves("VPBROADCASTW", 208)
	return func(group func(int) int) (_, _ reg.Register) {
		tops := d.compute("VPSHUFB", d.dwords(func(i int) uint32 { return uint32(group(i)) << 24 }), bytes)
		return d.compute("VMULPS", unit, d.compute("VCVTDQ2PS", d.compute("VPSRAD", operand.U8(24), tops))), nil
	}
}

func (d *dotter) everyLane(offset int) reg.Register {
	return d.gatherLanes(slices.Repeat([]int{offset}, d.bytes/16))
}

// widenHalves fills a vector with the float32s of the float16s that broadcast reads.
func (d *dotter) widenHalves(broadcast string, offset int) reg.Register {
	return d.compute("VCVTPH2PS", low(d.computeLow(d.bytes/2, broadcast, d.weights.Offset(offset)), d.bytes/2))
}
