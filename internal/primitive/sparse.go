package primitive

import (
	"unsafe"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/kernels/rows"
	"github.com/anywarp/anywarp/internal/kernels/sparse"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/rowwise"
)

// A Sparse is a matrix of compressed rows, whose Length is that of the longest.
type Sparse struct {
	Rows
	// Columns and Values are contiguous. The first are int32s that are known to be
	// in range, and the second float32s or float64s.
	Columns, Values Operand
}

// MultiplySparse sets out to a times x, which is a vector or a matrix. out is
// contiguous and not empty, and overlaps no input.
//
// If dot has a buffer, a is square and x a vector, and dot is set to the dot product of x and out.
func MultiplySparse(q *engine.Queue, a Sparse, x, out, dot Operand) error {
	onHost := func() error {
		if err := a.multiplyOnHost(q, x, out); err != nil || dot.Buffer == nil {
			return err
		}
		f, operands := sumOfProducts(dot, x, out)
		return Reduce(q, f, 1, operands)
	}
	return perform(q, onHost, func(d *routine) {
		factors := []Operand{x, out}
		switch team, short := a.team(); {
		case out.Shape.Size() > a.Count:
			d.sparseColumns(a, x, out)
		case short:
			factors = []Operand{d.shortRows(a, team, x, out, dot.Buffer != nil)}
		default:
			d.balancedRows(a, x, out)
		}
		if dot.Buffer != nil {
			f, operands := sumOfProducts(dot, factors...)
			r := newReduction(f, 1, operands)
			d.reduce(&r)
		}
	})
}

// team returns the threads that suit a typical row, and whether the longest gives each few enough entries.
func (a Sparse) team() (team sparse.Team, short bool) {
	const mostMembers, mostEach = 16, 32
	mean := arith.CeilDiv(a.Values.Shape.Size(), a.Count)
	for team.Members = 1; mean > team.Members*sparse.MaxBatch && team.Members < mostMembers; {
		team.Members *= 2
	}
	if team.Batch = sparse.MaxBatch; a.Length <= team.Members*(sparse.MaxBatch-1) {
		team.Batch--
	}
	return team, a.Length <= mostEach*team.Members
}

// shortRows returns each block's part of the dot product, if that is wanted.
func (d *routine) shortRows(a Sparse, team sparse.Team, x, out Operand, dotted bool) Operand {
	blocks := arith.CeilDiv(a.Count*team.Members, blockThreads)
	dots := d.alloc(blocks*arith.OneIf(dotted), out.Type.Size())
	l := newLaunch("sparse", "ShortRows", team.Members, team.Batch, arith.OneIf(dotted)).of(out.Type)
	l.passSlices(a.Splits.slice(), a.Columns.slice(), a.Values.slice(), out.slice(), dots)
	l.passFunc(elementsOf(x, byRowAndColumn(x), loading))
	d.run(l, blocks)
	return Operand{Buffer: dots.buffer, Type: out.Type, Layout: layout.Contiguous(layout.Shape{blocks})}
}

func (d *routine) balancedRows(a Sparse, x, out Operand) {
	t, values := out.Type, sequenceOf(a.Values)
	m, byRow := values.packed(a.Columns), matrix{1: {axes: axesOf(out.Shape, 1)}}
	d.fold("ReduceProducts", values, m, a.Rows, rows.Ragged, Operator{Formula: ofTwo(formula.Add, t)}, []access{
		values.storer(byRow, out),
		{formula: ofTwo(formula.Mul, t), role: combining, words: true},
		elementsOf(a.Columns, m, loading),
		sequenceOf(x).loader(byRowAndColumn(x)),
	})
}

func (d *routine) sparseColumns(a Sparse, x, out Operand) {
	entries, across := a.Values.Shape.Size(), x.Shape[1]
	from, to, width := byRowAndColumn(x), byRowAndColumn(out), 1
	if across%(packBytes/x.bytes()) == 0 {
		width = packBytes / x.bytes()
	}
	from.pack(1, width, &x)
	to.pack(1, width, &out)

	levels := 1
	for a.Length>>(sparse.FanBits*(levels-1)) >= sparse.LongRow {
		levels++
	}
	runs := d.alloc(sparse.LevelStart(entries, levels)*across, out.Type.Size())
	call := func(kernel string, numbers ...int) *launch {
		l := newLaunch("sparse", kernel, width).of(out.Type)
		l.pass(numbers...)
		l.passSlices(a.Splits.slice(), a.Columns.slice(), a.Values.slice(), runs)
		l.passFunc(elementsOf(x, from, loading))
		return l
	}
	for level := 1; level < levels; level++ {
		d.runOver(call("Runs", across, level), entries>>(sparse.FanBits*level)*across/width)
	}
	l := call("Columns", across)
	l.passFunc(elementsOf(out, to, storing))
	d.runOver(l, a.Count*across/width)
}

func (a Sparse) multiplyOnHost(q *engine.Queue, x, out Operand) error {
	product := rowwise.SparseProduct{Across: out.Shape.Size() / a.Count}
	copy(product.Strides[:], x.Strides)
	work := newRowWork(sequenceOf(a.Values), a.Rows, axesOf(a.Values.Shape, 1))
	columns, factor, result := work.input(a.Columns), work.input(x), work.output(out, nil)
	return work.run(q, func(values rowwise.Sequence) error {
		product.Rows, product.Columns = values.Rows, unsafe.Slice((*int32)(columns.Data), values.Rows.Elements)
		if out.Type == dtype.Float32 {
			rowwise.MultiplySparse[float32](product, values.Inputs[0].Data, factor.Data, result.Data)
		} else {
			rowwise.MultiplySparse[float64](product, values.Inputs[0].Data, factor.Data, result.Data)
		}
		return nil
	})
}

// byRowAndColumn sees a vector or a matrix as it is.
func byRowAndColumn(o Operand) matrix {
	return matrix{{axes: axesOf(o.Shape, 1)}, {axes: axesOf(o.Shape, 2)}}
}

// elementsOf returns the function that loads or stores an operand.
func elementsOf(o Operand, m matrix, r role) access {
	return access{matrix: m, formula: unchanged[o.Type], operands: []Operand{o}, role: r}
}

// ofTwo returns the formula that applies an op to inputs 0 and 1.
func ofTwo(op formula.Op, t dtype.Type) formula.Formula {
	return formula.Formula{{Op: formula.Input, Type: t}, {Op: formula.Input, Type: t, Args: [3]int{1}}, {Op: op, Type: t, Args: [3]int{0, 1}}}
}

// sumOfProducts returns what Reduce needs to total one vector, or the products of two.
func sumOfProducts(total Operand, vectors ...Operand) (formula.Formula, []Operand) {
	f := ofTwo(formula.Mul, total.Type)[:2*len(vectors)-1]
	f = append(f, formula.Step{Op: formula.Total, Type: total.Type, Args: [3]int{len(f) - 1}, Bits: uint64(formula.Sum)})
	total.Shape, total.Strides = vectors[0].Shape, []int{0}
	return f, append(vectors, total)
}
