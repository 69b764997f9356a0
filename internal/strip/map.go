package strip

import (
	"slices"

	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/simd"
)

// streamBytes is the size of an output that would not stay in the cache anyway.
const streamBytes = 32 << 20

// A mapping is the part of a job that only Map uses.
type mapping struct {
	tiles, tilesPerTask int
	streaming           bool // results go out through simd's Stream
}

func mapWith(loops *simd.Set, f formula.Formula, shape []int, inputs []Operand, out Operand) error {
	j := newJob(loops, f, inputs)
	defer j.release()
	// An update in place has just read each line that it writes.
	inPlace := slices.ContainsFunc(inputs, func(in Operand) bool { return in.Data == out.Data })
	j.views = append(j.views, view{Operand: out, size: f.Type().Size()})
	j.kept = j.addAxes(shape, 0)
	j.chooseTile()
	j.out = j.views[len(inputs)]
	if err := j.compile(); err != nil {
		return err
	}

	elements, tiles := j.count(j.kept)
	j.mapping = mapping{
		tiles:        tiles,
		tilesPerTask: ceilDiv(tiles, j.shares(elements)),
		streaming:    elements >= streamBytes/j.out.size && j.out.layout == packed && !inPlace && loops.CanStream(),
	}
	tasks := ceilDiv(tiles, j.tilesPerTask)
	return j.run(tasks, tasks, (*worker).mapTiles)
}

func (w *worker) mapTiles(task int) {
	first := task * w.tilesPerTask
	for tile := first; tile < min(first+w.tilesPerTask, w.tiles); tile++ {
		n := w.seek(w.kept, tile)
		switch target := w.address(&w.out); {
		case w.streaming:
			w.loops.Stream(target, w.evaluate(n, nil), n*w.out.size)
		case w.out.layout == packed:
			if result := w.evaluate(n, target); result != target {
				simd.Move(target, result, n*w.out.size)
			}
		default:
			w.store(w.evaluate(n, nil))
		}
	}
}
