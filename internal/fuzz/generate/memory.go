package generate

import (
	"fmt"
	"slices"
)

func (g *generator) newPointer() string {
	name, among := g.name("p"), g.visible(len(g.scope))
	p, ok := g.findPointee(among, (*typ).isValue, anyPlace)
	var value string
	switch s, isSlice := g.find(func(t *typ) bool { return t.kind == sliceKind }, anyPlace, 0); {
	case isSlice && s.typ.elem != g.typeParam && g.oneIn(3):
		n := min(pick(g, 2, 4, 8), s.length, max(8/s.typ.elem.size(), 1))
		p = s.element("", "")
		p.typ = arrayOf(n, s.typ.elem)
		value = fmt.Sprintf("(*%s)(%s[%s&%d:])", p.typ.name, s.text, g.anyInteger(1), g.mask(s.length-n+1))
		if g.oneIn(4) {
			value = fmt.Sprintf("(*%s)(%s)", p.typ.name, s.text)
		}
	case !ok || g.oneIn(5):
		p = place{typ: g.valueType(), writable: true, addressable: true}
		value = "new(" + p.typ.name + ")"
		if g.oneIn(2) {
			value = "new(" + g.expr(p.typ, 1) + ")"
		}
	case g.oneIn(3):
		other, _ := g.findPointee(among, p.typ.is, like(p))
		value = fmt.Sprintf("fz.Pick(%s, &%s, &%s)", g.expr(boolType, 1), p.text, other.text)
	default:
		value = "&" + p.text
	}
	g.addPointer(name, p)
	return name + " := " + value + "\n"
}

// newHolder keeps pointers in an array or a struct, and so perhaps in memory.
func (g *generator) newHolder() string {
	among := g.visible(len(g.scope))
	p, ok := g.findPointee(among, (*typ).isValue, anyPlace)
	if !ok {
		return ""
	}
	other, _ := g.findPointee(among, p.typ.is, like(p))
	name, value := g.name("h"), fmt.Sprintf("[2]*%s{&%s, &%s}", p.typ.name, p.text, other.text)
	pointer := fmt.Sprintf("%s[r.Coin(%d)]", name, g.below(64))
	if g.oneIn(2) {
		value, pointer = fmt.Sprintf("fz.Pair[int8, [2]*%s]{Second: %s}", p.typ.name, value), name+".Second"+pointer[len(name):]
	}
	g.addPointer(pointer, p)
	return name + " := " + value + "\n"
}

func (g *generator) newSlice() string {
	s, ok := g.findSlice(g.visible(len(g.scope)), (*typ).isValue, anyPlace)
	if !ok || g.oneIn(5) {
		s = g.sliceLiteral(g.valueType())
	}
	v := &variable{place: s, movable: g.oneIn(2)}
	if v.text = g.name("s"); v.movable {
		v.length = 1
	}
	g.add(v)
	return v.text + " := " + s.text + "\n"
}

func (g *generator) sliceLiteral(elem *typ) place {
	s := place{typ: sliceOf(elem), writable: true, length: 1 + g.below(max(5/elem.size(), 2))}
	s.text = "(" + s.typ.name + "{" + list(s.length, func(int) string { return g.operand(elem, 1) }) + "})"
	return s
}

// repoint points a pointer or a slice at memory that was declared no later than
// it, and therefore lasts as long.
func (g *generator) repoint() string {
	movable := filter(g.visible(len(g.scope)), func(v *variable) bool { return v.movable || v.pointer != "" })
	if len(movable) == 0 {
		return ""
	}
	v := pick(g, movable...)
	older := g.visible(slices.Index(g.scope, v) + 1)
	if v.movable {
		s, _ := g.findSlice(older, v.typ.elem.is, like(v.place))
		return v.text + " = " + s.text + "\n"
	}
	p, _ := g.findPointee(older, v.typ.is, like(v.place))
	return v.pointer + " = &" + p.text + "\n"
}

// copyElements copies between slices that often overlap, or clears one.
func (g *generator) copyElements() string {
	among := g.visible(len(g.scope))
	to, ok := g.findSlice(among, (*typ).isValue, isWritable)
	switch {
	case !ok:
		return ""
	case g.oneIn(5):
		return "clear(" + to.text + ")\n"
	}
	from, _ := g.findSlice(among, to.typ.elem.is, anyPlace)
	return fmt.Sprintf("r.Note(uint64(copy(%s, %s)))\n", to.text, from.text)
}

// neighbours reads and writes adjacent elements, which tempts the optimiser to
// merge the accesses whatever their alignment, and whatever lies between them.
func (g *generator) neighbours() string {
	long := func(p place) bool { return p.writable && p.leastLength() >= 4 && p.typ.elem.isReal() }
	p, ok := g.find((*typ).isSequence, long, 0)
	if !ok {
		return ""
	}
	n := min(pick(g, 2, 4, 4, 8, 16), p.leastLength())
	step, base := min(pick(g, 1, 2, n, n), n), g.name("b")
	text := fmt.Sprintf("%s := int(%s&%d) * %d\n", base, g.anyInteger(1), g.mask((p.leastLength()-n)/step+1), step)
	at := func(i int) string { return fmt.Sprintf("%s[%s+%d]", p.text, base, i) }
	reads, writes, shift := !g.oneIn(3), !g.oneIn(3), g.below(n)
	if reads && writes && g.oneIn(2) {
		return text + list(n, at) + " = " + list(n, func(i int) string { return at((i+shift)%n) + " + " + g.operand(p.typ.elem, 0) }) + "\n"
	}
	for _, i := range g.random.Perm(n) {
		if reads || !writes {
			text += fmt.Sprintf("r.Note(%s)\n", g.hash(p.typ.elem, at(i)))
		}
		if g.oneIn(2 * n) {
			alias, _ := g.find(p.typ.elem.is, like(p), 1)
			text += alias.text + "++\n"
		}
	}
	for _, i := range g.random.Perm(n) {
		if writes {
			text += at(i) + " = " + g.operand(p.typ.elem, 0) + "\n"
		}
	}
	return text
}
