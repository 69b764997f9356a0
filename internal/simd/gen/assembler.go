package main

import (
	"slices"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	avoir "github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// An isa is an instruction set.
type isa struct {
	name      string
	bytes     int // in a vector
	registers int
}

var (
	avx2   = isa{"AVX2", 32, 16}
	avx512 = isa{"AVX512", 64, 32} // with BW, DQ and VL
)

// An assembler writes one function.
//
// Each value fills a register, in lanes of laneSize bytes. Only around a
// conversion is there a value of a narrower type, packed into the low end.
type assembler struct {
	*build.Context
	isa
	constants *pool
	laneSize  int
}

func (a *assembler) lanes() int { return a.bytes / a.laneSize }

func (a *assembler) vector() reg.Register { return a.Vec(spec(a.bytes)) }

// spec returns the narrowest kind of vector register that holds so many bytes.
func spec(bytes int) reg.Spec {
	return map[int]reg.Spec{16: reg.S128, 32: reg.S256, 64: reg.S512}[max(bytes, 16)]
}

// low returns the name of v that covers its first bytes.
func low(v reg.Register, bytes int) reg.Register {
	switch vec := v.(reg.Vec); spec(bytes) {
	case reg.S128:
		return vec.AsX()
	case reg.S256:
		return vec.AsY()
	default:
		return vec.AsZ()
	}
}

// emit adds an instruction that overwrites all of result, which its last operand
// names in whole or in part. Going by name lets a mnemonic be put together from
// an operation and a type; Go's assembler checks the operands.
func (a *assembler) emit(mnemonic string, result operand.Op, operands ...operand.Op) {
	a.Instruction(&avoir.Instruction{
		Opcode:   mnemonic,
		Operands: operands,
		Inputs:   slices.Clone(operands[:len(operands)-1]),
		Outputs:  []operand.Op{result},
	})
}

// compute emits an instruction into a new vector. Sources are in Go's order, the
// reverse of the manuals'.
func (a *assembler) compute(mnemonic string, sources ...operand.Op) reg.Register {
	return a.computeLow(a.bytes, mnemonic, sources...)
}

// computeLow is compute for a result of the given bytes. The rest are zero.
func (a *assembler) computeLow(bytes int, mnemonic string, sources ...operand.Op) reg.Register {
	v := a.vector()
	a.emit(mnemonic, v, append(sources, low(v, bytes))...)
	return v
}

func (a *assembler) load(v reg.Register, from operand.Mem, bytes int) reg.Register {
	a.emit(move(bytes), v, from, low(v, bytes))
	return v
}

func (a *assembler) store(to operand.Mem, v reg.Register, bytes int) {
	if bytes < 4 {
		a.emit("VPEXTR"+sizeSuffix(bytes), to, operand.U8(0), low(v, bytes), to)
		return
	}
	a.emit(move(bytes), to, low(v, bytes), to)
}

func move(bytes int) string {
	switch bytes {
	case 4:
		return "VMOVSS"
	case 8:
		return "VMOVSD"
	}
	return "VMOVUPS"
}

// upperHalf returns the second half of the first bytes of v.
func (a *assembler) upperHalf(v reg.Register, bytes int) reg.Register {
	switch {
	case bytes == 64:
		return a.computeLow(32, "VEXTRACTF64X4", operand.U8(1), v)
	case bytes == 32 && a.isa == avx512: // the older instruction reaches only 16 registers
		return a.computeLow(16, "VEXTRACTF32X4", operand.U8(1), low(v, 32))
	case bytes == 32:
		return a.computeLow(16, "VEXTRACTF128", operand.U8(1), v)
	}
	return a.computeLow(16, "VPSRLDQ", operand.U8(bytes/2), low(v, 16))
}

// constant returns a new vector of equal lanes. A broadcast costs only a load,
// so fetching a constant at each use is cheaper than giving it a register.
func (a *assembler) constant(t ir.Type, bits uint64) reg.Register {
	bits = t.Unsigned().Canonical(bits)
	for width := t.Width(); width < 64; width *= 2 {
		bits |= bits << width
	}
	return a.compute("VPBROADCASTQ", a.constants.find(bits))
}

func signBit(t ir.Type) uint64 { return 1 << (t.Width() - 1) }

// param loads an integer or a pointer, from a parameter or one of its fields.
func (a *assembler) param(name string, field ...string) reg.GPVirtual {
	component, r := a.Param(name), a.GP64()
	for _, f := range field {
		component = component.Field(f)
	}
	a.MOVQ(must(component.Resolve()).Addr, r)
	return r
}

// plus returns a new register that holds r + n.
func (a *assembler) plus(r reg.Register, n int) reg.GPVirtual {
	sum := a.GP64()
	a.LEAQ(operand.Mem{Base: r, Disp: n}, sum)
	return sum
}

func (a *assembler) zero() reg.GPVirtual {
	r := a.GP64()
	a.XORQ(r, r)
	return r
}

// repeat emits a loop that counts n, which is positive, down to zero.
func (a *assembler) repeat(label string, n reg.Register, body func()) {
	a.Label(label)
	body()
	a.DECQ(n)
	a.JNZ(operand.LabelRef(label))
}

func (a *assembler) leave() {
	a.VZEROUPPER()
	a.RET()
}

func sizeSuffix(bytes int) string { return map[int]string{1: "B", 2: "W", 4: "D", 8: "Q"}[bytes] }

// A pool holds a file's constants.
type pool struct{ words []uint64 }

var poolSymbol = operand.NewStaticSymbol("constants")

// find returns the address of a run of words, adding it if it is new.
func (p *pool) find(words ...uint64) operand.Mem {
	for i := 0; i+len(words) <= len(p.words); i++ {
		if slices.Equal(p.words[i:i+len(words)], words) {
			return operand.NewDataAddr(poolSymbol, 8*i)
		}
	}
	p.words = append(p.words, words...)
	return p.find(words...)
}

func (p *pool) addTo(file *avoir.File) {
	if len(p.words) == 0 {
		return
	}
	data := avoir.NewStaticGlobal(poolSymbol.Name)
	data.Attributes = attr.RODATA | attr.NOPTR
	for _, word := range p.words {
		data.Append(operand.U64(word))
	}
	file.AddSection(data)
}
