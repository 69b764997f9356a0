package strip

import (
	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/simd"
)

// A mapping is the part of a job that only Map uses.
type mapping struct {
	outs                []view
	tiles, tilesPerTask int
}

func mapWith(loops *simd.Set, f formula.Formula, shape []int, inputs []Operand, outs ...Operand) error {
	j := newJob(loops, f, inputs)
	defer j.release()
	for i, result := range f.Results() {
		j.views = append(j.views, view{Operand: outs[i], size: result.Type.Size()})
	}
	j.kept = j.addAxes(shape, 0)
	j.chooseTile()
	if err := j.compile(); err != nil {
		return err
	}

	elements, tiles := j.count(j.kept)
	j.mapping = mapping{outs: j.views[len(inputs):], tiles: tiles, tilesPerTask: arith.CeilDiv(tiles, j.shares(elements))}
	tasks := arith.CeilDiv(tiles, j.tilesPerTask)
	return j.run(tasks, tasks, (*worker).mapTiles)
}

func (w *worker) mapTiles(task int) {
	first := task * w.tilesPerTask
	for tile := first; tile < min(first+w.tilesPerTask, w.tiles); tile++ {
		n := w.seek(w.kept, tile)
		if out := &w.outs[0]; len(w.outs) == 1 && out.layout == packed {
			target := w.address(out)
			if result := w.evaluate(n, target); result != target {
				simd.Move(target, result, n*out.size)
			}
			continue
		}
		// Every result is complete before any is stored, since it may go over an input.
		w.evaluate(n, nil)
		for i, result := range w.values[len(w.values)-len(w.outs):] {
			w.store(&w.outs[i], result.Data)
		}
	}
}
