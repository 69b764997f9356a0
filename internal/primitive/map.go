package primitive

import (
	"slices"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/kernels/dense"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/strip"
)

// stripBytes is how much of each operand a thread has in flight at once.
const stripBytes = 32

// Map stores each of a formula's results. The operands are its inputs, and then an
// output for each result. Those are not empty. Each may be exactly one of the inputs,
// but must not otherwise overlap any operand.
func Map(q *engine.Queue, f formula.Formula, operands []Operand) error {
	out := &operands[len(operands)-1]
	axes := merge(inMemoryOrder(axesOf(out.Shape, ^layout.Axes(0)), out), operands)
	d := begin(q)
	if d.plans() {
		if down := transposedAxis(axes, operands); down >= 0 {
			d.mapTiles(f, operands, axes, down)
		} else {
			d.mapStrips(f, operands, axes)
		}
	}
	return d.end(func() error {
		return runOnHost(q, f, operands, axes, func(f formula.Formula, inputs, outputs []strip.Operand) error {
			return strip.Map(f, sizesOf(axes), inputs, outputs...)
		})
	})
}

// holdable returns how many elements' results a thread should compute and hold at most.
func holdable(f formula.Formula) int {
	return min(affordable(f), powerBelow(2*dense.MaxElements/len(f.Results())), dense.MaxElements)
}

func (d *routine) mapStrips(f formula.Formula, operands []Operand, axes []axis) {
	bytes, copies := widest(operands), holdable(f)
	m := matrix{1: {axes: axes}}
	m.pack(1, min(packBytes/bytes, copies), &operands[len(operands)-1])
	width := m[1].width
	if last := len(axes) - 1; width == 1 && last > 0 && axes[last].size >= longRow {
		d.mapRows(f, operands, axes)
		return
	}
	packs := max(min(stripBytes/bytes, 4*width, copies)/width, 1)

	n := sizeOf(axes)
	l := newLaunch("dense", "Map", width, packs)
	l.pass(n)
	d.run(l.connect(&m, f, operands), arith.CeilDiv(n, blockThreads*packs*width))
}

// longRow elements keep most of a warp busy.
const longRow = 100

func (d *routine) mapRows(f formula.Formula, operands []Operand, axes []axis) {
	const across = 32 // which gives a block several rows, so a stencil finds its neighbours in the cache
	each, last := min(holdable(f), 4), len(axes)-1
	rows, columns := sizeOf(axes[:last]), axes[last].size
	l := newLaunch("dense", "MapRows", across, each)
	l.pass(rows, columns)
	d.run(l.connect(&matrix{{axes: axes[:last]}, {axes: axes[last:]}}, f, operands), arith.CeilDiv(rows, blockThreads/across)*arith.CeilDiv(columns, across*each))
}

// connect gives a kernel the functions that compute f's results, and that store them.
func (l *launch) connect(m *matrix, f formula.Formula, operands []Operand) *launch {
	inputs, outputs := apart(f, operands)
	l.passFunc(access{matrix: *m, formula: f, operands: inputs})
	l.passFunc(access{matrix: *m, formula: passing(f.Results()), operands: outputs, role: storing})
	return l.ofTuple(f.Results())
}

// transposedAxis returns the axis along which an input runs, if that is not
// the one along which the output runs and both are long enough to tile; else -1.
func transposedAxis(axes []axis, operands []Operand) int {
	const shortest = 16
	last := len(axes) - 1
	for i := range operands {
		o := &operands[i]
		if down := o.nearest(axes); !o.Counts && down >= 0 && down != last && o.distance(axes[last]) != 0 &&
			min(axes[down].size, axes[last].size) >= shortest {
			return down
		}
	}
	return -1
}

func (d *routine) mapTiles(f formula.Formula, operands []Operand, axes []axis, down int) {
	last := len(axes) - 1
	rowAxes := slices.Concat(axes[:down], axes[down+1:last], axes[down:down+1])
	side := 4
	if f.Type().Size() == 8 {
		side = 2
	}
	if axes[down].size%side != 0 || axes[last].size%side != 0 || holdable(f) < side*side {
		side = 1
	}
	m := matrix{{rowAxes, side}, {axes[last:], side}}
	// A warp then writes runs of at least 32 bytes, and reads longer ones.
	across := 4
	if side == 1 {
		across = 8
	}
	rows, columns := sizeOf(rowAxes), axes[last].size
	blocks := arith.CeilDiv(rows, blockThreads/across*side) * arith.CeilDiv(columns, across*side)

	l := newLaunch("dense", "MapTiles", side, across)
	l.pass(rows, columns)
	d.run(l.connect(&m, f, operands), blocks)
}

// unchanged holds, for each type, the formula that passes its input on.
var unchanged = func() (formulas [dtype.Float64 + 1]formula.Formula) {
	for t := range formulas {
		formulas[t] = formula.Formula{{Op: formula.Input, Type: dtype.Type(t)}}
	}
	return formulas
}()

// passing returns the formula that has an input of each step's type, and passes them all on.
func passing(steps []formula.Step) formula.Formula {
	if len(steps) == 1 {
		return unchanged[steps[0].Type]
	}
	f := appendInputs(nil, steps)
	return f.Giving(f.Find(formula.Input)...)
}

// appendInputs adds an input of each step's type to a formula that has only inputs.
func appendInputs(f formula.Formula, steps []formula.Step) formula.Formula {
	for i := range steps {
		f = append(f, formula.Step{Op: formula.Input, Type: steps[i].Type, Args: [3]int{len(f)}})
	}
	return f
}
