package strip

import "github.com/anywarp/anywarp/internal/arith"

const (
	// stripLen keeps the few strips that are live at once in the first-level
	// cache, and makes the call for each step a small part of its cost.
	stripLen = 2048

	// A tile that cuts across some operand's memory is larger, so that it can
	// take a run of blockEdge elements from each row that it touches.
	blockLen, blockEdge = 8192, 64

	// A run of longRun elements repays the cost of a tile. Copying operands to
	// make it longer would not pay.
	longRun = 256
)

// An axis is one dimension of the index space.
type axis struct {
	id    int // its place in the caller's strides
	len   int
	tile  int // how much of it a whole tile covers
	tiles int
}

// A span is a range of a job's axes.
type span struct{ first, end int }

// addAxes appends axes of the given lengths, numbered from id.
func (j *job) addAxes(lengths []int, id int) span {
	for i, n := range lengths {
		j.axes = append(j.axes, axis{id: id + i, len: n})
	}
	return span{len(j.axes) - len(lengths), len(j.axes)}
}

// count returns the number of elements, and of tiles, that s spans.
func (j *job) count(s span) (elements, tiles int) {
	elements, tiles = 1, 1
	for _, a := range j.axes[s.first:s.end] {
		elements *= a.len
		tiles *= a.tiles
	}
	return elements, tiles
}

// chooseTile shapes the tile to suit the views, and classifies them. It takes
// whole axes from the last outwards, which puts many short rows in one strip.
func (j *job) chooseTile() {
	for d := range j.axes {
		j.axes[d].tile = 1
	}
	limit := stripLen
	j.tileLen = 1
	if d := j.crossAxis(); d >= 0 {
		j.axes[d].tile = min(j.axes[d].len, blockEdge)
		j.tileLen = j.axes[d].tile
		if j.tileLen == blockEdge {
			limit = blockLen
		}
	}
	run := 1
	for d := len(j.axes) - 1; d >= 0; d-- {
		a := &j.axes[d]
		if run >= longRun && !j.extendsFreely(d) {
			break
		}
		rest := j.tileLen / a.tile
		a.tile = min(a.len, limit/rest)
		j.tileLen = rest * a.tile
		if a.tile < a.len {
			break
		}
		run *= a.len
	}
	for d := range j.axes {
		a := &j.axes[d]
		a.tiles = arith.CeilDiv(a.len, a.tile)
	}
	for i := range j.views {
		j.views[i].classify(j.axes, span{0, len(j.axes)})
	}
}

// crossAxis returns the axis along which some view's memory runs, if that view
// leaps along the last axis. Otherwise it returns -1.
func (j *job) crossAxis() int {
	last := len(j.axes) - 1
	for i := range j.views {
		v := &j.views[i]
		if d := v.fastest(j.axes); d >= 0 && d != last && v.stride(j.axes[last]) != 0 {
			return d
		}
	}
	return -1
}

// extendsFreely reports whether every view runs on from the end of the axis
// after d into the next index of d.
func (j *job) extendsFreely(d int) bool {
	outer, inner := j.axes[d], j.axes[d+1]
	for i := range j.views {
		if v := &j.views[i]; v.stride(outer) != v.stride(inner)*inner.len {
			return false
		}
	}
	return true
}

// seek moves the worker, along the axes of s, to the tile with the given
// row-major number. It returns the number of elements that the tile has in s.
func (w *worker) seek(s span, tile int) int {
	n := 1
	for d := s.end - 1; d >= s.first; d-- {
		a := &w.axes[d]
		index := tile
		if tile < a.tiles {
			tile = 0
		} else {
			index, tile = tile%a.tiles, tile/a.tiles
		}
		w.origin[d] = index * a.tile
		w.extent[d] = min(a.tile, a.len-w.origin[d])
		n *= w.extent[d]
	}
	return n
}
