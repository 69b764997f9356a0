package strip

import (
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/simd"
)

// A mapping is the part of a job that only Map uses.
type mapping struct{ tiles, tilesPerTask int }

func mapWith(loops *simd.Set, f formula.Formula, shape []int, inputs []Operand, out Operand) error {
	j := newJob(loops, f, inputs)
	defer j.release()
	j.views = append(j.views, view{Operand: out, size: f.Type().Size()})
	j.kept = j.addAxes(shape, 0)
	j.chooseTile()
	j.out = j.views[len(inputs)]
	if err := j.compile(); err != nil {
		return err
	}

	elements, tiles := j.count(j.kept)
	j.mapping = mapping{tiles: tiles, tilesPerTask: ceilDiv(tiles, j.shares(elements))}
	tasks := ceilDiv(tiles, j.tilesPerTask)
	return j.run(tasks, tasks, (*worker).mapTiles)
}

func (w *worker) mapTiles(task int) {
	first := task * w.tilesPerTask
	for tile := first; tile < min(first+w.tilesPerTask, w.tiles); tile++ {
		n := w.seek(w.kept, tile)
		if w.out.layout != packed {
			w.store(w.evaluate(n, nil))
			continue
		}
		target := w.address(&w.out)
		if result := w.evaluate(n, target); result != target {
			simd.Move(target, result, n*w.out.size)
		}
	}
}
