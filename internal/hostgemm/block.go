package hostgemm

import (
	"unsafe"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/simd"
)

// An extent is the size of so many products.
type extent struct{ count, rows, columns, depth int }

// A block is a series of products: c is a times b.
type block struct {
	a, b, c simd.Matrix
	extent
}

// Each of these returns at most n of a block's rows, columns or depth, from the first on.

func (b block) someRows(first, n int) block {
	b.a, b.c, b.rows = from(b.a, 0, first, 0), from(b.c, 0, first, 0), min(n, b.rows-first)
	return b
}

func (b block) someColumns(first, n int) block {
	b.b, b.c, b.columns = from(b.b, 0, 0, first), from(b.c, 0, 0, first), min(n, b.columns-first)
	return b
}

func (b block) someDepth(first, n int) block {
	b.a, b.b, b.depth = from(b.a, 0, 0, first), from(b.b, 0, first, 0), min(n, b.depth-first)
	return b
}

// mirrored returns the block that gives the transpose of c.
func (b block) mirrored() block {
	return block{transposed(b.b), transposed(b.a), transposed(b.c), extent{b.count, b.columns, b.rows, b.depth}}
}

// from returns the matrices that start at an element of m.
func from(m simd.Matrix, n, row, column int) simd.Matrix {
	m.Data = unsafe.Add(m.Data, n*m.Next+row*m.Row+column*m.Column)
	return m
}

func transposed(m simd.Matrix) simd.Matrix {
	m.Row, m.Column = m.Column, m.Row
	return m
}

// A view is a series of matrices, and the size of their elements.
type view struct {
	simd.Matrix
	count, rows, columns, size int
}

// view returns one of a block's operands, in which matrices that repeat count once.
func (b *block) view(m simd.Matrix, rows, columns, size int) view {
	if m.Next == 0 {
		return view{m, 1, rows, columns, size}
	}
	return view{m, b.count, rows, columns, size}
}

func (v view) transposed() view {
	return view{transposed(v.Matrix), v.count, v.columns, v.rows, v.size}
}

// some returns at most so many of a view's rows and columns, from an element on.
func (v view) some(row, rows, column, columns int) view {
	return view{from(v.Matrix, 0, row, column), v.count, min(rows, v.rows-row), min(columns, v.columns-column), v.size}
}

func (v *view) hasAdjacentColumns() bool { return v.Column == v.size || v.columns == 1 }

// span returns how many bytes lie between the ends of a view, and how many of those before its first element.
func (v *view) span() (bytes, before int) {
	for _, reach := range [...]int{(v.count - 1) * v.Next, (v.rows - 1) * v.Row, (v.columns - 1) * v.Column} {
		bytes, before = bytes+arith.Abs(reach), before+max(-reach, 0)
	}
	return bytes + v.size, before
}

// isClose reports whether the caches cope with each matrix where it lies, when it is read in steps of so many bytes.
func (v view) isClose(step int) bool {
	v.count = 1
	bytes, _ := v.span()
	return bytes <= smallBytes || arith.Abs(step) <= 4*cacheLine
}
