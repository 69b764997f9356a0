package main

import (
	"encoding/binary"
	"fmt"
	"strings"

	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Of the eight tile registers, the first amxStrips hold sums.
const (
	amxStrips            = 4
	amxHigh, amxLow      = 4, 5 // the halves of the tokens
	amxWeights           = 6    // and 7
	amxRows, amxRowBytes = 16, 64
)

// amxTiles is panelTiles for bfloat16s. It configures the tiles and releases them, since
// its goroutine may be on another thread by the next call.
//
// The registers are named, because avo cannot allocate those of an instruction that it does not know.
func (a *assembler) amxTiles() {
	sums, weights, x := reg.RAX, reg.RBX, reg.RCX
	sumsPitch, weightsPitch, xPitch := reg.RDX, reg.RSI, reg.RDI
	count, steps, height := reg.R8, reg.R9, reg.R10
	ahead := a.lookahead(reg.R11, reg.R12, reg.R13, reg.R15)

	load := func(name string, r reg.Register) { a.MOVQ(must(a.Param(name).Resolve()).Addr, r) }
	load("height", height)
	a.configureTiles(height, reg.RAX)
	load("sums", sums)
	load("panel", weights)
	load("records", x)
	load("count", count)
	a.MOVQ(operand.U32(sumsStride), sumsPitch)
	a.MOVQ(operand.U32(amxRowBytes), weightsPitch)
	a.MOVQ(operand.U32(splitRecord), xPitch)
	a.repeat("tiles", count, func() {
		for s := range amxStrips {
			a.moveTile(tileLoad, s, sums, sumsPitch, s*amxRowBytes)
		}
		a.MOVQ(operand.U32(stripVectors/amxRows), steps)
		a.repeat("depth", steps, func() {
			a.moveTile(tileStream, amxHigh, x, xPitch, 0)
			a.moveTile(tileStream, amxLow, x, xPitch, 2*blockValues)
			for s := 0; s < amxStrips; s += 2 {
				for i := range 2 {
					a.moveTile(tileLoad, amxWeights+i, weights, weightsPitch, (s+i)*stripBytes)
				}
				for i := range 4 { // no product follows one that adds to the same sums
					a.multiplyTiles(s+i%2, amxHigh+i/2, amxWeights+i%2)
					ahead.advance()
				}
			}
			a.ADDQ(operand.U32(amxRows*amxRowBytes), weights)
			a.ADDQ(operand.U8(amxRowBytes), x)
		})
		for s := range amxStrips {
			a.moveTile(tileStore, s, sums, sumsPitch, s*amxRowBytes)
		}
		a.SUBQ(operand.U32(stripVectors*amxRowBytes), weights)
		a.SUBQ(operand.U32(2*blockValues), x)
		a.IMUL3Q(operand.U32(sumsStride), height, steps)
		a.ADDQ(steps, sums)
		a.IMUL3Q(operand.U32(splitRecord), height, steps)
		a.ADDQ(steps, x)
	})
	a.encoded("tilerelease", vex(noPrefix, 0, 0x49, 0xc0))
	ahead.save()
	a.RET()
}

// configureTiles makes every tile as wide as can be. Those of weights are as tall too,
// and the others have a row for each token.
func (a *assembler) configureTiles(height, scratch reg.GPPhysical) {
	const (
		palette       = 1
		widths        = amxRowBytes * 0x0001_0001_0001_0001
		tokenTiles    = 0x00_00_01_01_01_01_01_01
		weightHeights = amxRows * 0x01_01_00_00_00_00_00_00
		heightsAt     = 48
	)
	config := a.AllocLocal(64)
	for i, word := range []uint64{palette, 0, widths, widths, 0, 0, weightHeights, 0} {
		a.MOVQ(operand.U64(word), scratch)
		a.MOVQ(scratch, config.Offset(8*i))
	}
	a.MOVQ(operand.U64(tokenTiles), scratch)
	a.IMULQ(height, scratch)
	a.ORQ(scratch, config.Offset(heightsAt))
	a.LEAQ(config, scratch)
	a.encoded(fmt.Sprintf("ldtilecfg (%s)", gnuName(scratch)), vex(noPrefix, 0, 0x49, byte(scratch.PhysicalIndex())))
}

// The prefixes that a VEX instruction can imply.
const (
	noPrefix = iota
	prefix66
	prefixF3
	prefixF2
)

// A tileMove is an instruction that copies a tile. They differ only in their prefix.
type tileMove struct {
	syntax string // of a tile and an address
	prefix byte
}

var (
	tileLoad   = tileMove{"tileloadd %[2]s,%[1]s", prefixF2}
	tileStream = tileMove{"tileloaddt1 %[2]s,%[1]s", prefix66} // leaves the first cache to others
	tileStore  = tileMove{"tilestored %[1]s,%[2]s", prefixF3}
)

func (a *assembler) moveTile(move tileMove, tile int, base, pitch reg.GPPhysical, offset int) {
	const indexedWithOffset = 0b10_000_100
	code := vex(move.prefix, 0, 0x4b, indexedWithOffset|byte(tile)<<3)
	code = append(code, byte(pitch.PhysicalIndex()<<3|base.PhysicalIndex()))
	address := fmt.Sprintf("%#x(%s,%s,1)", offset, gnuName(base), gnuName(pitch))
	a.encoded(fmt.Sprintf(move.syntax, fmt.Sprintf("%%tmm%d", tile), address), binary.LittleEndian.AppendUint32(code, uint32(offset)))
}

func (a *assembler) multiplyTiles(sums, tokens, weights int) {
	const registers = 0b11_000_000
	a.encoded(fmt.Sprintf("tdpbf16ps %%tmm%d,%%tmm%d,%%tmm%d", weights, tokens, sums),
		vex(prefixF3, byte(weights), 0x5c, byte(registers|sums<<3|tokens)))
}

// vex starts an instruction of the map 0F38, on the first eight registers.
func vex(prefix, third, opcode, modRM byte) []byte {
	return []byte{0xc4, 0xe2, (15-third)<<3 | prefix, opcode, modRM}
}

// encoded emits an instruction that Go's assembler lacks, under what objdump should make of it.
func (a *assembler) encoded(text string, code []byte) {
	var directives []string
	for _, b := range code {
		directives = append(directives, fmt.Sprintf("BYTE $0x%02x", b))
	}
	a.Comment(text)
	a.Instruction(&avoir.Instruction{Opcode: strings.Join(directives, "; ")})
}

func gnuName(r reg.GPPhysical) string { return "%r" + strings.ToLower(r.Asm()) }
