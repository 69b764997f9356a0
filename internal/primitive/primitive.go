// Package primitive runs formulas over strided operands, on any device.
//
// It simplifies the operands' axes, and then hands the work to the host's
// strips, or chooses a kernel and a geometry for it. It keeps no reference to
// the formula or the slice of operands that it is given.
package primitive

import (
	"cmp"
	"slices"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/layout"
)

// An Operand is elements in a buffer. All operands of a call have one shape.
type Operand struct {
	Buffer *engine.Buffer
	Type   dtype.Type
	layout.Layout
	// A counter is an input of int64s that has no buffer. Each element is its own offset.
	Counts bool
}

// bytes returns how much memory an element takes. A counter's counts as the least.
func (o *Operand) bytes() int {
	if o.Counts {
		return 1
	}
	return o.Type.Size()
}

// widest returns the most bytes in an element of any operand.
func widest(operands []Operand) int {
	bytes := 1
	for i := range operands {
		bytes = max(bytes, operands[i].bytes())
	}
	return bytes
}

// apart returns a formula's inputs, and the outputs that follow them.
func apart(f formula.Formula, operands []Operand) (inputs, outputs []Operand) {
	first := len(operands) - len(f.Results())
	return operands[:first], operands[first:]
}

// An axis is one or more axes of the operands that step evenly, as one.
type axis struct {
	size   int
	source int // the innermost of them, whose strides it has
}

// axesOf returns those of a shape's axes that are in a set and worth visiting.
// The slice has room for the others.
func axesOf(shape layout.Shape, set layout.Axes) []axis {
	return appendAxes(make([]axis, 0, len(shape)), shape, set)
}

func appendAxes(axes []axis, shape layout.Shape, set layout.Axes) []axis {
	for i, size := range shape {
		if size != 1 && set.Has(i) {
			axes = append(axes, axis{size, i})
		}
	}
	return axes
}

// inMemoryOrder sorts axes so that the operand's shortest stride comes last.
func inMemoryOrder(axes []axis, o *Operand) []axis {
	slices.SortStableFunc(axes, func(x, y axis) int { return cmp.Compare(o.distance(y), o.distance(x)) })
	return axes
}

// distance returns how far apart neighbours along an axis lie.
func (o *Operand) distance(a axis) int { return max(o.Strides[a.source], -o.Strides[a.source]) }

// nearest returns the index of the axis along which the operand moves in the
// shortest steps, or -1 if it moves along none.
func (o *Operand) nearest(axes []axis) int {
	best := -1
	for i, a := range axes {
		if o.distance(a) != 0 && (best < 0 || o.distance(a) < o.distance(axes[best])) {
			best = i
		}
	}
	return best
}

// merge joins neighbouring axes wherever every operand allows it. A contiguous
// problem of any rank becomes one long axis.
func merge(axes []axis, operands []Operand) []axis {
	if len(axes) < 2 {
		return axes
	}
	merged := append(make([]axis, 0, len(axes)), axes[0])
	for _, inner := range axes[1:] {
		outer := &merged[len(merged)-1]
		breaks := func(o Operand) bool { return o.Strides[outer.source] != inner.size*o.Strides[inner.source] }
		if slices.ContainsFunc(operands, breaks) {
			merged = append(merged, inner)
		} else {
			*outer = axis{outer.size * inner.size, inner.source}
		}
	}
	return merged
}

func sizeOf(axes []axis) int {
	size := 1
	for _, a := range axes {
		size *= a.size
	}
	return size
}

// heaviest returns the operand with the most bytes of its own, whose order in
// memory therefore matters most. The first wins a tie.
func heaviest(operands []Operand) *Operand {
	best, most := 0, 0
	for i, o := range operands {
		if bytes := o.bytes() * o.Distinct(); bytes > most && !o.Counts {
			best, most = i, bytes
		}
	}
	return &operands[best]
}
