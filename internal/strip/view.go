package strip

import (
	"unsafe"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/simd"
)

// A view is an operand, and how a tile lies in its memory.
type view struct {
	Operand
	size   int // of an element
	layout layout
}

type layout uint8

const (
	scattered layout = iota // the strip is a copy
	packed                  // the memory is the strip
	uniform                 // the tile is all one element
)

// stride returns the view's stride in elements. A reduction's output has none
// for the reduced axes.
func (v *view) stride(a axis) int {
	if a.id >= len(v.Strides) {
		return 0
	}
	return v.Strides[a.id]
}

// fastest returns the axis with the smallest stride other than zero, or -1.
func (v *view) fastest(axes []axis) int {
	best, least := -1, 0
	for d, a := range axes {
		if s := arith.Abs(v.stride(a)); s != 0 && !v.Counts && (best < 0 || s <= least) {
			best, least = d, s
		}
	}
	return best
}

// classify finds the layout that holds for every tile, along the axes of s.
func (v *view) classify(axes []axis, s span) {
	isPacked, isUniform := true, true
	run, whole := 1, true
	for d := s.end - 1; d >= s.first; d-- {
		if a := axes[d]; a.tile > 1 {
			// A tile that is cut short on an inner axis would leave gaps.
			isPacked = isPacked && whole && v.stride(a) == run
			isUniform = isUniform && v.stride(a) == 0
			run, whole = run*a.tile, a.tile == a.len
		}
	}
	switch {
	case v.Counts:
		v.layout = scattered
	case isPacked:
		v.layout = packed
	case isUniform:
		v.layout = uniform
	default:
		v.layout = scattered
	}
}

// address returns the first element of v in the current tile.
func (w *worker) address(v *view) unsafe.Pointer { return unsafe.Add(v.Data, w.offset(v)*v.size) }

func (w *worker) offset(v *view) (elements int) {
	for d, a := range w.axes {
		elements += w.origin[d] * v.stride(a)
	}
	return elements
}

// enumerate fills strip with the current tile of a counter.
func (w *worker) enumerate(strip []int, v *view) {
	strip[0] = v.First + w.offset(v)
	for d, run := len(w.axes)-1, 1; d >= 0; d, run = d-1, run*w.extent[d] {
		first, stride := strip[:run], v.stride(w.axes[d])
		for i, step := run, stride; i < run*w.extent[d]; step += stride {
			for _, start := range first {
				strip[i] = start + step
				i++
			}
		}
	}
}

// gather packs the current tile of v, which starts at tile, into strip.
func (w *worker) gather(strip, tile unsafe.Pointer, v *view) {
	w.copyBox(strip, tile, w.box(v, span{0, len(w.axes)}), v.size)
}

// store writes a strip to the current tile of an output.
func (w *worker) store(out *view, strip unsafe.Pointer) {
	box := w.box(out, w.kept)
	for i := range box {
		box[i].DstStride, box[i].SrcStride = box[i].SrcStride, box[i].DstStride
	}
	w.copyBox(w.address(out), strip, box, out.size)
}

// box describes the copy of the current tile of v to a strip, in as few axes as
// it can but at least two, the innermost first.
func (w *worker) box(v *view, s span) []simd.Axis {
	box := w.boxAxes[:0]
	run := v.size
	for d := s.end - 1; d >= s.first; d-- {
		n, stride := w.extent[d], v.stride(w.axes[d])*v.size
		switch last := len(box) - 1; {
		case n == 1:
		case last >= 0 && stride == box[last].SrcStride*box[last].Len:
			box[last].Len *= n
		default:
			box = append(box, simd.Axis{Len: n, DstStride: run, SrcStride: stride})
		}
		run *= n
	}
	for len(box) < 2 {
		box = append(box, simd.Axis{Len: 1})
	}
	w.boxAxes = box
	return box
}

// copyBox copies a box as a series of matrices. Their rows are the innermost
// axis; their columns are an axis that is adjacent in memory, else the longest.
func (w *worker) copyBox(dst, src unsafe.Pointer, box []simd.Axis, size int) {
	adjacent := func(a simd.Axis) bool { return a.SrcStride == size || a.DstStride == size }
	for d := 2; d < len(box) && !adjacent(box[1]); d++ {
		if adjacent(box[d]) || box[d].Len > box[1].Len {
			box[1], box[d] = box[d], box[1]
		}
	}
	w.copyMatrices(dst, src, box, size)
}

func (w *worker) copyMatrices(dst, src unsafe.Pointer, box []simd.Axis, size int) {
	last := len(box) - 1
	if last == 1 {
		w.loops.Copy(dst, src, box[1], box[0], size)
		return
	}
	for i := range box[last].Len {
		w.copyMatrices(unsafe.Add(dst, i*box[last].DstStride), unsafe.Add(src, i*box[last].SrcStride), box[:last], size)
	}
}
