package hostmoe

import (
	"math/bits"
	"runtime"

	"github.com/anywarp/anywarp/internal/quant"
)

const (
	// A tile is fetched while the one before it is multiplied. Smaller ones
	// make streams too short for memory, and larger ones keep others waiting at the end.
	tileBytes = 48 << 10
	// A claim stalls a worker's streams, so it takes several tiles at once.
	claimTiles = 8
)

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

// fetch brings t into the cache, reading its quarters side by side.
func (t *tile) fetch() {
	var sum byte
	quarter := len(t.Data) / 4
	for i := 0; i < quarter; i += 64 {
		sum += t.Data[i] + t.Data[i+quarter] + t.Data[i+2*quarter] + t.Data[i+3*quarter]
	}
	runtime.KeepAlive(sum)
}

// A schedule deals out the tiles of a list of calls.
type schedule struct {
	calls           []call
	workers         int
	rising, falling phase // every call's gate and up, and then every call's down
}

func (s *schedule) reset(l *Layer, calls []call) {
	// A power of two tends to divide the rows, and equal tiles keep the streams even.
	height := func(m quant.Matrix) int { return 1 << bits.Len(uint(tileBytes/m.Format.Bytes(m.Columns)/2)) }
	s.calls, s.workers = calls, l.pool.Workers()
	s.rising.reset(l, 2*len(calls), l.intermediate, height(l.experts[0].Gate))
	s.falling.reset(l, len(calls), l.hidden, height(l.experts[0].Down))
}

// A cursor is one worker's way through a schedule: in each phase its own node's
// portion, and then what is left of the others. By the time that it comes to down,
// every tile that down waits for is in the hands of a running worker.
type cursor struct {
	*schedule
	home    int // node
	emptied int // portions
	at, end int // the rest of the claim
}

func (c *cursor) next() tile {
	for nodes := len(c.rising); c.emptied < 2*nodes; c.emptied++ {
		ph, firstPart, parts := c.rising, gatePart, 2
		if c.emptied >= nodes {
			ph, firstPart, parts = c.falling, downPart, 1
		}
		if p := &ph[(c.home+c.emptied)%nodes]; c.at < c.end || c.claim(p) {
			t := p.task(c.at)
			c.at++
			call, part := &c.calls[t.group/parts], firstPart+part(t.group%parts)
			return tile{part.of(call.Expert).Slice(t.first, t.end), call, part, t.first}
		}
		c.at, c.end = 0, 0
	}
	return tile{}
}

// claim takes a run of tiles, if any are left. Runs shrink as the portion
// empties, so that the workers finish together.
func (c *cursor) claim(p *portion) bool {
	n := min(max((p.length-c.end)/(3*c.workers), 1), claimTiles)
	end := int(p.taken.Add(int64(n)))
	c.at, c.end = end-n, min(end, p.length)
	return c.at < c.end
}
