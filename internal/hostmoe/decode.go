package hostmoe

import (
	"slices"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/qdot"
	"github.com/anywarp/anywarp/internal/quant"
)

const (
	decodeTokens = 16  // at a time, which bounds the scratch memory
	sumColumns   = 128 // in one task of the weighted sum
)

// A decoder runs a batch in which few tokens share an expert, so that the time
// goes in reading weights. Its workers round x, multiply by gate and up,
// multiply by down, and add up. There is no barrier among the products: whoever
// completes an expert's gate and up activates them, while the rest read on.
type decoder struct {
	*Layer
	batch
	job func(worker int) // work, bound once

	calls   []call
	byID    []int // the slots, which index ids, that are not skipped
	tiles   schedule
	inputs  table[qdot.Span] // by token
	gates   table[float32]   // by slot, like the rest
	ups     table[float32]
	middles table[qdot.Span]
	outputs table[float32]

	rounding, rounded, rowsDown, summing counter
}

// A call is an expert and the slots that name it.
type call struct {
	*quant.Expert
	slots             []int
	rowsUp, activated counter
}

var theDecoder decoder

// decode is right for any batch, and the faster way for a small one.
func (l *Layer) decode(b batch) error {
	d := &theDecoder
	defer d.release()
	for first := 0; first < b.tokens; first += decodeTokens {
		d.prepare(l, b.slice(first, min(first+decodeTokens, b.tokens)))
		if err := l.pool.Run(d.job); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) prepare(l *Layer, b batch) {
	if d.job == nil {
		d.job = d.work
	}
	d.Layer, d.batch = l, b
	d.groupSlots()
	d.tiles.reset(l, d.calls)
	d.inputs.resize(b.tokens, qdot.Spans(l.hidden))
	d.gates.resize(len(b.ids), l.intermediate)
	d.ups.resize(len(b.ids), l.intermediate)
	d.middles.resize(len(b.ids), qdot.Spans(l.intermediate))
	d.outputs.resize(len(b.ids), l.hidden)
	d.rounding, d.rounded, d.rowsDown, d.summing = counter{}, counter{}, counter{}, counter{}
}

// release lets go of what is the caller's.
func (d *decoder) release() {
	d.Layer, d.batch = nil, batch{}
	clear(d.calls)
}

// groupSlots makes a call of each expert that is named, so that its weights are read once.
func (d *decoder) groupSlots() {
	clear(d.calls)
	d.byID, d.calls = d.byID[:0], d.calls[:0]
	for slot, id := range d.ids {
		if id >= 0 {
			d.byID = append(d.byID, slot)
		}
	}
	slices.SortFunc(d.byID, func(a, b int) int { return int(d.ids[a] - d.ids[b]) })
	for rest := d.byID; len(rest) > 0; {
		id, n := d.ids[rest[0]], 1
		for n < len(rest) && d.ids[rest[n]] == id {
			n++
		}
		d.calls = append(d.calls, call{Expert: &d.experts[id], slots: rest[:n]})
		rest = rest[n:]
	}
}

func (d *decoder) work(worker int) {
	d.round()
	if d.multiply(d.pool.NodeOf(worker)) {
		d.sum()
	}
}

// round does a share of filling in inputs.
func (d *decoder) round() {
	for task := range d.rounding.tasks(len(d.inputs.cells)) {
		token, i := task/d.inputs.width, task%d.inputs.width
		d.inputs.cells[task].Set(d.x[token*d.hidden:][:d.hidden], i)
		d.rounded.Add(1)
	}
}

// multiply returns when outputs are complete, or with false when a worker has
// failed. It claims each tile one ahead, to fetch its weights.
func (d *decoder) multiply(node int) bool {
	claims := cursor{schedule: &d.tiles, home: node}
	t := claims.next()
	t.fetch() // while x is being rounded
	if !d.pool.Await(&d.rounded.Int64, int64(len(d.inputs.cells))) {
		return false
	}
	var rowsUp, rowsDown int // done, and not yet announced
	for t.call != nil {
		next := claims.next()
		if t.part == downPart && !d.pool.Await(&t.call.activated.Int64, 1) {
			return false
		}
		ahead := len(next.Data) / len(t.call.slots) // memory stays busy through all of them
		for i, slot := range t.call.slots {
			out, x := d.operands(t.part, slot)
			d.dots.Multiply(out[t.first:], t.Matrix, x, next.Data[i*ahead:][:ahead])
		}
		if t.part == downPart {
			rowsDown += t.Rows
		} else if rowsUp += t.Rows; next.call != t.call || next.part == downPart {
			if t.call.rowsUp.Add(int64(rowsUp)) == int64(2*d.intermediate) {
				d.activate(t.call)
			}
			rowsUp = 0
		}
		t = next
	}
	d.rowsDown.Add(int64(rowsDown))
	return d.pool.Await(&d.rowsDown.Int64, int64(len(d.calls)*d.hidden))
}

func (d *decoder) operands(p part, slot int) (out []float32, x []qdot.Span) {
	switch p {
	case gatePart:
		return d.gates.row(slot), d.inputs.row(slot / d.k)
	case upPart:
		return d.ups.row(slot), d.inputs.row(slot / d.k)
	default:
		return d.outputs.row(slot), d.middles.row(slot)
	}
}

// activate sets a call's middles to silu(gate) * up.
func (d *decoder) activate(c *call) {
	for _, slot := range c.slots {
		up, middle := d.ups.row(slot), d.middles.row(slot)
		d.swiGLU(up, d.gates.row(slot), up)
		for i := range middle {
			middle[i].Set(up, i)
		}
	}
	c.activated.Store(1)
}

// sum fills in y, adding each token's outputs in the order of its ids.
func (d *decoder) sum() {
	pieces := arith.CeilDiv(d.hidden, sumColumns)
	for task := range d.summing.tasks(d.tokens * pieces) {
		token, first := task/pieces, task%pieces*sumColumns
		y := d.y[token*d.hidden:][first:min(first+sumColumns, d.hidden)]
		clear(y)
		for slot := token * d.k; slot < (token+1)*d.k; slot++ {
			if d.ids[slot] < 0 {
				continue
			}
			weight := d.weights[slot]
			for i, v := range d.outputs.row(slot)[first:][:len(y)] {
				y[i] += weight * v
			}
		}
	}
}

// A table is scratch memory in rows of one width.
type table[T any] struct {
	cells []T
	width int
}

func (t *table[T]) resize(rows, width int) {
	t.cells, t.width = slices.Grow(t.cells[:0], rows*width)[:rows*width], width
}

func (t *table[T]) row(i int) []T { return t.cells[i*t.width:][:t.width] }
