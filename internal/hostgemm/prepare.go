package hostgemm

import (
	"math/bits"
	"unsafe"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/simd"
)

const cacheLine = 64

// A buffer is reusable memory.
type buffer []byte

// take returns room for so many bytes, whose contents are undefined. Go starts
// an allocation of a power of two on a cache line.
func (b *buffer) take(bytes int) unsafe.Pointer {
	if len(*b) < bytes {
		*b = make(buffer, max(1<<bits.Len(uint(bytes-1)), smallBytes))
	}
	return unsafe.Pointer(&(*b)[0])
}

// shaped returns room for a row-major copy of v. Long rows are padded, so that
// they do not compete for the same sets of the cache.
func (b *buffer) shaped(v view) view {
	row := v.columns * v.size
	if row >= 8*cacheLine {
		row = (arith.CeilDiv(row, cacheLine) | 1) * cacheLine
	}
	v.Matrix = simd.Matrix{Data: b.take(v.count * v.rows * row), Row: row, Column: v.size}
	if v.count > 1 {
		v.Next = v.rows * row
	}
	return v
}

// A stage holds a block of a factor in each form that it may pass through.
type stage struct{ narrow, wide, ready buffer }

// prepareLeft returns a block's a as tiles take it. Those of outer products could
// follow any strides, but a long one would miss the cache at every step.
func (w *worker) prepareLeft(b *block) simd.Matrix {
	if w.widening && w.job.method == dotted {
		return b.a
	}
	v := w.widen(&w.left, b.view(b.a, b.rows, b.depth, w.job.factor.Size()))
	if v.hasAdjacentColumns() || w.job.method != dotted && v.isClose(v.Column) {
		return v.Matrix
	}
	return w.gather(&w.left.ready, v).Matrix
}

// prepareRight returns a block's b as tiles take it, and the bytes from each tile's columns to the next's.
func (w *worker) prepareRight(b *block) (_ simd.Matrix, panel int) {
	if w.widening && w.job.method == streamed {
		return b.b, w.tiles.Columns * b.b.Column
	}
	v := b.view(b.b, b.depth, b.columns, w.job.factor.Size())
	if w.job.method == packed && (!v.hasAdjacentColumns() || !v.isClose(v.Row)) {
		return w.pack(v)
	}
	v = w.widen(&w.right, v)
	if lines := v.transposed(); w.job.method == dotted && !lines.hasAdjacentColumns() {
		v = w.gather(&w.right.ready, lines).transposed()
	}
	return v.Matrix, w.tiles.Columns * v.Column
}

// pack copies v into panels, in each of which a tile reads straight on.
func (w *worker) pack(v view) (_ simd.Matrix, panel int) {
	size, width := w.job.wideType().Size(), min(w.tiles.Columns, v.columns)
	panel = v.rows * width * size
	each := arith.CeilDiv(v.columns, width) * panel
	to := simd.Matrix{Data: w.right.ready.take(v.count * each), Row: width * size, Column: size}
	if v.count > 1 {
		to.Next = each
	}
	// Memory is read along its lines, a band at a time, so that what is widened takes little of the cache.
	tall, wide := v.rows, width
	if v.hasAdjacentColumns() {
		tall, wide = 32, v.columns
	}
	for row := 0; row < v.rows; row += tall {
		for first := 0; first < v.columns; first += wide {
			band := w.widen(&w.right, v.some(row, tall, first, wide))
			for column := 0; column < band.columns; column += width {
				piece := from(to, 0, row, 0)
				piece.Data = unsafe.Add(piece.Data, (first+column)/width*panel)
				w.copy(piece, band.some(0, tall, column, width))
			}
		}
	}
	return to, panel
}

// widen returns v in the type of the tiles. It keeps the order that v has in
// memory, since casts are fast only along long runs.
func (w *worker) widen(s *stage, v view) view {
	switch {
	case w.job.factor == w.job.wideType():
		return v
	case v.rows > 1 && (v.columns == 1 || v.Column != v.size && arith.Abs(v.Row) < arith.Abs(v.Column)):
		return w.widenRows(s, v.transposed()).transposed()
	}
	return w.widenRows(s, v)
}

func (w *worker) widenRows(s *stage, v view) view {
	const longRun = 64
	wide := w.job.wideType()
	cast, none := w.loops.Cast(w.job.factor, wide), simd.Source{}
	if bytes, _ := v.span(); bytes > v.count*v.rows*v.columns*v.size {
		if v.Column == v.size && v.columns >= longRun {
			to := s.wide.shaped(view{v.Matrix, v.count, v.rows, v.columns, wide.Size()})
			for n := range v.count {
				for row := range v.rows {
					cast(from(to.Matrix, n, row, 0).Data, simd.Packed(from(v.Matrix, n, row, 0).Data), none, none, v.columns)
				}
			}
			return to
		}
		v = w.gather(&s.narrow, v)
	}
	// With few gaps, one cast does it all, and the strides only grow.
	bytes, before := v.span()
	scale := wide.Size() / v.size
	to := s.wide.take(scale * bytes)
	cast(to, simd.Packed(unsafe.Add(v.Data, -before)), none, none, bytes/v.size)
	v.Matrix, v.size = simd.Matrix{Data: unsafe.Add(to, scale*before), Row: scale * v.Row, Column: scale * v.Column, Next: scale * v.Next}, wide.Size()
	return v
}

// gather returns a row-major copy of v.
func (w *worker) gather(b *buffer, v view) view {
	to := b.shaped(v)
	w.copy(to.Matrix, v)
	return to
}

// copy treats a series of tiny matrices as a few long ones, so that calls are few.
func (w *worker) copy(to simd.Matrix, v view) {
	outer := simd.Axis{Len: v.count, DstStride: to.Next, SrcStride: v.Next}
	rows := simd.Axis{Len: v.rows, DstStride: to.Row, SrcStride: v.Row}
	columns := simd.Axis{Len: v.columns, DstStride: to.Column, SrcStride: v.Column}
	if v.rows < min(v.count, 8) {
		outer, rows = rows, outer
	}
	for i := range outer.Len {
		w.loops.Copy(unsafe.Add(to.Data, i*outer.DstStride), unsafe.Add(v.Data, i*outer.SrcStride), rows, columns, v.size)
	}
}
