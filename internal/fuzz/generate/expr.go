package generate

import "fmt"

// expr returns an expression of exactly the given type. It is never a constant,
// which Go would refuse to overflow or to divide by.
func (g *generator) expr(t *typ, depth int) string {
	if depth <= 0 {
		return g.leaf(t, 0)
	}
	operation := map[kind]func(*typ, int) string{
		boolKind: g.condition, integerKind: g.integer, floatKind: g.float, complexKind: g.complex,
		arrayKind: g.aggregate, structKind: g.aggregate,
	}[t.kind]
	return g.choose(
		option{24, func() string { return operation(t, depth-1) }},
		option{8, func() string { return g.leaf(t, depth) }},
		option{2, func() string { return g.callFor(t, depth-1) }},
		option{1, func() string {
			return fmt.Sprintf("fz.Pick(%s, %s, %s)", g.expr(boolType, depth-1), g.expr(t, depth-1), g.operand(t, depth-1))
		}},
		option{1, func() string { return g.tick(t, depth-1) }},
		option{1, func() string { return g.partOfValue(t, depth-1) }},
	)
}

// operand is expr for a place where a constant will do too.
func (g *generator) operand(t *typ, depth int) string {
	if t.isNumber() && g.oneIn(3) {
		return g.constant(t)
	}
	return g.expr(t, depth)
}

func (g *generator) anyInteger(depth int) string {
	return g.expr(g.scalarType((*typ).isInteger), depth)
}

func (g *generator) leaf(t *typ, depth int) string {
	if t.isNumber() && g.oneIn(12) {
		return "fz.Same(" + g.constant(t) + ")"
	}
	if p, ok := g.find(t.is, anyPlace, depth); ok && (!t.isReal() || !g.oneIn(6)) {
		return p.text
	}
	switch {
	case t.kind == boolKind:
		return g.comparison(0)
	case t.kind == complexKind:
		return fmt.Sprintf("complex(%s, %s)", g.leaf(t.elem, 0), g.leaf(t.elem, 0))
	case !t.isReal():
		return g.aggregate(t, 0)
	}
	if p, ok := g.find((*typ).isReal, anyPlace, depth); ok {
		return g.convert(t, p.typ, p.text)
	}
	return fmt.Sprintf("%s(r.Coin(%d))", t.name, g.below(64))
}

// convert converts between real numbers, and keeps a float within an integer's range.
func (g *generator) convert(to, from *typ, value string) string {
	if to.isInteger() && !from.isInteger() {
		low, high := "-1", fmt.Sprint("0x1p", to.bits)
		switch {
		case to == g.typeParam:
			high = "128"
		case to.signed:
			high = fmt.Sprint("0x1p", to.bits-1)
			low = "-" + high
		}
		value = fmt.Sprintf("fz.Between(%s, %s, %s)", value, low, high)
	}
	return to.name + "(" + value + ")"
}

func (g *generator) conversion(t *typ, depth int) string {
	from := g.scalarType((*typ).isReal)
	return g.convert(t, from, g.expr(from, depth))
}

func (g *generator) tick(t *typ, depth int) string {
	if g.quiet {
		return ""
	}
	return fmt.Sprintf("fz.Tick(r, %d, %s)", g.below(1000), g.expr(t, depth))
}

// partOfValue selects from a value that is in no variable.
func (g *generator) partOfValue(t *typ, depth int) string {
	holders := filter(g.aggregates, func(whole *typ) bool { return whole.encloses(t.is) })
	if len(holders) == 0 {
		return ""
	}
	whole := pick(g, holders...)
	value := &variable{place: place{text: "fz.Same(" + g.expr(whole, depth) + ")", typ: whole}}
	if whole.isPair() {
		value.text += ".Swapped().Swapped()"
	}
	p, _ := g.findAmong([]*variable{value}, t.is, anyPlace, depth)
	return p.text
}

func (g *generator) aggregate(t *typ, depth int) string {
	if t.kind == arrayKind && g.oneIn(3) {
		long := func(p place) bool { return p.typ.kind == sliceKind && p.typ.elem.is(t.elem) && p.length >= t.length }
		if p, ok := g.find(sliceOf(t.elem).is, long, 0); ok {
			return fmt.Sprintf("%s(%s[%d:])", t.name, p.text, g.below(p.length-t.length+1))
		}
	}
	literal := "(" + g.literal(t, func(t *typ) string { return g.operand(t, min(depth, 1)) }) + ")"
	if t.isPair() {
		return "fz.Same" + literal // gofmt would drop the parentheses, even where Go needs them
	}
	return literal
}

func (g *generator) condition(_ *typ, depth int) string {
	return g.choose(
		option{6, func() string { return g.comparison(depth) }},
		option{2, func() string { return fmt.Sprintf("(%s&%d == 0)", g.anyInteger(depth), 1<<g.below(4)) }},
		option{3, func() string {
			return fmt.Sprintf("(%s %s %s)", g.expr(boolType, depth), pick(g, "&&", "||", "&&", "||", "==", "!="), g.expr(boolType, depth))
		}},
		option{1, func() string { return "(!" + g.expr(boolType, depth) + ")" }},
		option{1, func() string {
			t := g.valueType()
			return fmt.Sprintf("(%s %s %s)", g.expr(t, depth), pick(g, "==", "!="), g.expr(t, 0))
		}},
		option{1, g.pointerComparison},
	)
}

func (g *generator) comparison(depth int) string {
	t := g.scalarType((*typ).isReal)
	x, y := g.either(g.expr(t, depth), g.operand(t, depth))
	return fmt.Sprintf("(%s %s %s)", x, pick(g, "<", "<=", ">", ">=", "<", ">", "==", "!="), y)
}

// either returns two operands in a random order, but most often as they are.
func (g *generator) either(x, y string) (string, string) {
	if g.oneIn(4) {
		return y, x
	}
	return x, y
}

func (g *generator) pointerComparison() string {
	among := g.visible(len(g.scope))
	p, ok := g.findPointee(among, (*typ).isValue, anyPlace)
	if !ok {
		return ""
	}
	q, _ := g.findPointee(among, p.typ.is, anyPlace)
	return fmt.Sprintf("(&%s %s &%s)", p.text, pick(g, "==", "!="), q.text)
}
