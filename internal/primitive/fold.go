package primitive

import (
	"math"
	"slices"
	"sync"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/kernels/dense"
	"github.com/anywarp/anywarp/internal/record"
)

// A folding is the parts of a formula, as dense.Fold takes them.
type folding struct {
	load, keep, merge, store access

	totals, terms []formula.Step
	identities    []int
	partialBytes  int
}

// Reusing foldings keeps their slices off the path of a small reduction.
var foldings = sync.Pool{New: func() any { return new(folding) }}

func (p *folding) release() {
	clear(p.store.operands)
	*p = folding{
		merge: access{formula: p.merge.formula[:0]}, store: access{formula: p.store.formula[:0], operands: p.store.operands[:0]},
		totals: p.totals[:0], terms: p.terms[:0], identities: p.identities[:0],
	}
	foldings.Put(p)
}

func (r *reduction) planFolding() *folding {
	p, f := foldings.Get().(*folding), r.formula
	inputs, outputs := apart(f, r.operands)
	p.keep.role, p.merge.role, p.store.role, p.store.matrix = storing, combining, storing, matrix{r.matrix[0]}
	kept, terms := make([]int, 0, 4), make([]int, 0, 4)
	for i := range outputs {
		if source := f.Source(i); f[source].Op == formula.Total {
			term := f[source].Args[0]
			p.totals, p.terms, terms = append(p.totals, f[source]), append(p.terms, f[term]), append(terms, term)
			p.store.operands = append(p.store.operands, outputs[i])
		} else {
			kept, p.keep.operands, p.keep.matrix = append(kept, source), append(p.keep.operands, outputs[i]), r.matrix
		}
	}
	p.load = access{matrix: r.matrix, formula: f[:len(f)-1], operands: inputs}
	if len(outputs) > 1 {
		p.load.formula = f.Only(append(kept, terms...)...)
		p.keep.formula = passing(p.load.formula.Results()[:len(kept)])
	}
	if _, finds := searchOf(f); finds {
		p.store.formula, p.partialBytes = append(p.store.formula, unchanged[dtype.Int64]...), 16 // a dense.Found
	} else {
		p.planTotals(r.columns)
	}
	return p
}

// planTotals writes the formulas that merge two sets of terms, and that finish one.
func (p *folding) planTotals(count int) {
	n := len(p.totals)
	p.merge.formula, p.store.formula = appendInputs(appendInputs(p.merge.formula, p.terms), p.terms), appendInputs(p.store.formula, p.terms)
	merged, finished := make([]int, 0, 4), make([]int, 0, 4)
	for i, total := range p.totals {
		t := p.terms[i].Type
		op, identity := merging(total, t)
		p.merge.formula, merged = append(p.merge.formula, formula.Step{Op: op, Type: t, Args: [3]int{i, n + i}}), append(merged, 2*n+i)
		var last int
		p.store.formula, last = finishing(p.store.formula, i, total, count)
		finished, p.identities, p.partialBytes = append(finished, last), append(p.identities, int(identity)), max(p.partialBytes, n*t.Size())
	}
	p.merge.formula, p.store.formula = p.merge.formula.Giving(merged...), p.store.formula.Giving(finished...)
}

// reduce streams through rows of any length. All that depends on the device is how many blocks share each.
func (d *routine) reduce(r *reduction) {
	team := chooseTeam(&r.matrix, r.lead, holdable(r.formula))
	p := r.planFolding()
	defer p.release()
	rowBlocks := arith.CeilDiv(r.rows, blockThreads/team.Members*team.RowPack)
	// Each split has two steps of work at least, and its partial result takes
	// under one percent of what it reads.
	least := max(2*team.Members*team.Packs*team.Width, 128*p.partialBytes/r.operands[0].Type.Size())
	splitsFor := func(resident int) int {
		return max(min(min(resident, engine.CounterCount)/rowBlocks, r.columns/least), 1)
	}
	if record.On() { // any device uses the kernel of the smallest or of the largest
		for _, resident := range []int{1, math.MaxInt} {
			l := r.launch(p, team, splitsFor(resident), slice{}, slice{})
			d.note(l)
			l.release()
		}
	}

	// Half the device's threads saturate its memory, and that many stay resident
	// even with many registers each, so there is no second, thin wave of blocks.
	splits := splitsFor(d.resident() / 2)
	var partials, arrivals slice
	if splits > 1 {
		partials, arrivals = d.alloc(splits*r.rows, p.partialBytes), d.arrivalCounts(r.formula, rowBlocks)
	}
	d.runGrid(r.launch(p, team, splits, partials, arrivals), rowBlocks, splits)
}

func (r *reduction) launch(p *folding, team dense.Team, splits int, partials, arrivals slice) *launch {
	kind, finds := searchOf(r.formula)
	kernel := "Fold"
	if finds {
		kernel = kind.String()
	}
	l := newLaunch("dense", kernel, team.Width, team.Packs, team.Members, team.RowPack, arith.OneIf(team.Interleaved), arith.OneIf(splits > 1))
	l.pass(r.rows, r.columns, splits)
	l.passSlices(partials, arrivals)
	l.pass(p.identities...)
	l.passFunc(p.load)
	if !finds {
		l.ofTuple(p.keep.formula.Results())
		l.passFunc(p.keep)
		l.passFunc(p.merge)
	}
	l.passFunc(p.store)
	return l.ofTuple(p.terms)
}

// arrivalCounts returns zeroed counters. Normally they are the queue's own, which
// cost nothing. A user's function can fault, though, and would leave those dirty.
func (d *routine) arrivalCounts(f formula.Formula, n int) slice {
	if d.err != nil || d.dry || slices.ContainsFunc(f, func(step formula.Step) bool { return step.Op == formula.Call }) {
		return d.zeroed(n, 4)
	}
	counts := slice{length: n}
	counts.buffer, d.err = d.queue.Counters()
	return counts
}
