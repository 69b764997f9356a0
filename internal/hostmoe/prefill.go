package hostmoe

import (
	"unsafe"

	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/qgemm"
	"github.com/anywarp/anywarp/internal/quant"
	"github.com/anywarp/anywarp/internal/simd"
)

// A prefiller runs a batch in which many tokens share an expert, so that the time goes in
// arithmetic. It takes groups of tokens through gate and up, and then through down.
//
// Outputs go straight into y, as keeping them all would take k times its memory. So that
// the sums are the same on every run, the groups take turns at each strip of its columns.
type prefiller struct {
	*Layer
	batch
	plan

	workspaces []workspace    // by worker
	middles    table[float32] // by slot of the wave: its weight * silu(gate) * up
	risen      []counter      // by group: the columns of its middles that are ready
	turns      []counter      // by a strip's first column / rowGrain: the groups that are in y

	clearing, cleared counter
}

// A workspace is one worker's memory.
type workspace struct {
	tokens     [][]float32
	main, odd  qgemm.Multiplier // odd is for an up whose format is not gate's
	sums, ups  *qgemm.Sums
	slotWeight [simd.SplatBytes / 8]uint64
}

var thePrefiller prefiller

// worthPrefill reports whether a batch uses its experts often enough to repay unpacking them.
func (l *Layer) worthPrefill(b batch) bool {
	const usesPerExpert = 2
	if b.tokens < 2*usesPerExpert {
		return false
	}
	var uses, experts int
	used := make([]bool, len(l.experts))
	for _, id := range b.ids {
		if id >= 0 {
			if uses++; !used[id] {
				used[id], experts = true, experts+1
			}
		}
	}
	return uses >= usesPerExpert*experts
}

func (l *Layer) prefill(b batch) (err error) {
	if l.gemms == nil {
		if l.gemms, err = qgemm.For(l.set); err != nil {
			return err
		}
	}
	p := &thePrefiller
	p.Layer, p.batch = l, b
	defer func() { p.Layer, p.batch = nil, batch{} }()
	if p.workspaces == nil {
		p.workspaces = make([]workspace, l.pool.Workers())
	}
	p.clearing, p.cleared = counter{}, counter{}
	for slots := range p.waves(l, b.ids) {
		p.middles.resize(slots, l.intermediate)
		p.risen, p.turns = zeroed(p.risen, len(p.wave)), zeroed(p.turns, ceilDiv(l.hidden, rowGrain))
		if err := l.pool.Run(p.work); err != nil {
			return err
		}
	}
	return nil
}

func zeroed(old []counter, n int) []counter { return append(old[:0], make([]counter, n)...) }

func (p *prefiller) work(worker int) {
	w, node := &p.workspaces[worker], p.pool.NodeOf(worker)
	for token := range p.clearing.tasks(p.tokens) {
		clear(p.y[token*p.hidden:][:p.hidden])
		p.cleared.Add(1)
	}
	for t := range p.rising.tasks(node) {
		p.rise(w, t)
	}
	// Every task that those below wait for is by now in the hands of a running worker.
	if !p.pool.Await(&p.cleared.Int64, int64(p.tokens)) {
		return
	}
	for t := range p.falling.tasks(node) {
		if !p.fall(w, t) {
			return
		}
	}
}

// rise computes some columns of a group's middles.
func (p *prefiller) rise(w *workspace, t task) {
	g := &p.wave[t.group]
	e := &p.experts[g.expert]
	w.gather(g, func(i int) []float32 { return p.x[g.slots[i]/p.k*p.hidden:][:p.hidden] })
	gate, up := &w.main, &w.main
	gate.Load(p.gemms, e.Gate.Format, w.tokens)
	if e.Up.Format != e.Gate.Format {
		up = &w.odd
		up.Load(p.gemms, e.Up.Format, w.tokens)
	}
	clear(w.tokens) // they are the caller's
	for first := t.first; first < t.end; first += qgemm.MaxRows {
		gates, ups := t.strip(e.Gate, first), t.strip(e.Up, first)
		gate.Multiply(w.sums, gates, ups.Data)
		up.Multiply(w.ups, ups, t.strip(e.Gate, first+qgemm.MaxRows).Data)
		for i, slot := range g.slots {
			middle, weight := p.middles.row(g.middle + i)[first:][:gates.Rows], unsafe.Pointer(&w.slotWeight)
			*(*float32)(weight) = p.weights[slot]
			simd.Splat(weight, 4)
			p.swiGLU(middle, w.sums[i][:], w.ups[i][:])
			p.apply(formula.Mul, middle, packed(middle), simd.Uniform(weight))
		}
	}
	p.risen[t.group].Add(int64(t.end - t.first))
}

// fall adds some columns of a group's outputs to y. It returns false if another worker has failed.
func (p *prefiller) fall(w *workspace, t task) bool {
	g := &p.wave[t.group]
	if !p.pool.Await(&p.risen[t.group].Int64, int64(p.intermediate)) {
		return false
	}
	down := p.experts[g.expert].Down
	w.gather(g, func(i int) []float32 { return p.middles.row(g.middle + i) })
	w.main.Load(p.gemms, down.Format, w.tokens)
	for first := t.first; first < t.end; first += qgemm.MaxRows {
		strip, turn := t.strip(down, first), &p.turns[first/rowGrain]
		w.main.Multiply(w.sums, strip, t.strip(down, first+qgemm.MaxRows).Data)
		if !p.pool.Await(&turn.Int64, int64(t.group)) {
			return false
		}
		for i, slot := range g.slots {
			y := p.y[slot/p.k*p.hidden+first:][:strip.Rows]
			p.apply(formula.Add, y, packed(y), packed(w.sums[i][:]))
		}
		turn.Add(1)
	}
	return true
}

// strip returns as many of the task's rows of m, from first on, as make one product.
func (t task) strip(m quant.Matrix, first int) quant.Matrix {
	return m.Slice(min(first, t.end), min(first+qgemm.MaxRows, t.end))
}

// gather readies w for a group, given where each of its tokens is.
func (w *workspace) gather(g *group, token func(i int) []float32) {
	if w.sums == nil {
		w.sums, w.ups = new(qgemm.Sums), new(qgemm.Sums)
	}
	w.tokens = w.tokens[:0]
	for i := range g.slots {
		w.tokens = append(w.tokens, token(i))
	}
}
