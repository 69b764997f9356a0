package primitive

import (
	"fmt"
	"math"
	"slices"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/compiler/fuse"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/gemm"
	"github.com/anywarp/anywarp/internal/kernels/product"
	"github.com/anywarp/anywarp/internal/kernels/units"
)

// A tiling is a multiplication by one of the kernels that work in tiles.
type tiling struct {
	*multiplication
	plan  gemm.Plan
	sizes product.Sizes

	results matrix
	out     *Operand // whose layout the results' packs suit
}

func (m *multiplication) inTiles(q *engine.Queue, plan gemm.Plan) error {
	p := &m.problem
	depth := gemm.PartDepth(p.Depth, plan.Parts)
	parts := arith.CeilDiv(p.Depth, depth)
	t := tiling{multiplication: m, plan: plan, sizes: product.Sizes{
		Rows: p.Rows, Columns: p.Columns, Depth: p.Depth, Batches: p.Batches, PartDepth: depth,
		Down: arith.CeilDiv(p.Rows, plan.Rows) + p.Groups, Across: arith.CeilDiv(p.Columns, plan.Columns),
	}}
	if t.sizes.Tiles = parts * p.Batches * t.sizes.Down * t.sizes.Across; t.sizes.Tiles > math.MaxInt32/16 {
		return fmt.Errorf("the product has %d tiles of plan %s, which is too many; multiply it in pieces", t.sizes.Tiles, plan)
	}
	if parts == 1 && m.fuses() {
		return t.launch(q, m.Formula, m.Operands, m.Sums, nil)
	}
	return m.sumThenFinish(q, parts, func(*Operand) bool { return false }, func(sums Operand) error {
		// The parts take the place of the depth.
		last := m.depth.source
		sums.Strides = slices.Concat(sums.Strides[:last], []int{m.results()})
		blank := Operand{Type: sums.Type, Layout: m.Operands[m.Sums].Layout}
		return t.launch(q, unchanged[sums.Type], []Operand{blank, sums}, 0, []axis{{parts, last}})
	})
}

// fuses reports whether a tile's threads should do the formula themselves. They hold a copy of it for
// each of up to 128 sums, and also do it for those past the last column, which are not the product's.
func (m *multiplication) fuses() bool {
	return affordable(m.Formula) >= 8 && fuse.TakesAnyInput(m.Formula)
}

// launch has the kernel finish its sums with a formula. Any parts of the depth are an axis of its results.
func (t *tiling) launch(q *engine.Queue, f formula.Formula, operands []Operand, sums int, parts []axis) error {
	t.results, t.out = matrix{{axes: slices.Concat(parts, t.leftAxes())}, {axes: t.columns}}, &operands[len(operands)-1]
	var l *launch
	blocks := t.sizes.Tiles
	switch t.plan.Method {
	case gemm.Tiles:
		l = t.tiles()
	case gemm.Warps:
		l = t.warps()
	default:
		l, blocks = t.async(), min(blocks, q.Device().Info().Units)
	}
	inputs, outputs := apart(f, operands)
	l.passFunc(access{matrix: t.results, formula: f, operands: inputs, role: completing, given: sums})
	l.tag(sums)
	l.passFunc(access{matrix: t.results, formula: passing(f.Results()), operands: outputs, role: storing})
	d := begin(q)
	d.run(l.ofTuple(f.Results()), blocks)
	return d.err
}

// packResults gives the results the widest packs, of at most so many, that fill their rows.
func (t *tiling) packResults(most int) (width int) {
	for width = min(most, packBytes/t.out.Type.Size()); width > 1; width /= 2 {
		if t.results.pack(1, width, t.out); t.results[1].width == width && innermost(t.columns).size%width == 0 {
			break
		}
	}
	t.results[1].width = width
	return width
}

// leftAxes returns those along which the left factor's lines follow each other.
func (t *tiling) leftAxes() []axis {
	if t.isGrouped() {
		return t.rows
	}
	return slices.Concat(t.batches, t.rows)
}

// start begins a launch, given the settings that follow its shape.
func (t *tiling) start(kernel string, depth int, settings ...int) *launch {
	l, s := newLaunch("product", kernel, append([]int{t.plan.Rows, t.plan.Columns, depth}, settings...)...), &t.sizes
	l.pass(s.Rows, s.Columns, s.Depth, s.Batches, s.PartDepth, s.Down, s.Across, s.Tiles)
	l.passSlices(t.Groups.slice())
	l.resident, l.lanes = t.plan.Resident(t.A.Type), t.plan.Lanes()
	return l
}

func (t *tiling) tiles() *launch {
	sum := t.sumType()
	run, depth := packBytes/sum.Size(), t.plan.SlabDepth(t.A.Type)
	a, b := t.feeds(depth, 1, math.MaxInt)
	l := t.start("Tiles", depth, slices.Concat(a.settings(), b.settings(), []int{run, t.packResults(min(run, t.plan.Columns/product.Side))})...)
	l.passFunc(a.loader(sum))
	l.passFunc(b.loader(sum))
	return l.of(sum)
}

var factors = map[dtype.Type]units.Factor{dtype.Float16: units.Float16, dtype.BFloat16: units.BFloat16, dtype.Float32: units.TF32, dtype.Int8: units.Int8}

func (t *tiling) warps() *launch {
	const sector = 32 // bytes, the least that memory is read in
	depth := t.plan.SlabDepth(t.A.Type)
	a, b := t.feeds(depth, depth/product.LineWords, sector)
	a.asBits()
	b.asBits()
	l := t.start("Warps", depth, slices.Concat(a.settings(), b.settings(), []int{int(factors[t.A.Type]), t.packResults(2)})...)
	l.passFunc(a.loader(dtype.Uint32))
	l.passFunc(b.loader(dtype.Uint32))
	return l.of(t.sumType())
}

func (t *tiling) async() *launch {
	aAcross, bAcross := t.problem.A == gemm.AcrossLines, t.problem.B == gemm.AcrossLines
	l := t.start("Async", units.Side, int(factors[t.A.Type]), arith.OneIf(aAcross), arith.OneIf(bAcross), t.packResults(8))
	l.threads = product.AsyncThreads
	t.passTensor(l, &t.A, t.rows, aAcross)
	t.passTensor(l, &t.B, t.columns, bAcross)
	return l
}

// passTensor adds a factor's data, and its units.Tensor.
func (t *tiling) passTensor(l *launch, factor *Operand, lines []axis, across bool) {
	inner, outer := []axis{t.depth}, lines
	if across {
		inner, outer = outer, inner
	}
	stride, _ := factor.stride(outer)
	gap, _ := factor.stride(t.batches)
	batches := 1
	if gap != 0 {
		batches = sizeOf(t.batches)
	}
	// An axis of length 1 still needs a stride that the hardware takes.
	aligned := packBytes / factor.Type.Size()
	l.passSlices(slice{factor.Buffer, factor.Offset * factor.Type.Size(), 1})
	l.pass(sizeOf(inner), sizeOf(outer), batches, max(stride, aligned), max(gap, aligned))
}
