package generate

import (
	"fmt"

	"github.com/anywarp/anywarp/internal/fuzz/harness/prelude"
)

const kernelFormat = `var Program = fz.Program{
Seed: %d, Kernel: Kernel, Blocks: %d, Threads: simt.Dim{X: %d, Y: %d, Z: %d}, Items: %d,
}

func Kernel(t simt.Thread, salt uint64, tape []uint64, totals []int64,
allBytes []uint8, allHalves []int16, allWords []uint32, allLongs []int64, allSingles []float32, allDoubles []float64) {
%s}

`

// kernel writes the kernel, and the geometry to launch it with.
func (g *generator) kernel(seed uint64) string {
	blocks, threads := 2, [3]int{32, 1, 1}
	g.accord = pick(g, byThread, byThread, byThread, byBlock)
	if g.accord == byBlock {
		threads = pick(g, [3]int{64, 1, 1}, [3]int{128, 1, 1}, [3]int{32, 1, 1}, [3]int{75, 1, 1}, [3]int{5, 1, 1}, [3]int{16, 4, 1}, [3]int{5, 6, 3})
	}
	items := blocks * threads[0] * threads[1] * threads[2]
	g.function = &function{isKernel: true, changes: true}
	g.chooseStatements()

	var body string
	if g.accord == byThread && g.oneIn(4) {
		items += 1 + g.below(items)
		body = fmt.Sprintf("for item := range t.Each(%d) {\n%s}\n", items, g.item())
	} else {
		g.exits = g.oneIn(2)
		body = "item := t.Global()\n" + g.item()
	}
	return fmt.Sprintf(kernelFormat, seed, blocks, threads[0], threads[1], threads[2], items, body)
}

// item writes the work on one item, which has a window of each array to itself.
func (g *generator) item() string {
	text := "r := fz.NewTape(tape, item, salt)\n"
	for _, array := range []struct {
		name string
		elem *typ
	}{{"Bytes", uint8Type}, {"Halves", int16Type}, {"Words", uint32Type}, {"Longs", int64Type}, {"Singles", float32Type}, {"Doubles", float64Type}} {
		name := "own" + array.name
		text += fmt.Sprintf("%s := all%s[item*fz.Window:][:fz.Window:fz.Window]\n_ = %[1]s\n", name, array.name)
		g.add(&variable{place: place{text: name, typ: sliceOf(array.elem), space: globalSpace, writable: true, length: prelude.Window}})
	}
	g.blockStart = len(g.scope)
	for _, t := range g.scalars {
		text += g.define(g.name("v"), t, g.input(t))
	}
	if g.accord == byBlock {
		text += g.shareMemory()
	}
	for g.budget > 0 {
		if text += g.statement(); g.oneIn(4) {
			text += g.see("r.Notes()")
		}
	}
	return text + g.observeBlock() + g.see("r.Notes()")
}

// input reads a number from the arrays, which start out full of edge cases.
func (g *generator) input(t *typ) string {
	i := g.below(prelude.Window)
	switch {
	case t.kind == boolKind:
		return fmt.Sprintf("ownBytes[%d]&1 == 0", i)
	case t.kind == complexKind:
		return fmt.Sprintf("complex(%s, %s)", g.input(t.elem), g.input(t.elem))
	case t.kind == floatKind && t.bits == 32:
		return fmt.Sprintf("%s(ownSingles[%d])", t.name, i)
	case t.kind == floatKind:
		return fmt.Sprintf("%s(ownDoubles[%d])", t.name, i)
	}
	return fmt.Sprintf("%s(ownLongs[%d])", t.name, i)
}

func (g *generator) see(hash string) string {
	g.slots++
	return fmt.Sprintf("r.See(%d, %s)\n", (g.slots-1)%prelude.Slots, hash)
}

// observe makes the results depend on a place.
func (g *generator) observe(p place) string {
	switch {
	case p.typ.kind == sliceKind:
		return fmt.Sprintf("r.Note(uint64(len(%s)<<8 + cap(%[1]s)))\nr.Note(%s)\n", p.text, g.hash(p.typ.elem, p.text+"[0]"))
	case g.oneIn(3):
		return g.see(g.hash(p.typ, p.text))
	}
	return fmt.Sprintf("r.Note(%s)\n", g.hash(p.typ, p.text))
}

// observeBlock observes all that the innermost block has declared.
func (g *generator) observeBlock() (text string) {
	for _, v := range g.scope[g.blockStart:] {
		if v.function == nil {
			text += g.observe(v.place)
		}
	}
	return text
}

// hash returns a uint64 that depends on all of a value. It may evaluate the
// value twice.
func (g *generator) hash(t *typ, value string) string {
	switch t.kind {
	case boolKind:
		return "fz.Bit(" + value + ")"
	case integerKind:
		return "uint64(" + value + ")"
	case floatKind:
		bits := t.bits
		if t == g.typeParam {
			bits = 64
		}
		return fmt.Sprintf("fz.Bits%d(float%[1]d(%s))", bits, value)
	case complexKind:
		return fmt.Sprintf("fz.Mix(%s*3, %s)", g.hash(t.elem, "real("+value+")"), g.hash(t.elem, "imag("+value+")"))
	}
	if t.hasher == "" {
		t.hasher = g.name("hash")
		body := ""
		if t.kind == arrayKind {
			body = "for _, e := range v {\nh = fz.Mix(h, " + g.hash(t.elem, "e") + ")\n}\n"
		}
		for _, f := range t.fields {
			body += "h = fz.Mix(h, " + g.hash(f.typ, "v."+f.name) + ")\n"
		}
		g.declare("func %s(v %s) (h uint64) {\n%sreturn\n}\n", t.hasher, t.name, body)
	}
	return t.hasher + "(" + value + ")"
}

// declare adds a declaration at the top level.
func (g *generator) declare(format string, args ...any) {
	g.declarations = append(g.declarations, fmt.Sprintf(format, args...))
}
