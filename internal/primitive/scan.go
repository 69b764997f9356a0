package primitive

import (
	"math/bits"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/kernels/dense"
	"github.com/anywarp/anywarp/internal/kernels/rows"
	"github.com/anywarp/anywarp/internal/kernels/scan"
	"github.com/anywarp/anywarp/internal/layout"
)

// An Operator folds elements. It is associative, and need not commute.
type Operator struct {
	// Formula starts with inputs 0 and 1, the earlier element and the later. Its
	// last step combines them: Add, Mul, Minimum, Maximum, And, Or, Xor or a Call.
	Formula formula.Formula
	// Identity leaves any element as it is, on either side.
	Identity uint64
	// Initial goes before each row in a reduction, and in an exclusive scan.
	Initial uint64
}

// Scan sets each element of out to the fold of its row as far as that element,
// or if exclusive, the one before. out has the sequence's shape, which is not
// empty, and overlaps no input. Results are cast to its type.
func Scan(q *engine.Queue, s Sequence, r Rows, op Operator, exclusive bool, out Operand) error {
	onHost := func() error { return scanOnHost(q, s, r, op, exclusive, out) }
	return perform(q, onHost, func(d *routine) {
		if d.scanColumns(s, r, op, exclusive, out) {
			return
		}
		m, kind := s.packed(out), r.kind()
		if r.isSingle() {
			kind = rows.Single
		}
		d.fold("Scan", s, m, r, kind, op, []access{s.storer(m, out)}, arith.OneIf(exclusive))
	}, s.Formula, op.Formula)
}

// ReduceRows sets each element of out to the fold of a row. There is at least
// one row. out has one axis, and overlaps no input. Results are cast to its type.
func ReduceRows(q *engine.Queue, s Sequence, r Rows, op Operator, out Operand) error {
	onHost := func() error { return reduceRowsOnHost(q, s, r, op, out) }
	return perform(q, onHost, func(d *routine) {
		byRow := matrix{1: {axes: axesOf(out.Shape, ^layout.Axes(0))}}
		d.fold("Reduce", s, s.packed(), r, r.kind(), op, []access{s.storer(byRow, out)})
	}, s.Formula, op.Formula)
}

// manyLines is how many threads that each scan a line keep a device busy enough.
const manyLines = 2048

// scanColumns scans the last axis with a thread for each line, if neighbouring
// lines, and not neighbours in a line, lie together in memory.
func (d *routine) scanColumns(s Sequence, r Rows, op Operator, exclusive bool, out Operand) bool {
	last := len(s.Shape) - 1
	if r.kind() != rows.Even || r.Count < min(manyLines, r.Length) || last < 0 || s.Shape[last] != r.Length {
		return false
	}
	along := layout.Axes(1) << last
	m := matrix{{axes: inMemoryOrder(axesOf(s.Shape, ^along), &out)}, {axes: axesOf(s.Shape, along)}}
	if !runsDownColumns(&out, m[0].axes, m[1].axes) {
		return false
	}
	batch := min(dense.MaxElements, affordable(s.Formula), affordable(op.Formula))
	l := newLaunch("scan", "Lines", batch, arith.OneIf(exclusive)).of(s.Formula.Type().Word())
	l.pass(r.Count, r.Length)
	l.passOperator(op)
	l.passFunc(s.loader(m))
	l.passFunc(s.storer(m, out))
	d.run(l, arith.CeilDiv(r.Count, blockThreads))
	return true
}

func (l *launch) passOperator(op Operator) {
	l.pass(int(op.Identity), int(op.Initial))
	l.passFunc(access{formula: op.Formula, role: combining, words: true})
}

// foldBytes is how much of the sequence a thread holds.
const foldBytes = 128

// fold runs a kernel of package scan, given the functions that follow its load.
func (d *routine) fold(kernel string, s Sequence, m matrix, r Rows, kind rows.Kind, op Operator, funcs []access, settings ...int) {
	n, t, width := s.Shape.Size(), s.Formula.Type(), m[1].width
	held := min(foldBytes/t.Size(), scan.MaxElements, affordable(s.Formula), affordable(op.Formula))
	held = max(held, packBytes/t.Size(), 4) // which keeps a tile's cut and link under 1% of its data
	plan := scan.Plan{Strip: dense.Strip{Width: width, Packs: max(held/width, 1)}, Kind: kind}

	steps := n + r.Count
	if kind == rows.Single {
		steps = n
	}
	tiles := arith.CeilDiv(steps, plan.Steps())
	pass := scan.Pass{Tiles: tiles, Levels: arith.CeilDiv(bits.Len(uint(tiles-1)), scan.FanBits), Wait: d.waits() && tiles > 1}
	var cuts, links slice
	switch {
	case kind != rows.Single:
		cuts, links = d.alloc(tiles+1, 16), d.alloc(pass.Links(t.Size()), 8)
		l := newLaunch("scan", "CutRows", int(kind))
		l.passRows(r, n)
		l.pass(plan.Steps())
		l.passSlices(cuts, links)
		d.runOver(l, tiles+1)
	case tiles > 1:
		links = d.zeroed(pass.Links(t.Size()), 8)
	}

	run := func(only, blocks int) {
		l := newLaunch("scan", kernel, append([]int{plan.Width, plan.Packs, int(kind)}, settings...)...).of(t.Word())
		l.passRows(r, n)
		l.passSlices(cuts)
		l.pass(pass.Tiles, pass.Levels, arith.OneIf(pass.Wait), only)
		l.passSlices(links)
		l.passOperator(op)
		l.passFunc(s.loader(m))
		for _, f := range funcs {
			l.passFunc(f)
		}
		d.run(l, blocks)
	}
	for level := 0; level < pass.Levels && !pass.Wait; level++ {
		run(level, tiles>>(scan.FanBits*level))
	}
	run(-1, tiles)
}
