package hostmoe

import (
	"unsafe"

	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/qgemm"
	"github.com/anywarp/anywarp/internal/quant"
	"github.com/anywarp/anywarp/internal/simd"
)

// A prefiller runs a batch in which many tokens share an expert, so that the time goes in
// arithmetic. It takes groups of tokens through gate and up, and then through down. Their
// outputs are added to y a wave at a time, as keeping them all would take k times its memory.
type prefiller struct {
	*Layer
	batch
	plan

	workspaces []workspace    // by worker
	middles    table[float32] // for each slot of the wave, its weight * silu(gate) * up
	outputs    table[float32] // and down times that
	risen      []counter      // by group: the columns of its middles that are ready

	fallen, summing counter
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
	for rows := range p.waves(l, b.ids) {
		p.middles.resize(rows, l.intermediate)
		p.outputs.resize(rows, l.hidden)
		p.risen = append(p.risen[:0], make([]counter, len(p.wave))...)
		p.fallen, p.summing = counter{}, counter{}
		if err := l.pool.Run(p.work); err != nil {
			return err
		}
	}
	return nil
}

func (p *prefiller) work(worker int) {
	w, node := &p.workspaces[worker], p.pool.NodeOf(worker)
	for t := range p.rising.tasks(node) {
		if p.rise(w, t); !p.pool.Rest(worker) {
			return
		}
	}
	// Every task that those below wait for is by now in the hands of a running worker.
	for t := range p.falling.tasks(node) {
		if !p.pool.Await(&p.risen[t.group].Int64, int64(p.intermediate)) {
			return
		}
		if p.fall(w, t); !p.pool.Rest(worker) {
			return
		}
	}
	if p.pool.Await(&p.fallen.Int64, int64(len(p.wave)*p.hidden)) {
		for token := range p.summing.tasks(p.tokens) {
			p.sum(token)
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
			middle, weight := p.middles.row(p.rowOf[slot])[first:][:gates.Rows], unsafe.Pointer(&w.slotWeight)
			*(*float32)(weight) = p.weights[slot]
			simd.Splat(weight, 4)
			p.swiGLU(middle, w.sums[i][:], w.ups[i][:])
			p.apply(formula.Mul, middle, packed(middle), simd.Uniform(weight))
		}
	}
	p.risen[t.group].Add(int64(t.end - t.first))
}

// fall computes some columns of a group's outputs.
func (p *prefiller) fall(w *workspace, t task) {
	g := &p.wave[t.group]
	down := p.experts[g.expert].Down
	w.gather(g, func(i int) []float32 { return p.middles.row(p.rowOf[g.slots[i]]) })
	w.main.Load(p.gemms, down.Format, w.tokens)
	for first := t.first; first < t.end; first += qgemm.MaxRows {
		strip := t.strip(down, first)
		w.main.Multiply(w.sums, strip, t.strip(down, first+qgemm.MaxRows).Data)
		for i, slot := range g.slots {
			copy(p.outputs.row(p.rowOf[slot])[first:], w.sums[i][:strip.Rows])
		}
	}
	p.fallen.Add(int64(t.end - t.first))
}

// sum adds those of a token's outputs that are in the wave to its row of y, in the order of its ids.
func (p *prefiller) sum(token int) {
	y := p.y[token*p.hidden:][:p.hidden]
	if p.firstWave {
		clear(y)
	}
	for _, row := range p.rowOf[token*p.k:][:p.k] {
		if row != absent {
			p.apply(formula.Add, y, packed(y), packed(p.outputs.row(row)))
		}
	}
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
