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
	over := l.expr(s.X)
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

func (l *lowerer) assignRange(s *ast.RangeStmt, values []value) {
	l.assign([]ast.Expr{s.Key, s.Value}, func([]types.Type) []value { return values })
}

// rangeOverFunc passes the loop's body to the iterator as its yield function.
// A jump out of the loop must let the iterator finish first, so the body
// records which jump it wants and returns false, and the jump is made afterwards.
func (l *lowerer) rangeOverFunc(s *ast.RangeStmt, label string, iterator value) {
	b, home, outer := l.b, l.frame, l.jumps
	wanted := l.spill(l.zero(types.Typ[types.Int]))
	var results []value
	for v := range l.results.Variables() {
		if !isFunc(v.Type()) {
			results = append(results, l.allocate(v.Type()))
		}
	}
	var deferred []func()

	yield := func(args []value) []value {
		defer l.enter(home)()
		defer func() { home.jumps = outer }()
		more := b.Block([]ir.Type{ir.Bool}, func(body *ir.Instr) {
			stop := func() { b.Break(body, ir.Truth(false)) }
			next := func() { b.Break(body, ir.Truth(true)) }
			postpone := func(jump func()) func() {
				if jump == nil {
					return nil
				}
				return func() {
					deferred = append(deferred, jump)
					b.Store(wanted.addr, ir.Int(len(deferred)))
					stop()
				}
			}
			home.targets = nil
			for _, t := range outer.targets {
				home.targets = append(home.targets, target{t.label, postpone(t.breakOut), postpone(t.continueOn)})
			}
			home.targets = append(home.targets, target{label, stop, next})
			home.leave = func(values []value) {
				if len(values) != len(results) {
					l.refuse("a func returned from inside a loop", "return it after the loop")
				}
				for i, v := range values {
					l.store(results[i], v)
				}
				postpone(func() { outer.leave(l.loadAll(results)) })()
			}
			l.assignRange(s, args)
			l.statements(s.Body.List)
			next()
		})
		return []value{scalarValue(types.Typ[types.Bool], more[0])}
	}

	l.at(s.Pos())
	iterator.call([]value{{typ: signatureOf(iterator).Params().At(0).Type(), call: yield}})
	for i, jump := range deferred {
		b.If(b.Op(ir.Eq, l.load(wanted).leaves[0], ir.Int(i+1)), nil, func(*ir.Instr) { jump() }, nil)
	}
}

func (l *lowerer) loadAll(places []value) []value {
	values := make([]value, len(places))
	for i, place := range places {
		values[i] = l.load(place)
	}
	return values
}
