package primitive

import (
	"slices"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/kernels/dense"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/record"
	"github.com/anywarp/anywarp/internal/strip"
)

// stripBytes is how much of each operand a thread has in flight at once.
const stripBytes = 32

// Map stores a formula of the first operands in the last, which is not empty.
// That may be exactly one of the inputs, but must not otherwise overlap them.
func Map(q *engine.Queue, f formula.Formula, operands []Operand) error {
	out := &operands[len(operands)-1]
	axes := merge(inMemoryOrder(axesOf(out.Shape, ^layout.Axes(0)), out), operands)
	if record.On() {
		if err := planMap(f, operands, axes).record(); err != nil {
			return err
		}
	}
	if q.Device().Info().Native {
		f := slices.Clone(f)
		return runOnHost(q, operands, axes, func(inputs []strip.Operand, out strip.Operand) error {
			return strip.Map(f, sizesOf(axes), inputs, out)
		})
	}
	return planMap(f, operands, axes).run(q)
}

// planMap chooses the same kernel for every device, so that a recording made on one serves all.
func planMap(f formula.Formula, operands []Operand, axes []axis) *launch {
	if down := transposedAxis(axes, operands); down >= 0 {
		return mapTiles(f, operands, axes, down)
	}
	return mapStrips(f, operands, axes)
}

func mapStrips(f formula.Formula, operands []Operand, axes []axis) *launch {
	widest, copies := 1, affordable(f)
	for i := range operands {
		widest = max(widest, operands[i].Type.Size())
	}
	m := matrix{1: {axes: axes}}
	m.pack(1, min(packBytes/widest, copies), &operands[len(operands)-1])
	width := m[1].width
	packs := max(min(stripBytes/widest, 4*width, dense.MaxElements, copies)/width, 1)

	n := sizeOf(axes)
	l := newLaunch("dense", "Map", width, packs)
	l.pass(n)
	l.grid = [3]int{ceilDiv(n, blockThreads*packs*width), 1, 1}
	return l.connect(&m, &m, f, unchanged[f.Type()], operands)
}

// transposedAxis returns the axis along which an input runs, if that is not
// the one along which the output runs and both are long enough to tile; else -1.
func transposedAxis(axes []axis, operands []Operand) int {
	const shortest = 16
	last := len(axes) - 1
	for i := range operands {
		o := &operands[i]
		if down := o.nearest(axes); down >= 0 && down != last && o.distance(axes[last]) != 0 &&
			min(axes[down].size, axes[last].size) >= shortest {
			return down
		}
	}
	return -1
}

func mapTiles(f formula.Formula, operands []Operand, axes []axis, down int) *launch {
	last := len(axes) - 1
	rowAxes := slices.Concat(axes[:down], axes[down+1:last], axes[down:down+1])
	side := 4
	if f.Type().Size() == 8 {
		side = 2
	}
	if axes[down].size%side != 0 || axes[last].size%side != 0 || affordable(f) < side*side {
		side = 1
	}
	m := matrix{{rowAxes, side}, {axes[last:], side}}
	// A warp then writes runs of at least 32 bytes, and reads longer ones.
	across := 4
	if side == 1 {
		across = 8
	}
	rows, columns := sizeOf(rowAxes), axes[last].size
	blocks := ceilDiv(rows, blockThreads/across*side) * ceilDiv(columns, across*side)

	l := newLaunch("dense", "MapTiles", side, across)
	l.pass(rows, columns)
	l.grid = [3]int{blocks, 1, 1}
	return l.connect(&m, &m, f, unchanged[f.Type()], operands)
}

// unchanged holds, for each type, the formula that passes its input on.
var unchanged = func() (formulas [dtype.Float64 + 1]formula.Formula) {
	for t := range formulas {
		formulas[t] = formula.Formula{{Op: formula.Input, Type: dtype.Type(t)}}
	}
	return formulas
}()
