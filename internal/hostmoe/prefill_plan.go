package hostmoe

import (
	"iter"
	"slices"

	"github.com/anywarp/anywarp/internal/qgemm"
)

const (
	// waveBytes bounds the middles that are kept at a time.
	waveBytes = 8 << 20
	// Each task packs its tokens anew, so matrices are cut only until a worker has about so many
	// tasks. The rising ones can be few, as whoever runs out of them starts on the falling.
	risingTasks, fallingTasks = 3, 8
)

// A group is slots, which index ids, that name one expert.
type group struct {
	expert int
	slots  []int
	middle int // the row of its first slot among the wave's middles
}

// A task is some rows of a group's matrices.
type task struct{ group, first, end int }

// A plan divides a batch into waves of groups, and a wave into tasks.
type plan struct {
	byExpert        [][]int
	groups, wave    []group
	rising, falling phase // through gate and up, and through down
}

// waves readies the plan for each wave in turn, of which there is at least one, and yields how many slots it has.
func (p *plan) waves(l *Layer, ids []int32) iter.Seq[int] {
	return func(yield func(int) bool) {
		left := p.group(len(l.experts), ids)
		limit := ceilDiv(left, max(1, ceilDiv(4*l.intermediate*left, waveBytes))) // which makes them even
		for rest := p.groups; ; {
			slots, n := 0, 0
			for ; n < len(rest) && slots < limit; n++ {
				rest[n].middle = slots
				slots += len(rest[n].slots)
			}
			p.wave, rest = rest[:n], rest[n:]
			p.rising.reset(l, n, l.intermediate, risingTasks)
			p.falling.reset(l, n, l.hidden, fallingTasks)
			if !yield(slots) || len(rest) == 0 {
				return
			}
		}
	}
}

// group makes groups of the slots that are not skipped, and returns how many those are. The
// largest come first: then neighbours take about as long, and the last tasks are the shortest.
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
		for parts := ceilDiv(len(slots), qgemm.MaxTokens); parts > 0; parts-- {
			n := len(slots) / parts
			p.groups, slots = append(p.groups, group{expert: id, slots: slots[:n]}), slots[n:]
		}
	}
	slices.SortStableFunc(p.groups, func(a, b group) int { return len(b.slots) - len(a.slots) })
	return total
}

// A phase deals out some matrix of every group, each node's rows apart.
type phase []portion

// A portion is one node's part of a phase, in order of group.
type portion struct {
	first, end, height int
	perGroup, length   int
	taken              counter
}

func (ph *phase) reset(l *Layer, groups, rows, tasksPerWorker int) {
	const panel = 64 // the most rows that qgemm takes at once
	*ph = (*ph)[:0]
	pieces := ceilDiv(tasksPerWorker*l.pool.Workers(), max(groups, 1))
	height := ceilDiv(rows, pieces*panel) * panel
	for node := range l.pool.Nodes() {
		first, end := l.share(rows, node)
		perGroup := ceilDiv(end-first, height)
		*ph = append(*ph, portion{first: first, end: end, height: height, perGroup: perGroup, length: groups * perGroup})
	}
}

// tasks yields those that no other worker takes first: the given node's, and then the rest.
func (ph phase) tasks(node int) iter.Seq[task] {
	return func(yield func(task) bool) {
		for i := range ph {
			p := &ph[(node+i)%len(ph)]
			for n := range p.taken.tasks(p.length) {
				first := p.first + n%p.perGroup*p.height
				if !yield(task{n / p.perGroup, first, min(first+p.height, p.end)}) {
					return
				}
			}
		}
	}
}

func ceilDiv(n, d int) int { return (n + d - 1) / d }
