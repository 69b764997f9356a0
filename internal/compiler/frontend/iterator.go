package frontend

import (
	"go/ast"
	"go/types"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// noJump is what a loop's body wants after a plain break. Until it stops it
// wants 0, and other jumps are numbered from 1.
const noJump = -1

// rangeOverFunc passes the loop's body to the iterator as its yield function.
// A jump out of the loop must let the iterator finish first, so the body
// records which jump it wants and returns false, and the jump is made afterwards.
func (l *lowerer) rangeOverFunc(s *ast.RangeStmt, label string, iterator value) {
	b, home, outer := l.b, l.frame, l.jumps
	wanted := l.spill(l.zero(types.Typ[types.Int]))
	results := l.resultPlaces()
	var deferred []func()

	yield := func(args []value) []value {
		mayBeLate := !l.trusted
		defer l.enter(home)()
		if l.at(s.Pos()); mayBeLate {
			l.check(ir.LateYield, b.Op(ir.Eq, l.load(wanted).leaves[0], ir.Int(0)), ir.Int(0), ir.Int(0))
		}
		defer func() { home.jumps = outer }()
		more := b.Block([]ir.Type{ir.Bool}, func(body *ir.Instr) {
			stop := func(jump int) {
				b.Store(wanted.addr, ir.Int(jump))
				b.Break(body, ir.Truth(false))
			}
			next := func() { b.Break(body, ir.Truth(true)) }
			postpone := func(jump func()) func() {
				if jump == nil {
					return nil
				}
				return func() {
					deferred = append(deferred, jump)
					stop(len(deferred))
				}
			}
			home.targets = nil
			for _, t := range outer.targets {
				home.targets = append(home.targets, target{t.label, postpone(t.breakOut), postpone(t.continueOn)})
			}
			home.targets = append(home.targets, target{label, func() { stop(noJump) }, next})
			home.leave = func(values []value) {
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

// resultPlaces returns where the current function's results wait for an iterator to finish.
func (l *lowerer) resultPlaces() []value {
	places := make([]value, l.results.Len())
	for i := range places {
		if t := l.results.At(i).Type(); l.named != nil && l.lookUp(l.named[i]).addr != nil {
			places[i] = l.lookUp(l.named[i])
		} else if !isFunc(t) {
			places[i] = l.allocate(t)
		}
	}
	return places
}

func (l *lowerer) loadAll(places []value) []value {
	values := make([]value, len(places))
	for i, place := range places {
		values[i] = l.load(place)
	}
	return values
}
