package linalg

import (
	"cmp"
	"errors"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/primitive"
	"github.com/anywarp/anywarp/internal/typed"
)

// Real is the type of a sparse matrix's values, and of the systems that the solvers take.
type Real interface{ float32 | float64 }

// A CSR is a sparse matrix of compressed rows. Within each row, the columns of
// the entries rise strictly. It never changes, and is safe for concurrent use.
//
// A matrix that could not be made carries the error, so it is safe to use and to free.
type CSR[T Real] struct {
	splits, columns *array.Array[int32]
	values          *array.Array[T]
	width           int
	longest         int // of the rows
	err             error
}

var errNoMatrix = errors.New("the sparse matrix is nil, or is the zero value of its type")

// Err returns the error in making the matrix.
func (a *CSR[T]) Err() error {
	if a == nil || a.err == nil && a.splits == nil {
		return graph.Blame(errNoMatrix)
	}
	return a.err
}

// Free returns the matrix's memory, as [array.Array.Free] does.
func (a *CSR[T]) Free() {
	if a.Err() == nil {
		a.splits.Free()
		a.columns.Free()
		a.values.Free()
	}
}

// Shape returns the numbers of rows and columns, or nil if the matrix carries an error.
func (a *CSR[T]) Shape() []int {
	if a.Err() != nil {
		return nil
	}
	return []int{a.height(), a.width}
}

func (a *CSR[T]) height() int { return a.splits.Size() - 1 }

// Queue returns the queue that owns the matrix, or nil if it carries an error.
func (a *CSR[T]) Queue() *device.Queue {
	if a.Err() != nil {
		return nil
	}
	return a.splits.Queue()
}

// RowSplits returns where each row starts among the entries, and then where the last
// ends. It is SciPy's indptr. Nothing can write to it; for a kernel, Eval makes a copy.
func (a *CSR[T]) RowSplits() array.Expr[int32] {
	return unlessFailed(a, func() array.Expr[int32] { return a.splits.MulScalar(1) })
}

// Columns returns the column of each entry.
func (a *CSR[T]) Columns() array.Expr[int32] {
	return unlessFailed(a, func() array.Expr[int32] { return a.columns.MulScalar(1) })
}

// Values returns the value of each entry. A zero that was given counts as one.
func (a *CSR[T]) Values() array.Expr[T] {
	return unlessFailed(a, func() array.Expr[T] { return a.values.MulScalar(1) })
}

// Diagonal returns the main diagonal, with zeros where it has no entry.
func (a *CSR[T]) Diagonal() array.Expr[T] {
	return unlessFailed(a, func() array.Expr[T] {
		n := min(a.height(), a.width)
		return a.filled(layout.Shape{n}, func(out *array.Array[T]) error {
			return launch(out.Queue(), pickDiagonal[T], n, a.splits, a.columns, a.values, out)
		})
	})
}

// Dense returns the whole matrix, zeros and all.
func (a *CSR[T]) Dense() array.Expr[T] {
	return unlessFailed(a, func() array.Expr[T] {
		return a.filled(a.Shape(), func(out *array.Array[T]) error {
			return cmp.Or(out.Fill(0), launch(out.Queue(), placeEntries[T], a.values.Size(), a.width, a.splits, a.columns, a.values, out))
		})
	})
}

// filled returns the expression that fill evaluates.
func (a *CSR[T]) filled(shape layout.Shape, fill func(out *array.Array[T]) error) array.Expr[T] {
	values := graph.NodeOf(a.values)
	return exprOf[T](graph.Consume(values, values.Type, shape, func(q *engine.Queue, _ primitive.Sequence, out primitive.Operand) error {
		return fill(typed.Array[T](graph.View(q, out)))
	}))
}

// MatMul returns the matrix times a vector, or times a dense matrix. However uneven
// the rows are, the work is shared out evenly, and the result has the same bits on every run.
func (a *CSR[T]) MatMul(x array.Operand[T]) array.Expr[T] {
	return unlessFailed(a, func() array.Expr[T] {
		n := typed.Node(x)
		if err := n.Err(); err != nil {
			return failed[T](err)
		}
		if rank := len(n.Shape); rank < 1 || rank > 2 || n.Shape[0] != a.width {
			return failed[T](layout.Errorf("a sparse matrix of shape %v multiplies a vector of %d elements or a matrix of %[2]d rows, not shape %v",
				layout.Shape(a.Shape()), a.width, n.Shape))
		}
		return exprOf[T](graph.MultiplySparse((*engine.Queue)(a.Queue()), a.sparse(), n))
	})
}

// Apply is [CSR.MatMul] into dst, on dst's queue. It makes the matrix an [Operator].
func (a *CSR[T]) Apply(dst, x *array.Array[T]) error { return store(dst, a.MatMul(x)) }

// applyAndDot also sets dot to the dot product of x and dst, mostly in the same
// pass. Those are distinct, contiguous vectors that are known to fit the matrix.
func (a *CSR[T]) applyAndDot(dst, x, dot *array.Array[T]) error {
	return graph.Blame(primitive.MultiplySparse((*engine.Queue)(dst.Queue()), a.sparse(), operandOf(x), operandOf(dst), operandOf(dot)))
}

func (a *CSR[T]) sparse() primitive.Sparse {
	return primitive.Sparse{
		Rows:    primitive.Rows{Count: a.height(), Length: a.longest, Splits: operandOf(a.splits)},
		Columns: operandOf(a.columns), Values: operandOf(a.values),
	}
}

func operandOf(stored graph.Holder) primitive.Operand { return graph.NodeOf(stored).Operand() }

func unlessFailed[R array.Ordered, T Real](a *CSR[T], build func() array.Expr[R]) array.Expr[R] {
	if err := a.Err(); err != nil {
		return failed[R](err)
	}
	return build()
}
