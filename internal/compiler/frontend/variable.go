package frontend

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
)

// declare gives a new variable its first value. One that never changes is that
// value itself, which keeps constants and funcs known.
func (l *lowerer) declare(v *types.Var, initial value) {
	initial.typ = l.substitute(v.Type(), l.typeArgs)
	l.sizeOf(initial.typ) // refuses an interface
	if l.NeedsMemory[v] {
		initial = l.spill(initial)
	}
	l.variables[v] = initial
}

func (l *lowerer) declareZero(v *types.Var) {
	t := l.substitute(v.Type(), l.typeArgs)
	switch {
	case l.NeedsMemory[v]:
		l.variables[v] = l.allocate(t)
		l.clear(l.variables[v])
	case isFunc(t):
		l.variables[v] = l.nilFunc(t)
	default:
		l.variables[v] = l.zero(t)
	}
}

func (l *lowerer) lookUp(v *types.Var) value {
	for f := l.frame; f != nil; f = f.parent {
		if found, ok := f.variables[v]; ok {
			return found
		}
	}
	l.fail("a function that the host passes cannot capture variables, and this one captures %s; "+
		"make it a constant, or pass it as an argument", v.Name())
	return value{}
}

func (l *lowerer) declaration(decl *ast.GenDecl) {
	if decl.Tok != token.VAR {
		return
	}
	for _, spec := range decl.Specs {
		spec := spec.(*ast.ValueSpec)
		var names []ast.Expr
		for _, name := range spec.Names {
			names = append(names, name)
		}
		if len(spec.Values) > 0 {
			l.assign(names, func(want []types.Type) []value { return l.evalAll(want, spec.Values) })
			continue
		}
		for _, name := range spec.Names {
			l.declareZero(l.Info.Defs[name].(*types.Var))
		}
	}
}

func (l *lowerer) assignment(s *ast.AssignStmt) {
	if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
		l.assign(s.Lhs, func(want []types.Type) []value { return l.evalAll(want, s.Rhs) })
		return
	}
	op := s.Tok - token.ADD_ASSIGN + token.ADD
	to := l.destinationOf(s.Lhs[0])
	operand := l.rightTerm(op, s.Rhs[0])
	to.check()
	l.at(s.TokPos)
	l.store(to.place, l.arithmetic(op, term{value: l.load(to.place)}, operand))
}

func (l *lowerer) increment(s *ast.IncDecStmt) {
	op := token.ADD
	if s.Tok == token.DEC {
		op = token.SUB
	}
	place := l.expr(s.X)
	one := l.constant(place.typ, constant.MakeInt64(1))
	l.store(place, l.arithmetic(op, term{value: l.load(place)}, term{value: one}))
}

// assign finds every place, then evaluates every value, and only then writes.
// A target may also be blank, or a variable that it declares.
func (l *lowerer) assign(targets []ast.Expr, evaluate func(want []types.Type) []value) {
	places, want := make([]destination, len(targets)), make([]types.Type, len(targets))
	for i, target := range targets {
		switch {
		case isBlank(target):
		case l.declaredBy(target) != nil:
			if t := l.declaredBy(target).Type(); t != types.Typ[types.Invalid] {
				want[i] = l.substitute(t, l.typeArgs) // otherwise the value will name the cause
			}
		default:
			places[i] = l.destinationOf(target)
			want[i] = places[i].place.typ
		}
	}
	values := evaluate(want)
	for i, target := range targets {
		switch {
		case isBlank(target):
		case places[i].place.addr != nil:
			places[i].check()
			l.store(places[i].place, values[i])
		default:
			l.at(target.Pos())
			l.declare(l.declaredBy(target), values[i])
		}
	}
}

func (l *lowerer) declaredBy(target ast.Expr) *types.Var {
	name, _ := target.(*ast.Ident)
	v, _ := l.Info.Defs[name].(*types.Var)
	return v
}

func isBlank(e ast.Expr) bool {
	name, ok := ast.Unparen(e).(*ast.Ident)
	return e == nil || ok && name.Name == "_"
}
