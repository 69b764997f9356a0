package rowwise

import (
	"unsafe"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/kernels/rows"
	"github.com/anywarp/anywarp/internal/kernels/sparse"
)

// A SparseProduct is the form of a matrix of compressed rows, and of a dense one that it multiplies.
type SparseProduct struct {
	Rows    rows.Rows
	Columns []int32
	Across  int    // columns of the dense matrix and the result
	Strides [2]int // of the dense matrix
}

// MultiplySparse stores the product in out, which is contiguous.
//
// Each section stores the rows that end in it, and keeps what it has of the next.
// Those remainders are added afterwards, in order.
func MultiplySparse[T sparse.Real](p SparseProduct, values, x, out unsafe.Pointer) {
	const leastSteps = 256 // which keeps the remainders a small part of the work
	m := multiplier[T]{p, sliceAt[T](values, len(p.Columns)), x}
	result, steps := sliceAt[T](out, p.Rows.Count*p.Across), max(2*tileLen/p.Across, leastSteps)
	sections := arith.CeilDiv(stepsOf(&p.Rows), steps)
	remainders, openRows := make([]T, sections*p.Across), make([]int, sections)

	sumRows := m.sumMatrixRows
	if p.Across == 1 {
		sumRows = m.sumVectorRows
	}
	new(team).each(sections, func(_ *worker, section int) {
		from, to := cutAt(&p.Rows, section*steps), cutAt(&p.Rows, (section+1)*steps)
		sumRows(result[from.row*p.Across:], from.position, p.Rows.Splits[from.row+1:to.row+1])
		sumRows(remainders[section*p.Across:], max(from.position, p.Rows.Start(to.row)), []int32{int32(to.position)})
		openRows[section] = to.row
	})
	for section, row := range openRows[:sections-1] {
		for i, v := range remainders[section*p.Across:][:p.Across] {
			result[row*p.Across+i] += v
		}
	}
}

type multiplier[T sparse.Real] struct {
	SparseProduct
	values []T
	x      unsafe.Pointer
}

// sumVectorRows stores a sum for each of some rows, the first of which starts at a position.
func (m *multiplier[T]) sumVectorRows(out []T, position int, ends []int32) {
	columns, values, x, stride := m.Columns, m.values[:len(m.Columns)], m.x, m.Strides[0]*int(unsafe.Sizeof(out[0]))
	for row, end := range ends {
		var sum T
		for ; position < int(end); position++ {
			sum += values[position] * *(*T)(unsafe.Add(x, int(columns[position])*stride))
		}
		out[row] = sum
	}
}

// sumMatrixRows is sumVectorRows for every column. It takes four at a time, whose sums stay in registers.
func (m *multiplier[T]) sumMatrixRows(out []T, position int, ends []int32) {
	size := int(unsafe.Sizeof(out[0]))
	down, across, last := m.Strides[0]*size, m.Strides[1]*size, m.Across-1
	for row, end := range ends {
		sums, columns, values := out[row*m.Across:][:m.Across], m.Columns[position:end], m.values[position:end]
		for a := 0; a <= last; a += 4 {
			b, c, d := min(a+1, last), min(a+2, last), min(a+3, last)
			sums[a], sums[b], sums[c], sums[d] = sumFour(columns, values, m.x, down, a*across, b*across, c*across, d*across)
		}
		position = int(end)
	}
}

// sumFour is given the bytes between the rows of x, and those to each of four columns.
func sumFour[T sparse.Real](columns []int32, values []T, x unsafe.Pointer, down, a, b, c, d int) (sumA, sumB, sumC, sumD T) {
	for i, v := range values[:len(columns)] {
		row := unsafe.Add(x, int(columns[i])*down)
		sumA += v * *(*T)(unsafe.Add(row, a))
		sumB += v * *(*T)(unsafe.Add(row, b))
		sumC += v * *(*T)(unsafe.Add(row, c))
		sumD += v * *(*T)(unsafe.Add(row, d))
	}
	return sumA, sumB, sumC, sumD
}
