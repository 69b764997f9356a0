package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (o *output) transposes() {
	for _, size := range []int{4, 8} {
		name := o.mustFit(fmt.Sprint("transpose", 8*size),
			"(dst unsafe.Pointer, dstStride int, src unsafe.Pointer, srcStride, rows, cols int)", size, (*assembler).transpose)
		o.install("s.transposes[%d] = transpose{%s, %d, %d}", size, name, o.bytes/size, o.bytes/2/size)
	}
}

// transpose works on blocks that are a vector tall and half a vector wide. It
// loads two squares side by side, one into each half of its vectors, so that no
// shuffle has to cross between the halves.
func (a *assembler) transpose() {
	half, edge := a.bytes/2, a.lanes()/2
	dst, dstStride, src, srcStride := a.param("dst"), a.param("dstStride"), a.param("src"), a.param("srcStride")
	a.repeat("down", a.param("rows"), func() {
		to, column, from := a.plus(dst, 0), a.plus(src, 0), a.GP64()
		a.repeat("across", a.param("cols"), func() {
			a.MOVQ(column, from)
			square := make([]reg.Register, edge)
			for i := range 2 * edge {
				if i < edge {
					square[i] = a.load(a.vector(), operand.Mem{Base: from}, half)
				} else {
					square[i-edge] = a.compute("VINSERTF128", operand.U8(1), operand.Mem{Base: from}, square[i-edge])
				}
				a.ADDQ(srcStride, from)
			}
			for _, v := range a.transposeSquare(square) {
				a.store(operand.Mem{Base: to}, v, a.bytes)
				a.ADDQ(dstStride, to)
			}
			a.ADDQ(operand.U8(half), column)
		})
		a.ADDQ(operand.U8(a.bytes), dst)
		a.LEAQ(operand.Mem{Base: src, Index: srcStride, Scale: uint8(a.lanes())}, src)
	})
	a.leave()
}

// transposeSquare interleaves the first half of the rows with the second. Doing
// that log2(len(rows)) times transposes them.
func (a *assembler) transposeSquare(rows []reg.Register) []reg.Register {
	kind := map[int]string{4: "PS", 8: "PD"}[a.laneSize]
	for n := len(rows); n > 1; n /= 2 {
		var next []reg.Register
		for i, upper := range rows[:len(rows)/2] {
			lower := rows[i+len(rows)/2]
			next = append(next, a.compute("VUNPCKL"+kind, lower, upper), a.compute("VUNPCKH"+kind, lower, upper))
		}
		rows = next
	}
	return rows
}
