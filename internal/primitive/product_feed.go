package primitive

import (
	"slices"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/kernels/product"
)

// A feed is how a kernel's threads fetch one factor, which they see as lines by depth.
type feed struct {
	product.Feed
	matrix
	factor Operand
}

// feeds returns the feeds of both factors, for slabs of some depth. A patch is at least so
// deep, and abreast is how many bytes of neighbouring lines neighbouring threads should take.
func (t *tiling) feeds(slab, patch, abreast int) (a, b feed) {
	size := t.A.Type.Size()
	plan := func(factor Operand, axes, lines []axis, tile int, cut bool) feed {
		f := feed{product.Feed{Lines: 1, Depth: patch, Bundle: 1, Abreast: 1}, matrix{{axes, 1}, {[]axis{t.depth}, 1}}, factor}
		width := min(packBytes/size, slab)
		if len(lines) == 0 || factor.distance(t.depth) <= factor.distance(innermost(lines)) {
			if t.depth.size%width == 0 {
				f.pack(1, width, &factor)
			}
			f.Width, f.Depth = f.matrix[1].width, max(f.matrix[1].width, patch)
			return f
		}
		if !cut { // since a group may start within a pack
			f.pack(0, min(width, product.MaxFetched/patch), &factor)
		}
		f.Width, f.Lines = f.matrix[0].width, f.matrix[0].width
		f.Abreast = max(min(abreast/size, tile)/f.Lines, 1)
		return f
	}
	return plan(t.A, t.leftAxes(), t.rows, t.plan.Rows, t.isGrouped()), plan(t.B, slices.Concat(t.batches, t.columns), t.columns, t.plan.Columns, false)
}

// asBits makes the factor unsigned integers. Packs of narrow ones become whole
// words, which spares threads from taking them apart only to put them together.
func (f *feed) asBits() {
	o := &f.factor
	if o.Type = o.Type.Word(); f.Width == 1 {
		return
	}
	f.Bundle = dtype.Uint32.Size() / o.Type.Size()
	side := &f.matrix[arith.OneIf(f.Lines == 1)]
	side.axes, side.width = slices.Clone(side.axes), side.width/f.Bundle
	along := &side.axes[len(side.axes)-1]
	along.size /= f.Bundle
	o.Type, o.Offset, o.Strides = dtype.Uint32, o.Offset/f.Bundle, slices.Clone(o.Strides)
	for i := range o.Strides {
		if i != along.source {
			o.Strides[i] /= f.Bundle
		}
	}
}

func (f *feed) settings() []int { return []int{f.Lines, f.Depth, f.Width, f.Bundle, f.Abreast} }

// loader returns the function that gives the factor's elements, cast to a type.
func (f *feed) loader(to dtype.Type) access {
	steps := unchanged[f.factor.Type]
	if to != f.factor.Type {
		steps = append(steps[:1:1], formula.Step{Op: formula.Cast, Type: to})
	}
	return access{matrix: f.matrix, formula: steps, operands: []Operand{f.factor}}
}
