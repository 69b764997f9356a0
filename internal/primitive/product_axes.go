package primitive

import (
	"slices"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/gemm"
	"github.com/anywarp/anywarp/internal/layout"
)

// A multiplication is a Product whose factors and operands all have the shape
// (batches..., rows, columns, depth), with strides of 0 along the axes that they lack.
// With groups, those are its one batch axis, which only B has.
//
// The factors may have changed places, so that the output's columns are adjacent.
type multiplication struct {
	Product
	problem gemm.Problem
	// The first three lack axes of length 1. In A the rows merge into one axis, and in B the columns.
	batches, rows, columns []axis
	depth                  axis
}

func newMultiplication(p Product) *multiplication {
	m := &multiplication{Product: p}
	if m.isGrouped() && p.A.Shape[1] == 0 { // every group's sums are 0
		m.Groups, m.B.Shape = Operand{}, layout.Shape{1, 0, p.B.Shape[2]}
	}
	m.join()
	last := len(m.A.Shape) - 1
	m.depth = axis{m.A.Shape[last], last}
	m.rows, m.columns = axesOf(m.A.Shape, 1<<(last-2)), axesOf(m.A.Shape, 1<<(last-1))
	m.batches = axesOf(m.A.Shape, 1<<(last-2)-1)
	m.problem = gemm.Problem{Type: p.A.Type, Depth: m.depth.size, TF32: p.TF32 && p.A.Type == dtype.Float32, Plain: m.isPlain()}
	if m.isGrouped() {
		m.problem.Groups, m.problem.Batches = m.B.Shape[0], 1
	} else {
		m.rows, m.columns = m.absorb(m.rows, &m.A, &m.B), m.absorb(m.columns, &m.B, &m.A)
		if out := m.output(); len(m.rows) > 0 && len(m.columns) > 0 && out.distance(innermost(m.rows)) < out.distance(innermost(m.columns)) {
			m.A, m.B, m.rows, m.columns = m.B, m.A, m.columns, m.rows
		}
		m.problem.Batches = sizeOf(m.batches)
	}
	m.problem.Rows, m.problem.Columns = sizeOf(m.rows), sizeOf(m.columns)
	m.problem.A, m.problem.B = m.orderOf(&m.A, m.rows), m.orderOf(&m.B, m.columns)
	return m
}

func (m *multiplication) isGrouped() bool { return m.Groups.Type == dtype.Int32 }

func (m *multiplication) output() *Operand { return &m.Operands[len(m.Operands)-1] }

// join gives everything the one shape.
func (m *multiplication) join() {
	rank := len(m.B.Shape)
	padded := func(strides []int) []int { return append(make([]int, rank-len(strides), rank+1), strides...) }
	shape := slices.Concat(m.B.Shape[:rank-2], layout.Shape{m.A.Shape[len(m.A.Shape)-2], m.B.Shape[rank-1], m.B.Shape[rank-2]})
	m.A.Shape, m.A.Strides = shape, slices.Insert(padded(m.A.Strides), rank-1, 0)
	m.B.Shape, m.B.Strides = shape, slices.Concat(m.B.Strides[:rank-2], []int{0, m.B.Strides[rank-1], m.B.Strides[rank-2]})
	m.Operands = slices.Clone(m.Operands)
	m.Operands[m.Sums] = Operand{Type: m.sumType()}
	for i := range m.Operands {
		o := &m.Operands[i]
		o.Shape, o.Strides = shape, append(padded(o.Strides), 0)
	}
}

// withoutDepth returns a layout over the elements of the result, which has no axis for groups either.
func (m *multiplication) withoutDepth(l layout.Layout) layout.Layout {
	first := arith.OneIf(m.isGrouped())
	return layout.Layout{Shape: l.Shape[first:m.depth.source], Strides: l.Strides[first:m.depth.source], Offset: l.Offset}
}

// absorb adds to a factor's lines the batch axes that continue them, and along
// which the other factor stays put. Many short products then become one tall one.
func (m *multiplication) absorb(lines []axis, factor, other *Operand) []axis {
	for i, a := range slices.Backward(m.batches) {
		if longer := append([]axis{a}, lines...); other.Strides[a.source] == 0 && len(merge(longer, []Operand{*factor})) == 1 {
			lines, m.batches = longer, slices.Delete(m.batches, i, i+1)
		}
	}
	return lines
}

func (m *multiplication) isPlain() bool {
	f := m.Formula
	return len(f) == 1 && len(m.Operands) == 2 || len(f) == 2 && f[1].Op == formula.Cast && f[1].Type == m.A.Type && f[1].Type.IsHalf()
}

// contiguous returns an operand with no buffer that holds the result by batch, row and column.
func (m *multiplication) contiguous(t dtype.Type) Operand {
	axes := slices.Concat(m.rows, m.columns)
	if !m.isGrouped() {
		axes = slices.Concat(m.batches, axes)
	}
	o, size := Operand{Type: t, Layout: layout.Layout{Shape: m.A.Shape, Strides: make([]int, len(m.A.Shape))}}, 1
	for _, a := range slices.Backward(axes) {
		o.Strides[a.source] = size
		size *= a.size
	}
	return o
}

// stride returns an operand's step along some axes, and whether it has only one. Along none it is 0.
func (o *Operand) stride(axes []axis) (stride int, even bool) {
	if len(axes) == 0 {
		return 0, true
	}
	return o.Strides[innermost(axes).source], len(merge(axes, []Operand{*o})) == 1
}

func innermost(axes []axis) axis { return axes[len(axes)-1] }

func (m *multiplication) orderOf(factor *Operand, lines []axis) gemm.Order {
	batch, even := factor.stride(m.batches)
	line, _ := factor.stride(lines)
	depth := factor.Strides[m.depth.source]
	aligned := func(outer int) bool {
		return even && outer >= 0 && batch >= 0 && (factor.Offset|outer|batch)*factor.Type.Size()%packBytes == 0
	}
	switch {
	case depth == 1 && aligned(line) && (line >= m.depth.size || len(lines) == 0):
		return gemm.AlongDepth
	case line == 1 && aligned(depth) && depth >= sizeOf(lines):
		return gemm.AcrossLines
	}
	return gemm.Irregular
}
