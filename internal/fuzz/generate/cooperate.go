package generate

import (
	"fmt"
	"slices"

	"github.com/anywarp/anywarp/internal/fuzz/harness/prelude"
)

// An accord is a group of threads that agree: on a value, or on coming to a
// place. Threads that have returned or faulted do not count.
type accord uint8

const (
	byThread accord = iota
	byWarp
	byBlock
)

// shared holds the element types of the block's shared arrays.
type shared struct {
	board   *typ // has an element for each thread, which others may read between barriers
	counter *typ // is for atomics
}

// shareMemory gives all shared memory a value, before any thread can stop.
func (g *generator) shareMemory() string {
	g.shared = shared{board: g.smallType(6), counter: pick(g, slices.Concat(wordTypes, []*typ{float32Type, float64Type})...)}
	own := place{text: "ownShared", typ: sliceOf(pick(g, g.smallType(1), pick(g, wordTypes...))), space: sharedSpace, writable: true, length: 4}
	text := fmt.Sprintf(`board := simt.Shared[%s](t, t.BlockSize())
counters := simt.Shared[%s](t, 4)
ownShared := simt.Shared[%s](t, 4*t.BlockSize())[4*t.Index():][:4:4]
clear(ownShared)
board[t.Index()] = %s
if t.Index() < 4 {
counters[t.Index()] = 9
}
t.Sync()
`, g.shared.board.name, g.shared.counter.name, own.typ.elem.name, g.expr(g.shared.board, 1))
	g.add(&variable{place: own})
	return text
}

// agreed returns an int from 0 to 3 on which the given threads agree.
func (g *generator) agreed(among accord) string {
	text := fmt.Sprintf("int(salt>>%d) + %s", g.below(60), pick(g, "t.Block()", "t.Block()", "t.Blocks()"))
	if among == byWarp && g.oneIn(2) {
		text += " + t.Warp()"
	} else if among == byWarp {
		text += " + bits.OnesCount64(t.Ballot(" + g.expr(boolType, 1) + "))"
	}
	if counters := filter(g.visible(len(g.scope)), func(v *variable) bool { return v.accord >= among }); len(counters) > 0 {
		text += " + " + pick(g, counters...).text
	}
	return "(" + text + ") & 3"
}

// agreedConstruct writes a loop or a branch that a warp, or the block, takes together.
func (g *generator) agreedConstruct() string {
	if g.accord == byThread || !g.canNest() {
		return ""
	}
	among := pick(g, g.accord, g.accord, byWarp)
	if g.oneIn(2) {
		defer g.enter()()
		g.accord = among
		text := fmt.Sprintf("if %s %s {\n%s}", g.agreed(among), pick(g, "> 0", "> 1", "!= 2"), g.block(g.perhapsJump))
		if g.oneIn(2) {
			text += " else {\n" + g.block(g.perhapsJump) + "}"
		}
		return text + "\n"
	}
	return g.labelled(true, among, func() string {
		i, trips := g.name("i"), "1 + "+g.agreed(among)
		if g.oneIn(4) {
			trips = "2"
		}
		g.addCounter(i, intType).accord = among
		form := pick(g, "%s := range %s", "%s := range fz.UpTo(%s)", "%s := 0; %[1]s < %s; %[1]s++")
		return "for " + fmt.Sprintf(form, i, trips) + g.loopBody("")
	})
}

// exchange has each thread post a value on the board, and read another's.
func (g *generator) exchange(barrier, other string) string {
	t := g.shared.board
	return fmt.Sprintf("board[t.Index()] = %s\n%s\n%s%[2]s\n", g.expr(t, 2), barrier, g.define(g.name("v"), t, "board["+other+"]"))
}

func (g *generator) blockOperation() string {
	if g.accord != byBlock {
		return ""
	}
	return g.choose(
		option{1, func() string { return pick(g, "t.Sync()\n", "t.Sync()\n", "t.Fence()\n") }},
		option{3, func() string {
			return g.exchange("t.Sync()", "(uint(t.Index())+uint("+g.anyInteger(1)+")) % uint(t.BlockSize())")
		}},
		option{2, g.count},
	)
}

// commuting lists the atomics whose order does not show in what they leave behind.
var commuting = [prelude.Totals]string{"Add", "Min", "Max", "And", "Or", "Xor"}

// count has some threads update the shared counters, and all read one afterwards.
func (g *generator) count() string {
	t := g.shared.counter
	op, value := "Add", t.name+"("+g.expr(int8Type, 1)+")" // exact in any order
	if t.isInteger() {
		op, value = pick(g, commuting[:]...), g.expr(t, 2)
	}
	return fmt.Sprintf("if %s {\nsimt.Atomic%s(&counters[%s&3], %s)\n}\nt.Sync()\n%st.Sync()\n", g.expr(boolType, 1), op, g.anyInteger(1), value,
		g.define(g.name("v"), t, "counters["+g.anyInteger(1)+"&3]"))
}

func (g *generator) warpOperation() string {
	if g.accord == byThread {
		return ""
	}
	t := g.valueType()
	value := g.choose(
		option{3, func() string {
			t = uint64Type
			return "t.Ballot(" + g.expr(boolType, 2) + ")"
		}},
		option{2, func() string {
			t = boolType
			return "t." + pick(g, "Any", "All") + "(" + g.expr(boolType, 2) + ")"
		}},
		option{3, func() string {
			return fmt.Sprintf("simt.Shuffle(t, %s, fz.Running(t, t.Lane()+%s))", g.expr(t, 2), g.operand(intType, 1))
		}},
		option{3, func() string {
			if g.exits || g.hazards { // the other lane may be gone
				return ""
			}
			return fmt.Sprintf("simt.Shuffle%s(t, %s, %d)", pick(g, "Up", "Down", "Xor"), g.expr(t, 2), pick(g, 1, 2, 5, 16, 32))
		}},
		option{1, func() string {
			t = pick(g, int8Type, uint16Type, int32Type, uint64Type, float32Type)
			g.budget -= 3
			return fmt.Sprintf("simt.Warp%s(t, %s)", pick(g, "Sum", "Min", "Max"), g.expr(t, 2))
		}},
	)
	text := g.define(g.name("v"), t, value)
	if g.oneIn(4) {
		text += g.exchange("t.SyncWarp()", "min(t.Index()^(int("+g.anyInteger(1)+")&(t.WarpSize()-1)), t.BlockSize()-1)")
	}
	return text
}

// addToTotals updates memory that all threads of the grid do, each element in one way.
func (g *generator) addToTotals() string {
	if !g.function.isKernel {
		return ""
	}
	i := g.below(len(commuting))
	return fmt.Sprintf("simt.Atomic%s(&totals[%d], %s)\n", commuting[i], i, g.expr(int64Type, 2))
}

// ownAtomic uses an atomic on memory that no other thread touches, so that the
// old value is defined.
func (g *generator) ownAtomic() string {
	isWord := func(t *typ) bool { return slices.Contains(wordTypes, t) }
	p, ok := g.find(isWord, func(p place) bool { return p.writable && (p.space == globalSpace || p.space == sharedSpace) }, 1)
	if !ok {
		return ""
	}
	op, operands := pick(g, append(commuting[:], "Swap", "CompareSwap", "Load")...), ", "+g.operand(p.typ, 1)
	switch op {
	case "Load":
		operands = ""
	case "CompareSwap":
		operands = ", " + pick(g, p.text, g.operand(p.typ, 0)) + operands
	}
	return g.define(g.name("v"), p.typ, fmt.Sprintf("simt.Atomic%s(&%s%s)", op, p.text, operands))
}
