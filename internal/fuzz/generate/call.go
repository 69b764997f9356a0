package generate

import (
	"fmt"
	"slices"
	"strings"
)

// callable returns the functions that there is room to inline here.
func (g *generator) callable(isIterator, changes bool) []*function {
	all := slices.Clone(g.functions)
	for _, v := range g.scope {
		if v.function != nil {
			all = append(all, v.function, v.function)
		}
	}
	return filter(all, func(f *function) bool {
		return f.isIterator == isIterator && (changes || !f.changes) && f.accord <= g.accord && f.cost<<g.loops <= g.budget
	})
}

// callee returns a function to call, old or new.
func (g *generator) callee(isIterator, changes bool) *function {
	if old := g.callable(isIterator, changes); len(old) > 0 && !g.oneIn(3) {
		return pick(g, old...)
	}
	f := g.newFunction(isIterator, changes)
	g.budget += f.cost // the call pays
	return f
}

// call returns a call, and the types of its results.
func (g *generator) call(f *function, depth int) (text string, results []*typ) {
	g.budget -= f.cost << g.loops
	instance := func(t *typ) *typ { return t }
	if f.typeParam != nil {
		argument := pick(g, float32Type, float64Type)
		if f.typeParam.isInteger() {
			argument = g.scalarType((*typ).isInteger)
		}
		instance = func(t *typ) *typ {
			if t == f.typeParam {
				return argument
			}
			return t
		}
	}
	for _, t := range f.results {
		results = append(results, instance(t))
	}
	var args []string
	for _, p := range f.params {
		args = append(args, g.argument(instance(p.typ), p.passing, f.changes, depth))
	}
	name := f.name
	switch {
	case f.isClosure:
	case f.isMethod && g.oneIn(4):
		name = "(" + strings.Repeat("*", int(f.params[0].passing)) + f.params[0].typ.name + ")." + name
		args = slices.Insert(args, 1, "r")
	case f.isMethod:
		name, args[0] = g.receiver(f)+"."+name, "r"
	default:
		args = slices.Insert(args, 0, "r")
	}
	return name + "(" + strings.Join(args, ", ") + ")", results
}

// receiver returns an operand that Go may have to follow, or take the address of.
func (g *generator) receiver(f *function) string {
	self := f.params[0]
	if p, ok := g.findPointee(g.visible(len(g.scope)), self.typ.is, func(p place) bool { return p.writable || !f.changes }); ok {
		return g.selector(p)
	}
	return "new(" + g.expr(self.typ, 1) + ")"
}

func (g *generator) argument(t *typ, passing passing, changes bool, depth int) string {
	suits := func(p place) bool { return p.writable || !changes }
	switch among := g.visible(len(g.scope)); passing {
	case byPointer:
		if p, ok := g.findPointee(among, t.is, suits); ok {
			return "&" + p.text
		}
		return "new(" + g.expr(t, depth) + ")"
	case bySlice:
		if s, ok := g.findSlice(among, t.is, suits); ok {
			return s.text
		}
		return g.sliceLiteral(t).text
	case byFunc:
		defer g.enter()()
		name := g.name("a")
		g.addLocal(name, t)
		return fmt.Sprintf("func(%s %s) %[2]s { return %s }", name, t.name, g.expr(t, 1))
	}
	return g.operand(t, depth)
}

// callFor returns an expression of type t that depends on a call.
func (g *generator) callFor(t *typ, depth int) string {
	if g.quiet || !t.isReal() || !g.canNest() || len(g.callable(false, false)) == 0 && !g.oneIn(4) {
		return ""
	}
	call, results := g.call(g.callee(false, false), min(depth, 1))
	if results[0].isReal() {
		return g.convert(t, results[0], call)
	}
	return t.name + "(" + g.hash(results[0], call) + ")"
}

func (g *generator) callStatement() string {
	if !g.canNest() {
		return ""
	}
	return g.callAlone(g.callee(false, g.function.changes))
}

// callAlone writes a statement that does nothing but call, and name the results.
func (g *generator) callAlone(f *function) string {
	call, results := g.call(f, 2)
	if len(results) == 0 {
		return call + "\n"
	}
	return list(len(results), func(i int) string { return g.addLocal(g.name("v"), results[i]).text }) + " := " + call + "\n"
}

// methodValue binds a receiver now, and calls after it may have changed.
func (g *generator) methodValue() string {
	methods := filter(g.callable(false, g.function.changes), func(f *function) bool { return f.isMethod })
	if len(methods) == 0 {
		return ""
	}
	method := pick(g, methods...)
	bound := *method
	bound.name, bound.isMethod, bound.params = g.name("m"), false, method.params[1:]
	text := fmt.Sprintf("%s := %s.%s\n%s", bound.name, g.receiver(method), method.name, g.assignment())
	g.add(&variable{function: &bound})
	return text + g.callAlone(&bound)
}
