package hostmoe

import (
	"iter"
	"sync/atomic"

	"github.com/anywarp/anywarp/internal/arith"
)

// A counter has its cache line, and the one fetched with it, to itself.
type counter struct {
	_ [120]byte
	atomic.Int64
	_ [120]byte
}

// tasks yields those of the numbers below n that no other worker takes first.
func (c *counter) tasks(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for c.Load() < int64(n) {
			if task := int(c.Add(1)) - 1; task >= n || !yield(task) {
				return
			}
		}
	}
}

// A task is some rows of one of a phase's groups of weights.
type task struct{ group, first, end int }

// A phase deals out the rows of some groups, each NUMA node's apart.
type phase []portion

// A portion is one node's part of a phase, in order of group.
type portion struct {
	first, end, height int
	perGroup, length   int
	taken              counter
}

// reset cuts groups of so many rows into tasks of at most the given height.
func (ph *phase) reset(l *Layer, groups, rows, height int) {
	*ph = (*ph)[:0]
	for node := range len(l.workersBefore) - 1 {
		first, end := l.share(rows, node)
		perGroup := arith.CeilDiv(end-first, height)
		*ph = append(*ph, portion{first: first, end: end, height: height, perGroup: perGroup, length: groups * perGroup})
	}
}

// tasks yields those that no other worker takes first: the given node's, and then the rest.
func (ph phase) tasks(node int) iter.Seq[task] {
	return func(yield func(task) bool) {
		for i := range ph {
			p := &ph[(node+i)%len(ph)]
			for n := range p.taken.tasks(p.length) {
				if !yield(p.task(n)) {
					return
				}
			}
		}
	}
}

func (p *portion) task(n int) task {
	first := p.first + n%p.perGroup*p.height
	return task{n / p.perGroup, first, min(first+p.height, p.end)}
}
