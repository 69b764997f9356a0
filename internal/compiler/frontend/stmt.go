package frontend

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// jumps says where break, continue and return lead from the current point.
type jumps struct {
	targets []target // innermost last
	leave   func(results []value)
}

// A target is a loop or a switch. Its funcs lower a jump at the current point.
type target struct {
	label      string
	breakOut   func()
	continueOn func() // nil for a switch
}

func (l *lowerer) statements(list []ast.Stmt) {
	for _, s := range list {
		l.statement(s, "")
	}
}

func (l *lowerer) statement(s ast.Stmt, label string) {
	if s == nil {
		return
	}
	l.at(s.Pos())
	switch s := s.(type) {
	case *ast.BlockStmt:
		l.statements(s.List)
	case *ast.LabeledStmt:
		l.statement(s.Stmt, s.Label.Name)
	case *ast.ExprStmt:
		if call, ok := ast.Unparen(s.X).(*ast.CallExpr); ok {
			l.callExpr(call)
		} else {
			l.expr(s.X)
		}
	case *ast.DeclStmt:
		l.declaration(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		l.assignment(s)
	case *ast.IncDecStmt:
		l.increment(s)
	case *ast.IfStmt:
		l.ifStatement(s)
	case *ast.SwitchStmt:
		l.switchStatement(s, label)
	case *ast.ForStmt:
		l.forStatement(s, label)
	case *ast.RangeStmt:
		l.rangeStatement(s, label)
	case *ast.BranchStmt:
		l.branchStatement(s)
	case *ast.ReturnStmt:
		l.returnStatement(s)
	case *ast.GoStmt:
		l.refuse("go statements", "launch more threads")
	case *ast.DeferStmt:
		l.refuse("defer", "make the call before each return")
	case *ast.SelectStmt, *ast.SendStmt:
		l.refuse("channels", "use shared memory and Sync, or atomics")
	case *ast.TypeSwitchStmt:
		l.refuse("type switches", "write one function for each type")
	}
}

// branch builds an If. It lowers even an arm that cannot run, so that the
// subset does not depend on what happens to be constant on one device.
func (l *lowerer) branch(condition *ir.Value, results []ir.Type, then, otherwise ir.Body) []*ir.Value {
	l.branching++
	defer func() { l.branching-- }()
	if condition.IsConst {
		l.b.Discard(func() { l.b.If(ir.Truth(condition.Is(0)), results, then, otherwise) })
	}
	return l.b.If(condition, results, then, otherwise)
}

func (l *lowerer) ifStatement(s *ast.IfStmt) {
	l.statement(s.Init, "")
	then := func(*ir.Instr) { l.statements(s.Body.List) }
	otherwise := func(*ir.Instr) { l.statement(s.Else, "") }
	if outcome, ok := l.settled(s.Cond); ok {
		l.b.If(ir.Truth(outcome), nil, then, otherwise)
	} else {
		l.branch(l.scalar(s.Cond), nil, then, otherwise)
	}
}

// settled returns the outcome of a condition that Go constants alone decide.
// What it rules out, such as a debugging print, is never reached.
func (l *lowerer) settled(condition ast.Expr) (outcome, ok bool) {
	if c := l.Info.Types[condition].Value; c != nil && c.Kind() == constant.Bool {
		return constant.BoolVal(c), true
	}
	if e, isBinary := ast.Unparen(condition).(*ast.BinaryExpr); isBinary && (e.Op == token.LAND || e.Op == token.LOR) {
		outcome, ok = l.settled(e.X)
		return outcome, ok && outcome == (e.Op == token.LOR)
	}
	return false, false
}

// switchStatement nests one block for each clause. The tests are innermost,
// and breaking from a clause's block arrives at its body.
func (l *lowerer) switchStatement(s *ast.SwitchStmt, label string) {
	l.statement(s.Init, "")
	tag := scalarValue(types.Typ[types.Bool], ir.Truth(true))
	if s.Tag != nil {
		tag = l.eval(s.Tag)
	}
	l.branching++
	defer func() { l.branching-- }()
	b, clauses := l.b, s.Body.List
	entries := make([]*ir.Instr, len(clauses))
	b.Block(nil, func(exit *ir.Instr) {
		defer l.push(target{label: label, breakOut: func() { b.Break(exit) }})()
		var nest func(i int)
		nest = func(i int) {
			if i < 0 {
				l.dispatch(tag, clauses, entries, exit)
				return
			}
			b.Block(nil, func(entry *ir.Instr) {
				entries[i] = entry
				nest(i - 1)
			})
			body := clauses[i].(*ast.CaseClause).Body
			if l.statements(body); !fallsThrough(body) {
				b.Break(exit)
			}
		}
		nest(len(clauses) - 1)
	})
}

func (l *lowerer) dispatch(tag value, clauses []ast.Stmt, entries []*ir.Instr, otherwise *ir.Instr) {
	for i, clause := range clauses {
		cases := clause.(*ast.CaseClause).List
		if cases == nil {
			otherwise = entries[i]
		}
		for _, e := range cases {
			l.b.If(l.equal(tag, l.evalAs(tag.typ, e)), nil, func(*ir.Instr) { l.b.Break(entries[i]) }, nil)
		}
	}
	l.b.Break(otherwise)
}

func fallsThrough(body []ast.Stmt) bool {
	return slices.ContainsFunc(body, func(s ast.Stmt) bool {
		jump, ok := s.(*ast.BranchStmt)
		return ok && jump.Tok == token.FALLTHROUGH
	})
}

// push makes t the innermost target, until the function that it returns is called.
func (l *lowerer) push(t target) (pop func()) {
	f, outer := l.frame, l.targets
	f.targets = append(slices.Clip(outer), t)
	return func() { f.targets = outer }
}

func (l *lowerer) branchStatement(s *ast.BranchStmt) {
	if s.Tok == token.GOTO {
		l.refuse("goto", "use a labelled break or continue")
	}
	for _, t := range slices.Backward(l.targets) {
		switch {
		case s.Label != nil && s.Label.Name != t.label:
		case s.Tok == token.BREAK:
			t.breakOut()
			return
		case s.Tok == token.CONTINUE && t.continueOn != nil:
			t.continueOn()
			return
		}
	}
}

func (l *lowerer) returnStatement(s *ast.ReturnStmt) {
	var results []value
	if len(s.Results) == 0 {
		for _, v := range l.named {
			results = append(results, l.load(l.lookUp(v)))
		}
	} else {
		var want []types.Type
		for v := range l.results.Variables() {
			want = append(want, v.Type())
		}
		results = l.evalAll(want, s.Results)
		for i, v := range l.named {
			if place := l.lookUp(v); place.addr != nil {
				l.store(place, results[i]) // a pointer or an iterator may yet see it
			}
		}
	}
	// A func is no run-time value, so no branch can choose it, and what it
	// captures must be in scope after the call.
	if l.branching > l.outside && slices.ContainsFunc(results, func(v value) bool { return v.call != nil }) {
		l.refuse("a func returned from inside a loop or a branch", "return one func at the end, and branch inside it")
	}
	l.returned = true
	l.leave(results)
}
