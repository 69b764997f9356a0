package generate

import (
	"fmt"
	"slices"
)

type kind uint8

const (
	boolKind kind = iota
	integerKind
	floatKind
	complexKind
	arrayKind
	structKind
	sliceKind
)

// A typ is a Go type. Two are the same if their names are.
type typ struct {
	name   string
	kind   kind
	bits   int
	signed bool
	elem   *typ // of an array or a slice, or a complex number's parts
	length int
	fields []field

	isDeclared bool   // by the program, so it can have methods
	hasBlank   bool   // has a field named _
	hasher     string // the function that hashes an aggregate, once there is one
}

type field struct {
	name string // the type's own, if it is embedded
	typ  *typ
}

func integer(name string, bits int) *typ {
	return &typ{name: name, kind: integerKind, bits: bits, signed: name[0] == 'i'}
}

var (
	boolType    = &typ{name: "bool"}
	intType     = integer("int", 64)
	int8Type    = integer("int8", 8)
	int16Type   = integer("int16", 16)
	int32Type   = integer("int32", 32)
	int64Type   = integer("int64", 64)
	uintType    = integer("uint", 64)
	uint8Type   = integer("uint8", 8)
	uint16Type  = integer("uint16", 16)
	uint32Type  = integer("uint32", 32)
	uint64Type  = integer("uint64", 64)
	float32Type = &typ{name: "float32", kind: floatKind, bits: 32}
	float64Type = &typ{name: "float64", kind: floatKind, bits: 64}

	unsignedTypes = []*typ{uint8Type, uint16Type, uint32Type, uint64Type, uintType}
	wordTypes     = []*typ{int32Type, uint32Type, int64Type, uint64Type, intType, uintType}
	integerTypes  = slices.Concat(unsignedTypes, []*typ{int8Type, int16Type, int32Type, int64Type, intType, integer("uintptr", 64)})
	complexTypes  = []*typ{
		{name: "complex64", kind: complexKind, elem: float32Type},
		{name: "complex128", kind: complexKind, elem: float64Type},
	}
)

func sliceOf(elem *typ) *typ { return &typ{name: "[]" + elem.name, kind: sliceKind, elem: elem} }

func arrayOf(n int, elem *typ) *typ {
	return &typ{name: fmt.Sprintf("[%d]%s", n, elem.name), kind: arrayKind, elem: elem, length: n}
}

func (t *typ) is(u *typ) bool   { return t.name == u.name }
func (t *typ) isInteger() bool  { return t.kind == integerKind }
func (t *typ) isReal() bool     { return t.kind == integerKind || t.kind == floatKind }
func (t *typ) isNumber() bool   { return t.isReal() || t.kind == complexKind }
func (t *typ) isValue() bool    { return t.kind != sliceKind }
func (t *typ) isPair() bool     { return t.kind == structKind && !t.isDeclared }
func (t *typ) isSequence() bool { return t.kind == arrayKind || t.kind == sliceKind }

// holds reports whether t, or some part of it, is wanted.
func (t *typ) holds(wanted func(*typ) bool) bool { return wanted(t) || t.encloses(wanted) }

func (t *typ) encloses(wanted func(*typ) bool) bool {
	return t.isSequence() && t.elem.holds(wanted) || slices.ContainsFunc(t.fields, func(f field) bool { return f.typ.holds(wanted) })
}

// size counts the scalars in a value.
func (t *typ) size() (n int) {
	if t.kind == arrayKind {
		return t.length * t.elem.size()
	}
	for _, f := range t.fields {
		n += f.typ.size()
	}
	return max(n, 1)
}

// chooseTypes picks a few types, so that values of the same one meet often.
func (g *generator) chooseTypes() {
	for range 2 + g.below(3) {
		g.scalars = append(g.scalars, g.perhapsNamed(pick(g, integerTypes...)))
	}
	for range pick(g, 0, 0, 1, 1, 2, 4) {
		g.scalars = append(g.scalars, g.perhapsNamed(pick(g, float32Type, float64Type)))
	}
	if g.oneIn(6) {
		g.scalars = append(g.scalars, pick(g, complexTypes...))
	}
	if g.oneIn(2) {
		g.scalars = append(g.scalars, boolType)
	}
	for range 1 + g.below(4) {
		g.aggregates = append(g.aggregates, g.newAggregate())
	}
}

func (g *generator) perhapsNamed(t *typ) *typ {
	if !g.oneIn(5) {
		return t
	}
	named := *t
	named.name, named.isDeclared = g.name("N"), true
	g.declare("type %s %s\n", named.name, t.name)
	return &named
}

func (g *generator) newAggregate() *typ {
	switch g.below(7) {
	case 0, 1, 2:
		elem := g.smallType(4)
		return g.perhapsNamed(arrayOf(pick(g, 1, 2, 3, 4, 4, 5, max(8/elem.size(), 2)), elem))
	case 3:
		a, b := g.smallType(4), g.smallType(4)
		return &typ{name: fmt.Sprintf("fz.Pair[%s, %s]", a.name, b.name), kind: structKind, fields: []field{{"First", a}, {"Second", b}}}
	}
	t, body := &typ{name: g.name("S"), kind: structKind, isDeclared: true}, ""
	for i := range 1 + g.below(4) {
		f := field{g.name("f"), g.smallType(5)}
		if i == 0 && f.typ.isDeclared {
			f.name = f.typ.name
		} else {
			body += f.name + " "
		}
		t.fields, body = append(t.fields, f), body+f.typ.name+"\n"
		if g.oneIn(8) {
			t.hasBlank, body = true, body+"_ "+pick(g, "int8", "float32", "struct{}", "[0]int64")+"\n"
		}
	}
	g.declare("type %s struct {\n%s}\n", t.name, body)
	return t
}

// smallType returns one of the program's types, with at most so many scalars.
func (g *generator) smallType(most int) *typ {
	return pick(g, filter(slices.Concat(g.scalars, g.aggregates), func(t *typ) bool { return t.size() <= most })...)
}

// scalarType returns a wanted type, if it can one of those that the program favours.
func (g *generator) scalarType(wanted func(*typ) bool) *typ {
	if g.typeParam != nil && wanted(g.typeParam) && g.oneIn(2) {
		return g.typeParam
	}
	if favoured := filter(g.scalars, wanted); len(favoured) > 0 && !g.oneIn(8) {
		return pick(g, favoured...)
	}
	return pick(g, filter(integerTypes, wanted)...)
}

func (g *generator) valueType() *typ {
	if g.oneIn(4) {
		return pick(g, g.aggregates...)
	}
	return g.scalarType((*typ).isValue)
}

func (g *generator) chooseTables() {
	for range g.below(3) {
		t := pick(g, pick(g, g.aggregates...), arrayOf(2+g.below(11), g.smallType(4)))
		table := place{text: g.name("table"), typ: t, space: tableSpace, addressable: true}
		literal := g.literal(t, g.constant)
		if t.kind == arrayKind && !t.isDeclared && g.oneIn(3) {
			table.typ, table.length = sliceOf(t.elem), t.length
			literal = table.typ.name + "{" + list(t.length, func(int) string { return g.constant(t.elem) }) + "}"
		}
		g.declare("var %s = %s\n", table.text, literal)
		g.tables = append(g.tables, &variable{place: table})
	}
}
