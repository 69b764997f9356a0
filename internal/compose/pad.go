package compose

import (
	"fmt"
	"slices"

	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/layout"
)

// A PadMode says which of an axis's own elements go beyond its ends.
type PadMode string

// The modes, which are NumPy's. Package array gives out the same names.
const (
	Edge      PadMode = "edge"
	Reflect   PadMode = "reflect"
	Symmetric PadMode = "symmetric"
	Wrap      PadMode = "wrap"
)

// padded returns x's shape with some widths added, and the one that goes before each axis.
func padded(x *node, widths []int) (shape layout.Shape, before []int, err error) {
	if err := x.Err(); err != nil {
		return nil, nil, err
	}
	if n := len(widths); n != 1 && n != 2 && n != 2*len(x.Shape) {
		return nil, nil, layout.Errorf("there are %d widths for shape %v; give one, two, or two for each axis", n, x.Shape)
	}
	if slices.ContainsFunc(widths, func(width int) bool { return width < 0 || width > maxLength }) {
		return nil, nil, layout.Errorf("one of the widths %v is negative or too large", widths)
	}
	for axis, n := range x.Shape {
		before = append(before, widths[2*axis%len(widths)])
		shape = append(shape, before[axis]+n+widths[(2*axis+1)%len(widths)])
	}
	return shape, before, shape.Check()
}

// PadConstant surrounds x with a scalar.
func PadConstant(x, value *node, widths []int) *node {
	shape, before, err := padded(x, widths)
	if err != nil {
		return graph.Failed(err)
	}
	var pieces []graph.Piece
	inner := layout.Contiguous(shape)
	for axis, n := range x.Shape {
		start, stop := before[axis], before[axis]+n
		pieces = append(pieces,
			graph.Piece{Value: value, View: span(inner, axis, 0, start)},
			graph.Piece{Value: value, View: span(inner, axis, stop, shape[axis])})
		inner = span(inner, axis, start, stop)
	}
	return graph.Assemble(shape, append(pieces, graph.Piece{Value: x, View: inner})...)
}

// Pad surrounds x with its own elements.
func Pad(x *node, mode PadMode, widths []int) *node {
	shape, before, err := padded(x, widths)
	switch {
	case err != nil:
		return graph.Failed(err)
	case !slices.Contains([]PadMode{Edge, Reflect, Symmetric, Wrap}, mode):
		return graph.Failed(fmt.Errorf("the mode is %q; give Edge, Reflect, Symmetric or Wrap, or call PadConstant", mode))
	}
	var grown []int
	for axis, n := range x.Shape {
		switch {
		case shape[axis] == n:
		case n == 0:
			return badShape("axis %d of shape %v is empty, so it has no element to pad with", axis, x.Shape)
		default:
			grown = append(grown, axis)
		}
	}
	if len(grown) == 0 || shape.Size() == 0 {
		return PadConstant(x, like(x, 0), widths)
	}
	// One lookup covers the axes from the first that grows to the last.
	first, count := grown[0], grown[len(grown)-1]+1-grown[0]
	sources := make([]*node, count)
	for i := range sources {
		axis := first + i
		sources[i] = toAxis(mode.sources(shape[axis], before[axis], x.Shape[axis]), i, count)
	}
	return graph.At(x, first, sources...).Take()
}

// sources returns, for each index of a padded axis, the one that it copies among the n that it had.
func (mode PadMode) sources(length, before, n int) *node {
	if length == n {
		return indexes(n)
	}
	i, period, mirror := sub(indexes(length), integer(before)), n, 2*n
	switch mode {
	case Edge:
		return Clip(i, integer(0), integer(n-1))
	case Reflect:
		period, mirror = max(2*n-2, 1), 2*n-2
	case Symmetric:
		period, mirror = 2*n, 2*n-1
	}
	i = graph.Apply(formula.Mod, i, integer(period))
	return stored(minimum(i, sub(integer(mirror), i))) // so that no element pays for a division
}
