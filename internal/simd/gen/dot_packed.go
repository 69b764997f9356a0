package main

import (
	"math"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A span of 256 weights is 16 groups of 16, and a group's quants fill one
// 128-bit lane. Four vectors of products fold into one of sums, a group to a
// dword: lane l of vector i, which is group 4i+l, becomes dword i of lane l.
// AVX2 takes the first two lanes of each, and then the other two.

// packedSpan adds a span's dot product to the sum of products and offsets.
func (d *dotter) packedSpan(p packing, products, offsets reg.Register) {
	factors := p.factors(d)
	for lane := 0; lane < 4; lane += d.bytes / 16 {
		dot := func(i int) partial { return d.multiplyGroups(p, 4*i+lane) }
		sums := d.widen(d.fold(d.fold(dot(0), dot(1)), d.fold(dot(2), dot(3))))
		dots := d.compute("VMULPS", d.x.Offset(spanSteps+16*lane), d.compute("VCVTDQ2PS", sums.Register))
		scales, minima := factors(func(dword int) int { return dword%4*4 + lane + dword/4 })
		xSums := d.x.Offset(spanSums + 16*lane)
		if minima != nil {
			d.VFNMADD231PS(xSums, minima, offsets)
		} else if !d.multipliesSigned(p) {
			d.VFNMADD231PS(d.cycle(math.Float32bits(p.bias)), d.compute("VMOVUPS", xSums), dots)
		}
		d.VFMADD231PS(dots, scales, products)
	}
}

// A partial is a vector of sums of integer products.
type partial struct {
	reg.Register
	words bool // and not dwords
	peak  int  // no sum is larger
}

// multipliesSigned reports whether quants are whole bytes that must keep their
// signs, because without VNNI two products of unsigned ones overflow a word.
func (d *dotter) multipliesSigned(p packing) bool { return p.low.bits == 8 && d.isa == avx2 }

// multiplyGroups multiplies a vector of quants, from the given group on, by x's.
func (d *dotter) multiplyGroups(p packing, group int) partial {
	x := d.x.Offset(spanQuants + 16*group)
	quants := d.field(p.low, group, 0)
	peak := (1<<(p.low.bits+p.high.bits) - 1) * math.MaxInt8
	switch {
	case d.multipliesSigned(p):
		signed := d.compute("VPSIGNB", quants, d.compute("VMOVUPS", x))
		return partial{d.compute("VPMADDUBSW", signed, d.compute("VPABSB", quants)), true, 2 * 128 * math.MaxInt8}
	case p.low.bits == 8:
		quants = d.compute("VXORPS", d.cycle(0x80*everyByte), quants)
	default:
		quants = d.and(d.cycle(p.low.mask()), quants)
	}
	if p.high.bits > 0 {
		quants = d.orMasked(quants, d.field(p.high, group, p.low.bits), d.cycle(p.high.mask()<<p.low.bits))
	}
	if d.isa == avx2 {
		return partial{d.compute("VPMADDUBSW", x, quants), true, 2 * peak}
	}
	sums := d.cleared()
	d.VPDPBUSD(x, quants, sums)
	return partial{sums, false, 4 * peak}
}

// fold adds neighbouring dwords. Each lane gets a's two sums, and then b's.
func (d *dotter) fold(a, b partial) partial {
	if 2*a.peak > math.MaxInt16 {
		a, b = d.widen(a), d.widen(b)
	}
	if !a.words && a.peak <= math.MaxInt16 {
		return d.widen(partial{d.compute("VPACKSSDW", b.Register, a.Register), true, a.peak})
	}
	even := d.compute("VSHUFPS", operand.U8(0b10_00_10_00), b.Register, a.Register)
	odd := d.compute("VSHUFPS", operand.U8(0b11_01_11_01), b.Register, a.Register)
	add := map[bool]string{true: "VPADDW", false: "VPADDD"}[a.words]
	return partial{d.compute(add, odd, even), a.words, 2 * a.peak}
}

// widen adds the two words of each dword, if it is made of them.
func (d *dotter) widen(p partial) partial {
	if !p.words {
		return p
	}
	return partial{d.compute("VPMADDWD", d.cycle(0x0001_0001), p.Register), false, 2 * p.peak}
}

// field loads f for a vector of groups, moved to a given bit of each byte and
// with anything around it.
func (d *dotter) field(f bitField, group, to int) reg.Register {
	var offsets, shifts []int
	for lane := range d.bytes / 16 {
		offset, bit := f.at(group + lane)
		offsets, shifts = append(offsets, offset), append(shifts, bit-to)
	}
	v, direction := d.gatherLanes(offsets), "VPSRL"
	if shifts[0] < 0 {
		direction = "VPSLL"
	}
	distance := func(dword int) uint32 { return uint32(max(shifts[dword/4], -shifts[dword/4])) }
	switch {
	case slices.Min(shifts) != slices.Max(shifts):
		return d.compute(direction+"VD", d.dwords(distance), v)
	case shifts[0] != 0:
		return d.compute(direction+"D", operand.U8(distance(0)), v)
	}
	return v
}

// gatherLanes loads 16 bytes of weights from each offset.
func (d *dotter) gatherLanes(offsets []int) reg.Register {
	n, from := len(offsets), d.weights.Offset(offsets[0])
	switch {
	case offsets[n-1] == offsets[0]+16*(n-1):
		return d.computeLow(16*n, "VMOVUPS", from)
	case offsets[n-1] == offsets[0]:
		return d.computeLow(16*n, map[isa]string{avx2: "VBROADCASTI128", avx512: "VBROADCASTI32X4"}[d.isa], from)
	case offsets[n/2] == offsets[0]:
		return d.compute("VBROADCASTI64X4", from)
	}
	return d.compute("VINSERTI64X4", operand.U8(1), low(d.gatherLanes(offsets[n/2:]), 32), d.gatherLanes(offsets[:n/2]))
}

func (d *dotter) and(mask operand.Op, v reg.Register) reg.Register {
	return d.compute(map[isa]string{avx2: "VPAND", avx512: "VPANDD"}[d.isa], mask, v)
}

// orMasked returns a | b&mask, and may overwrite a.
func (d *dotter) orMasked(a, b reg.Register, mask operand.Op) reg.Register {
	if d.isa == avx2 {
		return d.compute("VPOR", d.and(mask, b), a)
	}
	d.VPTERNLOGD(operand.U8(0xf0|0xcc&0xaa), mask, b, a)
	return a
}
