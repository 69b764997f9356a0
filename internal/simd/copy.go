package simd

import "unsafe"

// An Axis is one dimension of a copy. Strides are in bytes.
type Axis struct{ Len, DstStride, SrcStride int }

// A transpose turns the columns of src into the rows of dst, a block at a time.
// Rows and cols describe src, and count blocks.
type transpose struct {
	blocks     func(dst unsafe.Pointer, dstStride int, src unsafe.Pointer, srcStride, rows, cols int)
	rows, cols int // of a block
}

// Copy copies a matrix of elements of the given size, in whatever order is
// fastest. Either side may have any strides.
func (s *Set) Copy(dst, src unsafe.Pointer, rows, cols Axis, size int) {
	const worthMemmove = 32 // bytes
	switch t := &s.transposes[size]; {
	case cols.DstStride == size && cols.SrcStride == size && cols.Len*size >= worthMemmove:
		for r := range rows.Len {
			Move(unsafe.Add(dst, r*rows.DstStride), unsafe.Add(src, r*rows.SrcStride), cols.Len*size)
		}
	case t.fits(rows, cols, size):
		t.copy(dst, src, rows, cols, size)
	case t.fits(cols, rows, size):
		t.copy(dst, src, cols, rows, size)
	default:
		copyElements(dst, src, rows, cols, size)
	}
}

// Move copies adjacent bytes.
func Move(dst, src unsafe.Pointer, bytes int) {
	copy(unsafe.Slice((*byte)(dst), bytes), unsafe.Slice((*byte)(src), bytes))
}

func (t *transpose) fits(rows, cols Axis, size int) bool {
	return t.blocks != nil && cols.SrcStride == size && rows.DstStride == size &&
		rows.Len >= t.rows && cols.Len >= t.cols
}

func (t *transpose) copy(dst, src unsafe.Pointer, rows, cols Axis, size int) {
	down, across := rows.Len/t.rows, cols.Len/t.cols
	t.blocks(dst, cols.DstStride, src, rows.SrcStride, down, across)
	if done := across * t.cols; done < cols.Len {
		edge := Axis{cols.Len - done, cols.DstStride, size}
		copyElements(unsafe.Add(dst, done*cols.DstStride), unsafe.Add(src, done*size), rows, edge, size)
		cols.Len = done
	}
	if done := down * t.rows; done < rows.Len {
		edge := Axis{rows.Len - done, size, rows.SrcStride}
		copyElements(unsafe.Add(dst, done*size), unsafe.Add(src, done*rows.SrcStride), edge, cols, size)
	}
}

func copyElements(dst, src unsafe.Pointer, outer, inner Axis, size int) {
	// The inner loop should take small steps, but above all must not be short.
	const short = 8
	swap := outer.reach() < inner.reach()
	if min(outer.Len, inner.Len) < short {
		swap = outer.Len > inner.Len
	}
	if swap {
		outer, inner = inner, outer
	}
	line := [...]func(dst, src unsafe.Pointer, a Axis){
		1: copyLine[uint8], 2: copyLine[uint16], 4: copyLine[uint32], 8: copyLine[uint64],
	}[size]
	for i := range outer.Len {
		line(unsafe.Add(dst, i*outer.DstStride), unsafe.Add(src, i*outer.SrcStride), inner)
	}
}

func (a Axis) reach() int { return max(a.DstStride, -a.DstStride, a.SrcStride, -a.SrcStride) }

func copyLine[T any](dst, src unsafe.Pointer, a Axis) {
	for to, from := 0, 0; a.Len > 0; a.Len-- {
		*(*T)(unsafe.Add(dst, to)) = *(*T)(unsafe.Add(src, from))
		to += a.DstStride
		from += a.SrcStride
	}
}
