package converge_test

import (
	"math/rand/v2"

	"github.com/anywarp/anywarp/internal/compiler/converge/convergetest"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/compiler/opt"
)

// A failure says what a random program does where one of its checks fails.
type failure int

const (
	fault    failure = iota
	logAndGo         // it writes the site and the operands to its log, and returns
	carryOn
)

const (
	blocks    = 2
	tableSize = 4
	logWords  = 3
)

// A generator builds a random kernel(setting int, table, results, log *int).
//
// A thread writes only its own slots, and reads another's only between two
// barriers, so there are no races as long as all threads wait in one place.
// Not every program keeps to that; the simulator says which do.
type generator struct {
	*ir.Builder
	*rand.Rand
	kernel  *ir.Kernel
	failure failure
	budget  int
	// Each program draws on only a few kinds of statement and of number, so that
	// one kind's effects do not always hide another's.
	statementKinds, numberKinds []int
	daring                      int // in thirds, how often it waits where threads have parted

	setting, table, results, log, shared *ir.Value
	block, thread, total                 *ir.Value // total points to the thread's running digest
	counters                             []*ir.Value
	exits                                []func()
	// scatter is how far threads may have parted: 0 not at all, 1 by warps, 2 by lanes.
	scatter int
}

func generate(seed uint64, w int, f failure) (*ir.Kernel, error) {
	k := &ir.Kernel{}
	g := &generator{Builder: ir.NewBuilder(&k.Func), Rand: rand.New(rand.NewPCG(seed, 0)), kernel: k, failure: f}
	k.Name, k.WarpSize, g.budget = "random", w, 3+g.IntN(16)
	k.Block = [][3]int{{2 * w, 1, 1}, {3 * w, 1, 1}, {2 * w, 1, 1}, {w + 3, 1, 1}, {w, 2, 1}, {w/2 + 1, 3, 2}, {w - 1, 1, 1}}[g.IntN(7)]
	// Every program has a way to wait and a way to part, and half have checks.
	g.statementKinds = g.Perm(16)[:3+g.IntN(6)]
	g.statementKinds = append(g.statementKinds, g.IntN(5), 7+g.IntN(6), 15-10*g.IntN(2))
	g.numberKinds, g.daring = g.Perm(13)[:2+g.IntN(4)], g.IntN(4)
	g.setting, g.table, g.results, g.log = g.Param(ir.I64), g.Param(ir.Ptr), g.Param(ir.Ptr), g.Param(ir.Ptr)
	g.block, g.thread = g.Convert(ir.I64, g.Pure(ir.BlockIndex, ir.U32, 0)), convergetest.ThreadNumber(g.Builder, k.Block)
	g.results = g.Element(g.results, g.block, 8*k.Threads())
	g.shared = g.Append(&ir.Instr{Op: ir.Shared, Imm: 8 * k.Threads()}, ir.Ptr)[0]
	g.total = g.Append(&ir.Instr{Op: ir.Local, Imm: 8}, ir.Ptr)[0]
	g.Store(g.total, g.thread)
	g.publish(g.shared)
	g.exits = []func(){func() { g.Return() }}
	g.Block(nil, func(self *ir.Instr) {
		g.within(func() { g.Break(self) }, func() {
			for g.budget > 0 {
				g.statement()
			}
			if g.IntN(2) > 0 { // which spares many programs from parking
				g.Append(&ir.Instr{Op: ir.Barrier})
			}
			g.publish(g.results)
		})
	})
	g.Return()
	return k, opt.Kernel(k, opt.AllChecks)
}

func (g *generator) statements() {
	for n := 1 + g.IntN(4); n > 0 && g.budget > 0; n-- {
		g.statement()
	}
}

func (g *generator) statement() {
	g.budget--
	allowed := func(scatter int) bool { return g.scatter <= scatter || g.IntN(3) < g.daring }
	switch choice := g.pick(g.statementKinds); {
	case choice < 2 && allowed(0):
		g.exchange(ir.Barrier, g.kernel.Threads())
	case choice == 2 && allowed(1):
		g.exchange(ir.WarpBarrier, g.kernel.WarpSize)
	case choice == 3 && allowed(1):
		g.mix(g.ballot(g.Op(ir.Lt, g.digest(), ir.Int(0))))
	case choice == 4 && allowed(1):
		g.mix(g.shuffle(g.digest()))
	case choice < 7:
		g.publish(g.someSlots())
	case choice < 9:
		g.branch(g.condition())
	case choice < 11:
		condition, _ := g.condition()
		g.If(condition, nil, func(*ir.Instr) { g.exit() }, nil)
	case choice < 13 && len(g.counters) < 3:
		g.loop()
	case choice == 13:
		g.Block(nil, func(self *ir.Instr) { g.within(func() { g.Break(self) }, g.statements) })
	default:
		g.lookUp(choice == 14)
	}
}

func (g *generator) pick(kinds []int) int { return kinds[g.IntN(len(kinds))] }

// hide returns v by way of the thread's number, which defeats the analysis.
func (g *generator) hide(v *ir.Value) *ir.Value {
	return g.Op(ir.Sub, g.Op(ir.Add, v, g.thread), g.thread)
}

func (g *generator) branch(condition *ir.Value, scatter int) {
	g.scattered(scatter, func() {
		g.If(condition, nil, func(*ir.Instr) { g.arm() }, func(*ir.Instr) {
			if g.IntN(3) == 0 {
				g.arm()
			}
		})
	})
}

func (g *generator) arm() {
	if g.statements(); g.IntN(4) == 0 {
		g.exit()
	}
}

func (g *generator) exit() {
	if g.mix(ir.Int(g.IntN(100))); g.IntN(3) == 0 {
		g.publish(g.someSlots())
	}
	g.exits[g.IntN(len(g.exits))]()
}

func (g *generator) within(exit, build func()) {
	g.exits = append(g.exits, exit)
	build()
	g.exits = g.exits[:len(g.exits)-1]
}

func (g *generator) scattered(scatter int, build func()) {
	outer := g.scatter
	g.scatter = max(outer, scatter)
	build()
	g.scatter = outer
}

func (g *generator) loop() {
	bound, scatter := g.number()
	bound = g.Op(ir.And, bound, ir.Int(3))
	steps := g.Loop([]*ir.Value{ir.Int(0)}, []ir.Type{ir.I64}, func(self *ir.Instr, carried []*ir.Value) {
		i := carried[0]
		leave, again := func() { g.Break(self, i) }, func() { g.Continue(self, g.Op(ir.Add, i, ir.Int(1))) }
		g.If(g.Op([]ir.Op{ir.Lt, ir.Ne}[g.IntN(2)], i, bound), nil, nil, func(*ir.Instr) { leave() })
		g.counters = append(g.counters, i)
		g.scattered(scatter*g.IntN(2), func() { g.within(leave, func() { g.within(again, g.statements) }) })
		g.counters = g.counters[:len(g.counters)-1]
		again()
	})
	if g.mix(steps[0]); g.IntN(3) == 0 {
		g.branch(g.Op(ir.Eq, steps[0], ir.Int(1)), scatter)
	}
}

// number returns a value, and how far threads really disagree on it.
func (g *generator) number() (v *ir.Value, scatter int) {
	switch choice := g.pick(g.numberKinds); {
	case choice == 0:
		v = g.block
	case choice == 1:
		v = g.Load(ir.I64, g.Element(g.table, g.block, 8))
	case choice == 2:
		v = g.hide(g.setting)
	case choice == 3 && g.scatter == 0:
		g.Append(&ir.Instr{Op: ir.Barrier})
		v = g.Load(ir.I64, g.shared)
		g.Append(&ir.Instr{Op: ir.Barrier})
	case choice == 4, choice == 5:
		v, scatter = g.Op(ir.Div, g.thread, ir.Int(g.kernel.WarpSize)), 1
	case choice == 6 && g.scatter < 2:
		v, scatter = g.ballot(g.Op(ir.Lt, g.digest(), ir.Int(0))), 1
	case choice == 7:
		v, scatter = g.Op(ir.Div, g.thread, ir.Int(1+g.IntN(g.kernel.WarpSize+3))), 2
	case choice == 8:
		v, scatter = g.Op(ir.Shr, g.digest(), ir.Const(ir.U32, 9)), 2
	case choice == 9:
		v, scatter = g.thread, 2
	default:
		v = g.setting
	}
	if len(g.counters) > 0 && g.IntN(2) == 0 {
		v = g.Op(ir.Add, v, g.counters[g.IntN(len(g.counters))])
	}
	return g.Op(ir.Xor, v, ir.Int(g.IntN(8))), scatter
}

func (g *generator) condition() (*ir.Value, int) {
	v, scatter := g.number()
	return g.Op(ir.Eq, g.Op(ir.And, v, ir.Int(1+g.IntN(3))), ir.Int(0)), scatter
}

// lookUp loads from the table, at an index that may be out of range. Either a
// jump or a check keeps the thread from that.
func (g *generator) lookUp(jumps bool) {
	index, scatter := g.number()
	index = g.Op(ir.Mul, g.Op(ir.Min, g.Op(ir.And, index, ir.Int(5)), ir.Int(tableSize)), g.Op(ir.Min, g.setting, ir.Int(1)))
	length := ir.Int(tableSize)
	if g.IntN(3) == 0 {
		length = g.hide(length)
	}
	if ok := g.Op(ir.Lt, index, length); jumps {
		g.If(ok, nil, nil, func(*ir.Instr) { g.exit() })
	} else {
		index = g.check(ok, index)
	}
	element := g.Load(ir.I64, g.Element(g.table, index, 8))
	if g.mix(element); g.IntN(2) == 0 {
		g.branch(g.Op(ir.Eq, g.Op(ir.And, element, ir.Int(1)), ir.Int(0)), scatter)
	}
}

// check returns the index to go on with.
func (g *generator) check(ok, index *ir.Value) *ir.Value {
	site := &ir.Site{Pos: ir.Pos{File: "random", Line: 1 + g.budget}}
	g.Pos = site.Pos
	switch g.failure {
	case fault:
		g.Check(site, ok, index, g.thread)
	case logAndGo:
		g.If(ok, nil, nil, func(*ir.Instr) {
			entry := g.Element(g.Element(g.log, g.block, 8*logWords*g.kernel.Threads()), g.thread, 8*logWords)
			for i, v := range []*ir.Value{ir.Int(site.Pos.Line), index, g.thread} {
				g.Store(g.Offset(entry, 8*i), v)
			}
			g.Return()
		})
	case carryOn:
		return g.Op(ir.Rem, index, ir.Int(tableSize))
	}
	return index
}

// exchange reads what a neighbour in the block or warp last published.
func (g *generator) exchange(barrier ir.Op, group int) {
	first := g.Op(ir.Sub, g.thread, g.Op(ir.Rem, g.thread, ir.Int(group)))
	other := g.Op(ir.Add, first, g.Op(ir.Rem, g.Op(ir.Add, g.thread, ir.Int(1+g.IntN(70))), ir.Int(group)))
	g.Append(&ir.Instr{Op: barrier})
	g.mix(g.Load(ir.I64, g.Element(g.someSlots(), g.Op(ir.Min, other, ir.Int(g.kernel.Threads()-1)), 8)))
	g.Append(&ir.Instr{Op: barrier})
}

func (g *generator) ballot(vote *ir.Value) *ir.Value {
	return g.Convert(ir.I64, g.Append(&ir.Instr{Op: ir.Ballot, Args: []*ir.Value{vote}}, ir.U64)[0])
}

// shuffle reads from the last lane that is running.
func (g *generator) shuffle(v *ir.Value) *ir.Value {
	lane := g.Op(ir.Sub, ir.Const(ir.U64, 63), g.Op(ir.LeadingZeros, g.Convert(ir.U64, g.ballot(ir.Truth(true)))))
	lane = g.Op(ir.And, g.Convert(ir.U32, lane), ir.Const(ir.U32, uint64(g.kernel.WarpSize-1)))
	return g.Convert(ir.I64, g.Append(&ir.Instr{Op: ir.Shuffle, Args: []*ir.Value{g.Convert(ir.U32, v), lane}}, ir.U32)[0])
}

func (g *generator) someSlots() *ir.Value { return []*ir.Value{g.results, g.shared}[g.IntN(2)] }

func (g *generator) publish(slots *ir.Value) { g.Store(g.Element(slots, g.thread, 8), g.digest()) }

func (g *generator) digest() *ir.Value { return g.Load(ir.I64, g.total) }

func (g *generator) mix(v *ir.Value) {
	g.Store(g.total, g.Op(ir.Mul, g.Op(ir.Xor, g.digest(), v), ir.Int(0x1e3779b97f4a7c15)))
}
