package linalg

import (
	"cmp"
	"fmt"
	"math"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/primitive"
	"github.com/anywarp/anywarp/internal/typed"
	"github.com/anywarp/anywarp/ragged"
)

// FromTriplets returns the matrix of a height and a width whose entries have the given
// rows, columns and values. They may come in any order, and those of one place are
// summed. It waits to check the indexes. The values' queue owns the result.
func FromTriplets[T Real, I array.Integer](rows, columns array.Operand[I], values array.Operand[T], height, width int) (*CSR[T], error) {
	if err := checkEntries(columns, values, height, width); err != nil {
		return failedCSR[T](err)
	}
	if err := checkIndexes("row", rows, values.Shape()[0], height); err != nil {
		return failedCSR[T](err)
	}
	return assemble(rows, columns, values, height, width)
}

// NewCSR returns the matrix of a width with a copy of the given rows, as SciPy's indptr,
// indices and data describe them. It waits to check them. Each row's entries may
// come in any order, and those of one column are summed. The values' queue owns the result.
func NewCSR[T Real, I array.Integer](splits, columns array.Operand[I], values array.Operand[T], width int) (*CSR[T], error) {
	if err := cmp.Or(typed.Node(splits).Err(), checkEntries(columns, values, 0, width)); err != nil {
		return failedCSR[T](err)
	}
	q, entries := ownerOf(columns, values), values.Shape()[0]
	if err := checkIndexes("row split", splits, typed.Node(splits).Shape.Size(), entries+1); err != nil {
		return failedCSR[T](err)
	}
	shape, err := ragged.NewShape(array.Cast[int32](splits).On(q))
	defer shape.Free()
	if end := shape.TotalSize(1); err == nil && end != entries {
		err = layout.Errorf("the row splits end at %d, and there are %d values", end, entries)
	}
	if err != nil {
		return failedCSR[T](err)
	}

	rows, narrow := shape.RowIDs(1), array.Cast[int32](columns).On(q)
	rising := array.Or(array.Diff(rows, 1, 0).GreaterScalar(0), array.Diff(narrow, 1, 0).GreaterScalar(0))
	switch inOrder, err := rising.All().Item(); {
	case err != nil:
		return failedCSR[T](err)
	case !inOrder:
		return assemble(rows, narrow, values, shape.Len(), width)
	}
	return newCSR(shape.RowSplits(1), narrow, values, width)
}

// Transpose returns a new matrix, with the columns of this one as its rows.
func (a *CSR[T]) Transpose() (*CSR[T], error) {
	shape, err := ragged.NewShape(a.RowSplits())
	if err != nil {
		return failedCSR[T](err)
	}
	defer shape.Free()
	rows, order, _ := ragged.TransposeOrder(ragged.New(shape, a.columns)) // they carry the error
	defer rows.Free()
	defer order.Free()
	splits := array.SearchSorted(array.Cast[int64](rows), array.Arange(a.Queue(), 0, int64(a.width)+1, 1))
	return newCSR(array.Cast[int32](splits), array.Take(shape.RowIDs(1), order, 0), array.Take(a.values, order, 0), a.height())
}

// assemble sorts sound triplets by their row-major places, and sums each run of one place.
func assemble[T Real, I array.Integer](rows, columns array.Operand[I], values array.Operand[T], height, width int) (*CSR[T], error) {
	q, stride := ownerOf(columns, values), int64(max(width, 1))
	unsorted := array.Cast[int64](rows).MulScalar(stride).Add(array.Cast[int64](columns)).On(q)
	sorted, order := graph.SortRowsWithIndexes(typed.Node(unsorted), primitive.Rows{Count: 1, Length: unsorted.Size()}, primitive.Order{}, dtype.Int32)
	defer sorted.Free()
	defer order.Free()
	edges := graph.EdgesOfRuns(sorted)
	defer edges.Free()
	positions := graph.Positions(edges)
	defer positions.Free()
	runs := graph.Cast(dtype.Int32, positions).Eval()
	defer runs.Free()
	if err := runs.Err(); err != nil {
		return failedCSR[T](err)
	}

	places, sums := sorted, graph.Take(typed.Node(values), order, 0)
	if distinct := runs.Shape[0] - 1; distinct < unsorted.Size() {
		places = graph.Take(sorted, runs.Slice(":-1", nil), 0)
		sums = graph.ReduceRows(sums, primitive.Rows{Count: distinct, Splits: runs.Operand()}, graph.Fold{Op: formula.Add})
	}
	splits := array.SearchSorted(exprOf[int64](places), array.Arange(q, 0, int64(height)+1, 1).MulScalar(stride))
	return newCSR(array.Cast[int32](splits), array.Cast[int32](exprOf[int64](places).ModScalar(stride)), exprOf[T](sums), width)
}

// newCSR evaluates parts that are known to be sound, and waits for the length of the longest row.
func newCSR[T Real](splits, columns array.Expr[int32], values array.Operand[T], width int) (*CSR[T], error) {
	a := &CSR[T]{width: width}
	err := array.Assign(splits.ToNew(&a.splits), columns.ToNew(&a.columns), array.Cast[T](values).ToNew(&a.values))
	if err == nil && a.height() > 0 {
		var longest int32
		longest, err = array.Diff(a.splits, 1, 0).Max().Item()
		a.longest = int(longest)
	}
	if err != nil {
		a.Free()
		return failedCSR[T](err)
	}
	return a, nil
}

// ownerOf allows for values that are one scalar, broadcast.
func ownerOf[T Real, I array.Integer](columns array.Operand[I], values array.Operand[T]) *device.Queue {
	return (*device.Queue)(cmp.Or(typed.Node(values).Queue(), typed.Node(columns).Queue()))
}

func failedCSR[T Real](err error) (*CSR[T], error) {
	err = graph.Blame(err)
	return &CSR[T]{err: err}, err
}

// checkEntries checks what every way of making a matrix is given.
func checkEntries[T Real, I array.Integer](columns array.Operand[I], values array.Operand[T], height, width int) error {
	v := typed.Node(values)
	switch {
	case v.Err() != nil:
		return v.Err()
	case len(v.Shape) != 1:
		return layout.Errorf("the values must have one axis, and their shape is %v", v.Shape)
	case min(height, width) < 0:
		return layout.Errorf("a matrix cannot have %d rows or columns", min(height, width))
	case max(height, width, v.Shape[0]) > math.MaxInt32:
		return layout.Errorf("a sparse matrix has int32 indexes, so at most %d rows, columns and entries, not %d", math.MaxInt32, max(height, width, v.Shape[0]))
	}
	return checkIndexes("column", columns, v.Shape[0], width)
}

// checkIndexes waits to see that there are so many indexes, from 0 up to an end.
func checkIndexes[I array.Integer](what string, indexes array.Operand[I], count, end int) error {
	n := typed.Node(indexes)
	if err := n.Err(); err != nil {
		return err
	}
	if len(n.Shape) != 1 || n.Shape[0] != count {
		return layout.Errorf("the %ss have shape %v, and must have shape (%d)", what, n.Shape, count)
	}
	// A negative index becomes a huge one.
	outside := array.Cast[uint64](array.Cast[int64](indexes)).GreaterEqualScalar(uint64(end))
	position, index, err := firstWhere(outside, indexes)
	if err != nil || position < 0 {
		return err
	}
	return layout.OfKind(layout.ErrIndex, fmt.Errorf("%s %d, at position %d, is out of range [0, %d)", what, index, position, end))
}

// firstWhere waits for the first position at which a condition holds, or -1, and a vector's element there.
func firstWhere[E array.Number](condition array.Expr[bool], vector array.Operand[E]) (position int, element E, err error) {
	if found, err := condition.Any().Item(); !found {
		return -1, element, err
	}
	first, err := condition.ArgMax().Item()
	if err == nil {
		element, err = array.Cast[E](vector).Slice("?", int(first)).Item()
	}
	return int(first), element, err
}
