package main

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// An outline is a declaration's type, in a form that can be compared between two records.
type outline struct {
	spelling string
	accepts  [][]string // for each type parameter, the terms of its constraint; nil for every type
}

// lostTo says what a program could do with o that it cannot with now, if anything.
func (o outline) lostTo(now outline) string {
	if o.spelling != now.spelling || len(o.accepts) != len(now.accepts) {
		return fmt.Sprintf("changed from %s to %s", o.spelling, now.spelling)
	}
	for i, allowed := range now.accepts {
		if allowed != nil && o.accepts[i] == nil {
			return fmt.Sprintf("type parameter %d no longer takes every type", i+1)
		}
		for _, term := range o.accepts[i] {
			if allowed != nil && !covers(allowed, term) {
				return fmt.Sprintf("type parameter %d no longer takes %s", i+1, term)
			}
		}
	}
	return ""
}

func covers(terms []string, term string) bool {
	return slices.Contains(terms, term) || slices.Contains(terms, "~"+term)
}

// outlines returns those of a package's declarations, methods and fields, by name.
func outlines(p *types.Package) map[string]outline {
	all := map[string]outline{}
	for _, name := range p.Scope().Names() {
		object := p.Scope().Lookup(name)
		if signature, ok := object.Type().(*types.Signature); ok {
			all[name] = generic(spell(signature), signature.TypeParams())
			continue
		}
		t, ok := object.Type().(*types.Named)
		if !ok || t.Obj() != object {
			all[name] = outline{spelling: spell(object.Type())}
			continue
		}
		member := func(o types.Object) { all[name+"."+o.Name()] = outline{spelling: spell(o.Type())} }
		for m := range t.Methods() {
			member(m)
		}
		body := ""
		switch u := t.Underlying().(type) {
		case *types.Struct:
			for f := range u.Fields() {
				if f.Exported() {
					member(f)
				}
			}
		case *types.Interface:
			for m := range u.Methods() {
				member(m)
			}
			// Users' generic code relies on what a constraint leaves out, so it may not widen either.
			body = strings.Join(terms(u), " | ")
		case *types.Basic: // apidiff knows which may grow
		default:
			body = spell(u)
		}
		all[name] = generic(body, t.TypeParams())
	}
	return all
}

func generic(spelling string, parameters *types.TypeParamList) outline {
	o := outline{spelling: spelling}
	for p := range parameters.TypeParams() {
		constraint := p.Constraint().Underlying().(*types.Interface)
		allowed := terms(constraint)
		o.accepts = append(o.accepts, allowed)
		if allowed == nil && constraint.IsComparable() {
			o.spelling += fmt.Sprintf(" with a comparable %s", spell(p))
		}
		for m := range constraint.Methods() {
			o.spelling += fmt.Sprintf(" with %s.%s %s", spell(p), m.Name(), spell(m.Type()))
		}
	}
	return o
}

// terms returns the types that a constraint lists, sorted, or nil if it lists none.
func terms(t types.Type) (all []string) {
	if union, ok := t.(*types.Union); ok {
		for term := range union.Terms() {
			if term.Tilde() {
				all = append(all, "~"+spell(term.Type()))
			} else {
				all = append(all, terms(term.Type())...)
			}
		}
		slices.Sort(all)
		return slices.Compact(all)
	}
	constraint, ok := t.Underlying().(*types.Interface)
	if !ok {
		return []string{spell(t)}
	}
	for embedded := range constraint.EmbeddedTypes() {
		if more := terms(embedded); all == nil {
			all = more
		} else if more != nil {
			all = slices.DeleteFunc(all, func(term string) bool { return !covers(more, term) })
		}
	}
	return all
}

// spell leaves out the names of parameters, and numbers the type parameters, as renaming either breaks nothing.
func spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.TypeParam:
		return fmt.Sprintf("T%d", t.Index()+1)
	case *types.Pointer:
		return "*" + spell(t.Elem())
	case *types.Slice:
		return "[]" + spell(t.Elem())
	case *types.Map:
		return "map[" + spell(t.Key()) + "]" + spell(t.Elem())
	case *types.Tuple:
		var each []string
		for v := range t.Variables() {
			each = append(each, spell(v.Type()))
		}
		return strings.Join(each, ", ")
	case *types.Signature:
		dots := ""
		if t.Variadic() {
			dots = "..."
		}
		return fmt.Sprintf("func(%s%s) (%s)", spell(t.Params()), dots, spell(t.Results()))
	case *types.Named:
		name := t.Obj().Name()
		if p := t.Obj().Pkg(); p != nil {
			name = p.Name() + "." + name
		}
		for argument := range t.TypeArgs().Types() {
			name += "[" + spell(argument) + "]"
		}
		return name
	default:
		return types.TypeString(t, (*types.Package).Name)
	}
}
