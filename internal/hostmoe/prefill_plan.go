package hostmoe

import (
	"iter"
	"slices"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/qgemm"
)

const (
	// waveBytes bounds the middles and outputs that are kept at a time, to within one group's.
	waveBytes = 16 << 20
	// Each task packs its tokens anew, so matrices are cut only until a worker has about so many
	// tasks. The rising ones can be few, as whoever runs out of them starts on the falling.
	risingTasks, fallingTasks = 3, 8
)

// A group is slots, which index ids, that name one expert.
type group struct {
	expert int
	slots  []int
}

// A plan divides a batch into waves of groups, and a wave into tasks.
type plan struct {
	byExpert        [][]int
	groups, wave    []group
	rising, falling phase // through gate and up, and through down

	firstWave bool
	rowOf     []int // by slot: its place among those of the wave
}

// absent is the row of a slot that is skipped, or in another wave.
const absent = -1

// waves readies the plan for each wave in turn, of which there is at least one, and yields a bound on its rows.
// The bound is the same for all, so that memory for them is allocated once.
func (p *plan) waves(l *Layer, ids []int32) iter.Seq[int] {
	return func(yield func(int) bool) {
		left := p.group(len(l.experts), ids)
		limit := arith.CeilDiv(left, max(1, arith.CeilDiv(4*(l.intermediate+l.hidden)*left, waveBytes))) // which makes them even
		p.rowOf = slices.Grow(p.rowOf[:0], len(ids))[:len(ids)]
		for rest := p.groups; ; {
			p.firstWave = len(rest) == len(p.groups)
			for slot := range p.rowOf {
				p.rowOf[slot] = absent
			}
			n := 0
			for row := 0; n < len(rest) && row < limit; n++ {
				for _, slot := range rest[n].slots {
					p.rowOf[slot], row = row, row+1
				}
			}
			p.wave, rest = rest[:n], rest[n:]
			p.rising.reset(l, n, l.intermediate, l.taskHeight(n, l.intermediate, risingTasks))
			p.falling.reset(l, n, l.hidden, l.taskHeight(n, l.hidden, fallingTasks))
			if !yield(limit+qgemm.MaxTokens) || len(rest) == 0 {
				return
			}
		}
	}
}

// group makes groups of the slots that are not skipped, and returns how many those are. The
// largest come first, so that the last tasks are the shortest.
func (p *plan) group(experts int, ids []int32) (total int) {
	p.byExpert, p.groups = slices.Grow(p.byExpert[:0], experts)[:experts], p.groups[:0]
	for id := range p.byExpert {
		p.byExpert[id] = p.byExpert[id][:0]
	}
	for slot, id := range ids {
		if id >= 0 {
			p.byExpert[id] = append(p.byExpert[id], slot)
			total++
		}
	}
	for id, slots := range p.byExpert {
		for parts := arith.CeilDiv(len(slots), qgemm.MaxTokens); parts > 0; parts-- {
			n := len(slots) / parts
			p.groups, slots = append(p.groups, group{expert: id, slots: slots[:n]}), slots[n:]
		}
	}
	slices.SortStableFunc(p.groups, func(a, b group) int { return len(b.slots) - len(a.slots) })
	return total
}

// taskHeight returns the rows in a task, if groups of so many are to make some tasks for each worker.
func (l *Layer) taskHeight(groups, rows, tasksPerWorker int) int {
	const panel = 64 // the most rows that qgemm takes at once
	pieces := arith.CeilDiv(tasksPerWorker*l.pool.Workers(), max(groups, 1))
	return arith.CeilDiv(rows, pieces*panel) * panel
}
