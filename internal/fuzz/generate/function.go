package generate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A function is a top-level function, a method, an iterator or a closure. One is
// written where it is first called, so none is recursive.
type function struct {
	name      string
	typeParam *typ
	params    []param // a method's receiver comes first
	results   []*typ  // or what an iterator yields
	named     bool    // the results have names

	isKernel, isClosure, isMethod, isIterator bool

	changes bool   // it may write its caller's memory, or fault
	accord  accord // the threads that must call it together
	yields  int
	cost    int    // statements
	source  string // if it is at the top level
}

type passing uint8

const (
	byValue passing = iota
	byPointer
	bySlice
	byFunc // from the type to itself
)

type param struct {
	typ     *typ
	passing passing
}

const maxYields = 2

func (g *generator) chooseSignature(f *function) {
	for range 1 + g.below(3) {
		f.params = append(f.params, param{g.valueType(), pick(g, byValue, byValue, byValue, byValue, byPointer, byPointer, bySlice, byFunc)})
	}
	count := pick(g, 1, 1, 2, g.below(4))
	if f.isIterator {
		count = 1 + g.below(2)
	} else if !f.changes {
		count = 1
	}
	for range count {
		f.results = append(f.results, g.valueType())
	}
	f.named = count > 0 && !f.isIterator && g.oneIn(3)
}

// newFunction writes a function at the top level.
func (g *generator) newFunction(isIterator, changes bool) *function {
	defer g.enter()()
	g.context = context{nesting: g.nesting}
	f := &function{name: g.name("fn"), isIterator: isIterator, changes: changes}
	head := f.name
	switch receivers := filter(slices.Concat(g.scalars, g.aggregates), func(t *typ) bool { return t.isDeclared }); {
	case len(receivers) > 0 && g.oneIn(3):
		f.isMethod, f.params = true, []param{{pick(g, receivers...), pick(g, byValue, byPointer)}}
	case g.oneIn(3):
		f.typeParam, head = &typ{name: "T", kind: integerKind, bits: 32}, head+"[T fz.Integer]"
		if g.oneIn(4) {
			f.typeParam.kind, head = floatKind, f.name+"[T fz.Float]"
		}
		g.typeParam, f.params = f.typeParam, []param{{f.typeParam, byValue}}
	}
	g.chooseSignature(f)
	params, rest := g.definition(f)
	if f.isMethod {
		head, params = "("+params[0]+") "+head, params[1:]
	}
	f.source = fmt.Sprintf("func %s(r *fz.Tape, %s) %s\n", head, strings.Join(params, ", "), rest)
	g.declare("%s", f.source)
	g.functions = append(g.functions, f)
	return f
}

// dropUncalled removes the functions that were written for text that then went unused. The
// compiler must take those for host code, and refuse any table whose address they take.
func (g *generator) dropUncalled(kernel string) {
	reached := kernel
	for _, f := range slices.Backward(g.functions) { // each follows all that it calls
		if regexp.MustCompile(f.name + `\b`).MatchString(reached) {
			reached += f.source
		} else {
			g.declarations = slices.DeleteFunc(g.declarations, func(d string) bool { return d == f.source })
		}
	}
}

// definition returns a function's parameters, and all that follows them.
func (g *generator) definition(f *function) (params []string, rest string) {
	defer g.enter()()
	g.function, g.targets, g.accord, g.loops, g.blockStart = f, nil, f.accord, 0, len(g.scope)
	if !f.changes {
		g.frozen = len(g.scope)
	}
	budget, opening := g.budget, ""
	for _, p := range f.params {
		declaration, use := g.addParam(p, f.changes)
		params, opening = append(params, declaration), opening+use
	}
	results := list(len(f.results), func(i int) string {
		if !f.named {
			return f.results[i].name
		}
		v := g.addLocal(g.name("result"), f.results[i])
		v.shadowable = false
		return v.text + " " + v.typ.name
	})
	if f.isIterator {
		opening, g.blockStart = opening+g.observeBlock(), len(g.scope)
		rest = fmt.Sprintf("iter.Seq%s[%s] {\nreturn func(yield func(%[2]s) bool) {\n%s%s}\n}",
			strings.Repeat("2", len(f.results)-1), results, opening, g.body(g.lastYield))
	} else {
		rest = "(" + results + ") {\n" + opening + g.body(g.returnStatement) + "}"
	}
	f.cost = budget - g.budget
	return params, rest
}

// addParam brings a parameter into scope. A func is called at once, as all that
// it calls must be reached.
func (g *generator) addParam(p param, changes bool) (declaration, use string) {
	name, t := g.name("a"), p.typ
	memory := place{text: name, typ: t, space: firstParamSpace + space(g.names), writable: changes, addressable: true}
	switch p.passing {
	case byPointer:
		g.addPointer(name, memory)
		return name + " *" + t.name, ""
	case bySlice:
		memory.typ, memory.length = sliceOf(t), 1
		g.add(&variable{place: memory, movable: true})
		return name + " []" + t.name, ""
	case byFunc:
		return fmt.Sprintf("%s func(%s) %[2]s", name, t.name), g.addMapping(name, t)
	}
	g.addLocal(name, t)
	return name + " " + t.name, ""
}

// addMapping brings into scope a func from a type to itself, and calls it.
func (g *generator) addMapping(name string, t *typ) string {
	call := name + "(" + g.expr(t, 0) + ")"
	g.add(&variable{function: &function{name: name, isClosure: true, params: []param{{t, byValue}}, results: []*typ{t}, cost: 1}})
	return "r.Note(" + g.hash(t, call) + ")\n"
}

func (g *generator) returnStatement() string {
	f := g.function
	if f.isIterator || f.named && g.oneIn(2) {
		return "return\n"
	}
	return "return " + list(len(f.results), func(i int) string { return g.operand(f.results[i], 2) }) + "\n"
}

func (g *generator) yield() string {
	f := g.function
	if !f.isIterator || f.yields == maxYields {
		return ""
	}
	f.yields++
	stop := "!yield(" + list(len(f.results), func(i int) string { return g.operand(f.results[i], 1) }) + ")"
	if g.hazards && f.changes && g.oneIn(2) {
		stop += " && " + g.slip() + " == 0" // Go panics at the next yield
	}
	return fmt.Sprintf("if %s {\nr.Note(%d)\nreturn\n}\n", stop, g.below(1000))
}

// lastYield makes sure that an iterator yields, most often in a loop.
func (g *generator) lastYield() string {
	if g.function.yields == maxYields {
		return ""
	}
	i, trips := g.name("i"), g.trips(intType)
	g.addCounter(i, intType)
	return fmt.Sprintf("for %s := range %s + 1 {\nr.Note(uint64(%[1]s))\n%[3]s}\n", i, trips, g.yield())
}

// closure declares a func that uses the variables around it, and calls it.
func (g *generator) closure() string {
	f := &function{name: g.name("c"), isClosure: true, changes: g.function.changes && !g.oneIn(3)}
	if g.oneIn(6) {
		t := g.valueType()
		return fmt.Sprintf("%s := fz.Delay(%s)\n%s", f.name, g.expr(t, 1), g.addMapping(f.name, t))
	}
	if !g.canNest() {
		return ""
	}
	if f.changes && g.oneIn(2) {
		f.accord = g.accord
	}
	g.chooseSignature(f)
	params, rest := g.definition(f)
	g.budget += f.cost // the call pays
	call := g.callAlone(f)
	g.add(&variable{function: f})
	return fmt.Sprintf("%s := func(%s) %s\n%s", f.name, strings.Join(params, ", "), rest, call)
}
