package generate

import (
	"fmt"
	"slices"
	"strings"
)

// A target is a loop or a switch.
type target struct {
	label  string // once a jump needs one
	isLoop bool
	accord accord // the threads that must leave it together
}

// labelled writes a loop or a switch, in a scope of its own.
func (g *generator) labelled(isLoop bool, accord accord, write func() string) string {
	if !g.canNest() {
		return ""
	}
	defer g.enter()()
	t := &target{isLoop: isLoop, accord: accord}
	g.targets, g.accord, g.blockStart = append(slices.Clip(g.targets), t), accord, len(g.scope)
	if isLoop {
		g.loops++
	}
	text := write()
	if t.label != "" {
		text = t.label + ":\n" + text
	}
	return text
}

// loopBody observes the loop's own variables first, in case the body shadows them.
func (g *generator) loopBody(first string) string {
	return " {\n" + first + g.observeBlock() + g.block(nothing) + "}\n"
}

// jump leaves a construct that all the threads which are here may leave alone.
func (g *generator) jump() string {
	open := filter(g.targets, func(t *target) bool { return t.accord <= g.accord })
	if len(open) == 0 || g.oneIn(5) {
		return g.earlyReturn()
	}
	t := pick(g, open...)
	word, inner := "break", g.targets[slices.Index(g.targets, t)+1:]
	if t.isLoop && g.oneIn(2) {
		word, inner = "continue", filter(inner, func(t *target) bool { return t.isLoop })
	}
	if len(inner) == 0 && !g.oneIn(4) {
		return word + "\n"
	}
	if t.label == "" {
		t.label = g.name("L")
	}
	return word + " " + t.label + "\n"
}

func (g *generator) earlyReturn() string {
	switch f := g.function; {
	case !f.isKernel && f.accord <= g.accord:
		return g.returnStatement()
	case f.isKernel && g.exits:
		// Most threads must go on, or the rest of the program would count for nothing.
		return fmt.Sprintf("if %s+%s > 0 {\n%sreturn\n}\n", g.slip(), g.slip(), g.see("r.Notes()"))
	}
	return ""
}

func (g *generator) perhapsJump() string {
	if g.oneIn(4) {
		return g.jump()
	}
	return ""
}

func (g *generator) conditionalJump() string {
	defer g.enter()()
	g.accord = byThread
	jump := g.jump()
	if jump == "" {
		return ""
	}
	return fmt.Sprintf("if %s {\n%s}\n", g.expr(boolType, 2), jump)
}

// header writes the simple statement that may open an if or a switch.
func (g *generator) header() string {
	if !g.oneIn(4) {
		return ""
	}
	t, name := g.valueType(), g.name("v")
	value := g.expr(t, 2)
	g.addLocal(name, t)
	return name + " := " + value + "; "
}

func (g *generator) ifStatement() string {
	if !g.canNest() {
		return ""
	}
	defer g.enter()()
	g.accord, g.blockStart = byThread, len(g.scope)
	text := "if " + g.header() + g.expr(boolType, g.depth()) + " {\n" + g.observeBlock() + g.block(g.perhapsJump) + "}"
	if g.oneIn(5) {
		text += " else if " + g.expr(boolType, 2) + " {\n" + g.block(g.perhapsJump) + "}"
	}
	if g.oneIn(2) {
		text += " else {\n" + g.block(g.perhapsJump) + "}"
	}
	return text + "\n"
}

func (g *generator) switchStatement() string {
	return g.labelled(false, byThread, func() string {
		text, t := "switch "+g.header(), g.scalarType((*typ).isInteger)
		unused := g.random.Perm(8) // Go refuses a constant case that comes twice
		value := func(int) string {
			if g.oneIn(4) {
				return g.expr(t, 1) + " & 7"
			}
			n := unused[0]
			unused = unused[1:]
			return fmt.Sprint(n)
		}
		switch g.below(5) {
		case 0, 1:
			value = func(int) string { return g.expr(boolType, 2) }
		case 2:
			t = g.valueType()
			text, value = text+g.expr(t, 1), func(int) string { return g.expr(t, 0) }
		default:
			text += g.expr(t, 2) + " & " + pick(g, "3", "7")
		}
		text += " {\n"
		clauses := 1 + g.below(4)
		for i, otherwise := 0, g.below(clauses+1); i < clauses; i++ {
			if i == otherwise {
				text += "default:\n"
			} else {
				text += "case " + list(1+g.below(2), value) + ":\n"
			}
			if text += g.observeBlock() + g.block(g.perhapsJump); i < clauses-1 && g.oneIn(3) {
				text += "fallthrough\n"
			}
		}
		return text + "}\n"
	})
}

// trips returns a small count of the given type, which is often a constant.
func (g *generator) trips(t *typ) string {
	if g.oneIn(3) {
		return fmt.Sprintf("%s(%d)", t.name, pick(g, 0, 1, 2, 2, 3, 3, 4))
	}
	return fmt.Sprintf("(%s %s)", g.expr(t, 1), pick(g, "& 3", "% 5"))
}

// addCounter brings into scope a variable that only its loop may change.
func (g *generator) addCounter(name string, t *typ) *variable {
	v := g.addLocal(name, t)
	v.writable, v.addressable = false, false
	return v
}

func (g *generator) forStatement() string {
	t, i, before := g.scalarType((*typ).isInteger), g.name("i"), ""
	loop := g.labelled(true, byThread, func() string {
		zero, trips := t.name+"(0)", g.trips(t)
		form, first := g.below(7), ""
		header := fmt.Sprintf("%s := %s; %[1]s < %[3]s; %[1]s++", i, zero, trips)
		switch form {
		case 0:
			header = fmt.Sprintf("%s := %s; %[1]s > 0; %[1]s--", i, trips)
		case 1: // the counter wraps round
			start := g.constant(t)
			header = fmt.Sprintf("%s := %s; %[1]s != fz.Same(%[2]s)+%d; %[1]s += 3", i, start, 3*g.below(4))
		case 2: // with a variable that the body may change
			v := g.valueType()
			name, value := g.name("v"), g.expr(v, 1)
			g.addLocal(name, v)
			header = fmt.Sprintf("%s, %s := %s, %s; %[1]s < %[5]s; %[1]s, %[2]s = %[1]s+1, %[6]s", i, name, zero, value, trips, g.expr(v, 1))
		case 3:
			before, header, first = i+" := "+zero+"\n", i+" < "+trips, i+"++\n"
		case 4:
			before, header, first = i+" := "+zero+"\n", "", fmt.Sprintf("if %s++; %[1]s > %s {\nbreak\n}\n", i, trips)
		case 5:
			first = fmt.Sprintf("if %s {\n%s++\n}\n", g.expr(boolType, 1), i)
		}
		g.addCounter(i, t)
		return "for " + header + g.loopBody(first)
	})
	return before + loop
}

// tightLoop reads a place, and then changes it in a loop that records nothing.
// The stores of a record would hide a load that is wrongly reused.
func (g *generator) tightLoop() string {
	p, ok := g.find((*typ).isReal, isWritable, 0)
	if !ok {
		return ""
	}
	op := g.operator(p.typ)
	loop := fmt.Sprintf("for range %s {\n%s %s= %s\n}\n", g.trips(intType), p.text, op, g.rightOperand(p.typ, op, 1))
	return g.define(g.name("v"), p.typ, p.text) + loop
}

func (g *generator) rangeStatement() string {
	return g.labelled(true, byThread, func() string {
		p, ok := g.find((*typ).isSequence, func(p place) bool { return p.length <= 8 }, 1)
		if g.oneIn(3) {
			p, ok = g.findSlice(g.visible(len(g.scope)), (*typ).isValue, anyPlace)
			p.text += fmt.Sprintf("[:%s&%d]", g.anyInteger(1), min(p.length, 3))
		}
		if !ok || g.oneIn(3) {
			t := g.scalarType(func(t *typ) bool { return t.isInteger() && t != g.typeParam })
			return g.rangeClause(g.trips(t), t)
		}
		return g.rangeClause(g.selector(p), intType, p.typ.elem)
	})
}

// rangeClause writes a range loop that declares some of its variables, or
// assigns to older ones. Either way the body may change them.
func (g *generator) rangeClause(over string, types ...*typ) string {
	types = types[:pick(g, len(types), len(types), g.below(len(types)+1))]
	names, token := slices.Repeat([]string{"_"}, len(types)), " = "
	for i, t := range types {
		older := filter(g.visible(g.blockStart), func(v *variable) bool { return v.shadowable && v.writable && v.typ.is(t) })
		if len(older) > 0 {
			names[i] = pick(g, older...).text
		}
	}
	if !g.oneIn(4) {
		for i, t := range types {
			if names[i] = "_"; i == len(types)-1 || g.oneIn(2) {
				names[i], token = g.name("v"), " := "
				g.addLocal(names[i], t)
			}
		}
	}
	if len(types) == 0 {
		token = ""
	}
	return "for " + strings.Join(names, ", ") + token + "range " + over + g.loopBody("")
}

func (g *generator) rangeOverFunc() string {
	return g.labelled(true, byThread, func() string {
		f := g.callee(true, g.function.changes)
		call, yielded := g.call(f, 1)
		// The body is inlined at every yield.
		budget := g.budget
		defer func() { g.budget -= (budget - g.budget) * (f.yields - 1) }()
		g.nesting++
		return g.rangeClause(call, yielded...)
	})
}
