package hostmoe

import (
	"iter"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/anywarp/anywarp/internal/quant"
)

var (
	// A tile is fetched while the one before it is multiplied, and stays in the
	// nearest caches for an expert's other tokens.
	tileBytes = 24 << 10
	// A claim stalls a worker's stream of weights, so it takes many tiles at once.
	claimTiles = 16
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

// A part is one of an expert's matrices.
type part int

const (
	gatePart part = iota
	upPart
	downPart
)

func (p part) of(e *quant.Expert) *quant.Matrix {
	return [...]*quant.Matrix{&e.Gate, &e.Up, &e.Down}[p]
}

// A tile is some rows of a matrix. The zero tile marks the end of the work.
type tile struct {
	quant.Matrix
	call  *call
	part  part
	first int
}

// A schedule deals out the tiles of a list of calls.
type schedule struct {
	calls          []call
	nodes, workers int
	queues         []queue // each node's for gate and up, and then each node's for down
}

// A queue is one node's tiles of some parts, call by call.
type queue struct {
	parts      []part
	first, end int // the node's rows
	height     int // of a tile
	perMatrix  int
	length     int
	taken      counter
}

var phases = [...][]part{{gatePart, upPart}, {downPart}}

func (s *schedule) reset(l *Layer, calls []call) {
	s.calls, s.nodes, s.workers = calls, l.pool.Nodes(), l.pool.Workers()
	s.queues = slices.Grow(s.queues[:0], len(phases)*s.nodes)
	for _, parts := range phases {
		m := parts[0].of(&l.experts[0])
		// A power of two tends to divide the rows, and equal tiles keep the stream even.
		height := 1 << bits.Len(uint(tileBytes/m.Format.Bytes(m.Columns)/2))
		for node := range s.nodes {
			first, end := l.share(m.Rows, node)
			perMatrix := (end - first + height - 1) / height
			s.queues = append(s.queues, queue{
				parts: parts, first: first, end: end, height: height,
				perMatrix: perMatrix, length: len(calls) * len(parts) * perMatrix,
			})
		}
	}
}

// claim takes a run of tiles, if any are left. Runs shrink as the queue
// empties, so that the workers finish together.
func (q *queue) claim(workers, seen int) (first, end int) {
	n := min(max((q.length-seen)/(3*workers), 1), claimTiles)
	end = int(q.taken.Add(int64(n)))
	return min(end-n, q.length), min(end, q.length)
}

func (q *queue) tile(calls []call, i int) tile {
	matrix, first := i/q.perMatrix, q.first+i%q.perMatrix*q.height
	c, p := &calls[matrix/len(q.parts)], q.parts[matrix%len(q.parts)]
	return tile{p.of(c.Expert).Slice(first, min(first+q.height, q.end)), c, p, first}
}

// A cursor is one worker's way through a schedule: in each phase its own node's
// queue, and then what is left of the others. By the time that it comes to down,
// every tile that down waits for is in the hands of a running worker.
type cursor struct {
	*schedule
	home    int // node
	emptied int // queues
	at, end int // the rest of the claim
}

func (c *cursor) next() tile {
	for ; c.emptied < len(c.queues); c.emptied++ {
		q := &c.queues[c.emptied/c.nodes*c.nodes+(c.home+c.emptied)%c.nodes]
		if c.at == c.end {
			c.at, c.end = q.claim(c.workers, c.end)
		}
		if c.at < c.end {
			c.at++
			return q.tile(c.calls, c.at-1)
		}
		c.at, c.end = 0, 0
	}
	return tile{}
}
