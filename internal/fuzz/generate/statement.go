package generate

import (
	"fmt"
	"strings"
)

// chooseStatements leaves some kinds out of each program and favours others.
// Faults hide where one feature is dense, which an even mix never gives.
func (g *generator) chooseStatements() {
	for _, o := range []option{
		{8, g.declaration}, {3, g.shadow}, {4, g.tupleAssignment}, {2, g.increment}, {3, g.tightLoop},
		{3, g.newPointer}, {1, g.newHolder}, {3, g.newSlice}, {3, g.repoint}, {2, g.copyElements}, {3, g.neighbours}, {1, g.ownAtomic},
		{6, g.ifStatement}, {3, g.switchStatement}, {4, g.forStatement}, {4, g.rangeStatement}, {2, g.rangeOverFunc}, {5, g.conditionalJump},
		{4, g.callStatement}, {3, g.closure}, {1, g.methodValue}, {6, g.yield}, {1, g.addToTotals},
	} {
		g.statements = append(g.statements, option{o.weight * pick(g, 0, 1, 1, 1, 4), o.write})
	}
	g.statements = append(g.statements, option{16, g.assignment})
	if g.hazards {
		g.statements = append(g.statements, option{12, g.hazard})
	}
	if g.accord == byBlock {
		g.statements = append(g.statements, option{24, g.agreedConstruct}, option{pick(g, 4, 16), g.blockOperation}, option{pick(g, 0, 16, 32), g.warpOperation})
	}
}

func (g *generator) statement() string {
	g.budget -= 1 << g.loops
	return g.choose(g.statements...)
}

// block writes a few statements in a new scope. It ends with whatever last writes.
func (g *generator) block(last func() string) string {
	defer g.enter()()
	g.blockStart = len(g.scope)
	return g.body(last)
}

// body is block for a scope that has begun already.
func (g *generator) body(last func() string) string {
	g.nesting++
	text := g.statement()
	for n := g.below(4); n > 0 && g.budget > 0; n-- {
		text += g.statement()
	}
	return text + g.observeBlock() + last()
}

func nothing() string { return "" }

// canNest reports whether there is room for a statement that holds others.
func (g *generator) canNest() bool { return g.nesting < maxNesting && g.budget > 0 }

func (g *generator) depth() int { return 1 + g.below(3) }

// define declares a variable, whose value was written before it came into scope.
func (g *generator) define(name string, t *typ, value string) string {
	g.addLocal(name, t)
	return pick(g, name+" := ", "var "+name+" = ", "var "+name+" "+t.name+" = ") + value + "\n"
}

func (g *generator) declaration() string {
	t, name := g.valueType(), g.name("v")
	if g.oneIn(6) {
		g.addLocal(name, t)
		return fmt.Sprintf("var %s %s\n", name, t.name)
	}
	return g.define(name, t, g.expr(t, g.depth()))
}

// shadow declares a variable from an outer one of the same name.
func (g *generator) shadow() string {
	outer := filter(g.visible(g.blockStart), func(v *variable) bool { return v.shadowable })
	if len(outer) == 0 {
		return ""
	}
	v := pick(g, outer...)
	value := v.text
	if v.typ.isNumber() {
		op := g.operator(v.typ)
		value += " " + op + " " + g.rightOperand(v.typ, op, 1)
	}
	return g.define(v.text, v.typ, value)
}

func (g *generator) assignment() string {
	p, ok := g.find((*typ).isValue, isWritable, 2)
	if !ok {
		return g.declaration()
	}
	if p.typ.isNumber() && !g.oneIn(3) {
		op := g.operator(p.typ)
		return fmt.Sprintf("%s %s= %s\n", p.text, op, g.rightOperand(p.typ, op, g.depth()))
	}
	if g.quiet || g.oneIn(3) {
		return fmt.Sprintf("%s = %s\n", p.text, g.operand(p.typ, g.depth()))
	}
	// The old value would otherwise count for nothing.
	return fmt.Sprintf("%s%s = %s\n", g.observe(p), p.text, g.operand(p.typ, g.depth()))
}

func (g *generator) increment() string {
	p, ok := g.find((*typ).isNumber, isWritable, 2)
	if !ok {
		return ""
	}
	return p.text + pick(g, "++\n", "--\n")
}

// tupleAssignment rotates places that may overlap, or be each other's indexes.
func (g *generator) tupleAssignment() string {
	first, ok := g.find((*typ).isValue, isWritable, 2)
	if !ok {
		return ""
	}
	places := []place{first}
	for range 1 + g.below(2) {
		p, _ := g.find(pick(g, first.typ.is, (*typ).isValue), isWritable, 2)
		places = append(places, p)
	}
	n := len(places)
	return list(n, func(i int) string { return places[i].text }) + " = " + list(n, func(i int) string {
		if next := places[(i+1)%n]; next.typ.is(places[i].typ) {
			return next.text
		}
		return g.operand(places[i].typ, 2)
	}) + "\n"
}

// hazard writes a statement that makes Go panic in a few threads.
func (g *generator) hazard() string {
	if !g.function.changes {
		return ""
	}
	g.quiet, g.risk = true, true
	defer func() { g.quiet, g.risk = false, false }()
	return g.choose(
		option{6, g.assignment},
		option{2, func() string { return "_ = " + g.expr(g.valueType(), 3) + "\n" }},
		option{2, g.copyElements},
		option{3, g.faultySlice},
		option{3, g.faultyTarget},
	)
}

// faultySlice misses one bound of a slice by one, or converts one that is too short.
func (g *generator) faultySlice() string {
	g.risk = false
	s, ok := g.findSlice(g.visible(len(g.scope)), (*typ).isValue, anyPlace)
	if !ok {
		return ""
	}
	if g.oneIn(4) {
		array := pick(g, "", "*") + arrayOf(s.length, s.typ.elem).name
		return fmt.Sprintf("r.Note(%s)\n", g.hash(s.typ.elem, fmt.Sprintf("(%s)(%s[%s:])[0]", array, s.text, g.slip())))
	}
	bounds := pick(g, "len(S)+SLIP:", "1:1-SLIP", "-SLIP:", ":cap(S)+SLIP", ":1:1-SLIP", ":0:cap(S)+SLIP")
	name := g.name("s")
	bounds = strings.NewReplacer("SLIP", g.slip(), "S", name).Replace(bounds)
	return fmt.Sprintf("%s := %s\nr.Note(uint64(cap(%[1]s[%[3]s])))\n", name, s.text, bounds)
}

// faultyTarget assigns to a place that is not there. Go panics only once it has
// made the statement's calls, and assigned to the places on the left of that one.
func (g *generator) faultyTarget() string {
	g.risk = false
	among := g.visible(len(g.scope))
	p, ok := g.findPointee(among, (*typ).isValue, isWritable)
	if !ok {
		return ""
	}
	name := g.name("p")
	setUp, target := fmt.Sprintf("%s := fz.Pick(%s == 0, &%s, nil)\n", name, g.slip(), p.text), "*"+name
	if s, ok := g.findSlice(among, (*typ).isValue, isWritable); ok && g.oneIn(2) {
		setUp, target = name+" := "+s.text+"\n", fmt.Sprintf("%s[%s*len(%[1]s)]", name, g.slip())
		p.typ = s.typ.elem
	}
	value := g.expr(p.typ, 1)
	if g.oneIn(2) {
		value = fmt.Sprintf("func() %s {\n%sreturn %s\n}()", p.typ.name, g.see("1"), value)
	}
	if before, _ := g.find((*typ).isValue, isWritable, 0); g.oneIn(2) {
		target, value = before.text+", "+target, g.expr(before.typ, 1)+", "+value
	}
	return setUp + target + " = " + value + "\n"
}
