package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Two strips fit the first cache together with the records that they meet.
const panelStrips = 2

// panelTiles multiplies a panel by count tiles of tokens. A lane holds a row's sum for
// one token, and a step adds one float's product to it, or those of two int16s.
func (a *assembler) panelTiles(height int, integers bool) {
	const unroll = stripVectors / (panelStrips * stepsPerStrip)
	sums, panel, records := a.param("sums"), a.param("panel"), a.param("records")
	ahead := a.lookahead(a.GP64(), a.GP64(), a.GP64(), a.GP64())
	a.repeat("tiles", a.param("count"), func() {
		tile := a.zeros(height, panelStrips)
		weights, x, steps := a.plus(panel, 0), a.plus(records, 0), a.GP64()
		a.MOVQ(operand.U32(stripVectors/unroll), steps)
		a.repeat("depth", steps, func() {
			ahead.advance()
			for k := range unroll {
				a.outerStep(tile, at(weights, k*a.bytes), at(x, 4*k), integers)
			}
			a.ADDQ(operand.U32(unroll*a.bytes), weights)
			a.ADDQ(operand.U8(unroll*4), x)
		})
		for t := range tile {
			for s, sum := range tile[t] {
				to := at(sums, t*sumsStride+s*a.bytes)
				if integers {
					sum = a.compute("VMULPS", at(panel, s*stripBytes+stripScale), a.compute("VCVTDQ2PS", sum))
					a.VFMADD213PS(to, a.compute("VBROADCASTSS", at(records, t*plainRecord+2*blockValues)), sum)
				} else {
					a.VADDPS(to, sum, sum)
				}
				a.store(to, sum, a.bytes)
			}
		}
		a.ADDQ(operand.U32(height*sumsStride), sums)
		a.ADDQ(operand.U32(height*plainRecord), records)
	})
	ahead.save()
	a.leave()
}

func (a *assembler) outerStep(tile [][]reg.Register, weights, x operand.Mem, integers bool) {
	var w [panelStrips]reg.Register
	for s := range w {
		w[s] = a.load(a.vector(), weights.Offset(s*stripBytes), a.bytes)
	}
	for t := range tile {
		value := a.compute("VBROADCASTSS", x.Offset(t*plainRecord))
		for s, sum := range tile[t] {
			switch {
			case !integers:
				a.VFMADD231PS(value, w[s], sum)
			case a.isa == avx512:
				a.VPDPWSSD(value, w[s], sum)
			default:
				a.VPADDD(a.compute("VPMADDWD", value, w[s]), sum, sum)
			}
		}
	}
}
