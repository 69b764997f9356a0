package frontend

import (
	"go/ast"
	"go/types"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// forStatement carries the loop's own variables as values, and declares them
// afresh in each iteration, as Go does.
func (l *lowerer) forStatement(s *ast.ForStmt, label string) {
	l.statement(s.Init, "")
	var own []*types.Var
	if init, ok := s.Init.(*ast.AssignStmt); ok {
		for _, target := range init.Lhs {
			if v := l.declaredBy(target); v != nil && l.NeedsMemory[v] {
				own = append(own, v)
			}
		}
	}
	current := func() []*ir.Value {
		var leaves []*ir.Value
		for _, v := range own {
			leaves = append(leaves, l.load(l.variables[v]).leaves...)
		}
		return leaves
	}
	l.branching++
	defer func() { l.branching-- }()
	l.b.Loop(current(), nil, func(loop *ir.Instr, carried []*ir.Value) {
		for _, v := range own {
			n := len(l.leavesOf(l.variables[v].typ))
			l.declare(v, value{leaves: carried[:n]})
			carried = carried[n:]
		}
		if s.Cond != nil {
			l.b.BreakUnless(l.scalar(s.Cond), loop)
		}
		l.loopBody(s.Body, label, loop)
		l.statement(s.Post, "")
		l.b.Continue(loop, current()...)
	})
}

func (l *lowerer) loopBody(body *ast.BlockStmt, label string, loop *ir.Instr) {
	b := l.b
	b.Block(nil, func(iteration *ir.Instr) {
		defer l.push(target{label, func() { b.Break(loop) }, func() { b.Break(iteration) }})()
		l.statements(body.List)
	})
}

func (l *lowerer) rangeStatement(s *ast.RangeStmt, label string) {
	// As for len, an array whose elements go unused need not even exist.
	var over value
	if t := l.arrayTypeOf(s.X); t != nil && isBlank(s.Value) && !l.hasCall(s.X) {
		over.typ = t
	} else {
		over = l.expr(s.X)
	}
	l.branching++
	defer func() { l.branching-- }()
	if over.call != nil {
		l.rangeOverFunc(s, label, over)
		return
	}
	l.sizeOf(over.typ) // refuses maps, strings and channels
	var n *ir.Value
	var elements sequence
	switch {
	case is[*types.Basic](over.typ):
		n = l.load(over).leaves[0]
	case isBlank(s.Value):
		n = l.length(over, false)
	default:
		// Loading copies an array, so the loop does not see its own writes.
		if over.addr == nil || !over.addr.From(ir.Table) {
			over = l.load(over)
		}
		elements = l.sequenceOf(over)
		n = elements.length
	}
	l.count(n, func(loop *ir.Instr, i *ir.Value) {
		values := []value{{leaves: []*ir.Value{i}}, {}}
		if !isBlank(s.Value) {
			values[1] = l.load(l.elementAt(elements.first, elements.elem, i))
		}
		l.assignRange(s, values)
		l.loopBody(s.Body, label, loop)
	})
}

// arrayTypeOf returns the type of an array or of a pointer to one, and else nil.
func (l *lowerer) arrayTypeOf(e ast.Expr) types.Type {
	if t := l.Info.TypeOf(e); t != nil && (is[*types.Array](t) || is[*types.Pointer](t)) {
		return l.typeOf(e)
	}
	return nil
}

func (l *lowerer) hasCall(e ast.Expr) bool {
	for node := range ast.Preorder(e) {
		if call, ok := node.(*ast.CallExpr); ok && l.Info.Types[call].Value == nil && !l.Info.Types[call.Fun].IsType() {
			return true
		}
	}
	return false
}

func (l *lowerer) assignRange(s *ast.RangeStmt, values []value) {
	l.assign([]ast.Expr{s.Key, s.Value}, func([]types.Type) []value { return values })
}
