package primitive

import (
	"slices"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/kernels/dense"
)

// phases is a formula cut at its Totals, for dense.Rows. Each step is computed
// once, in the first phase that needs it, and held until the last.
type phases struct {
	formula formula.Formula // whose Totals only fold: see withPlainTotals
	totals  []int
	ofRows  []bool // for each result, whether it is a row's and not an element's
	first   []int  // for each step, the phase that computes it
	held    []int  // the steps that a later phase needs
	bytes   int    // the most that an element holds at once
	word    dtype.Type
}

// withPlainTotals gives steps of their own to a Mean's division and a Total's cast.
func withPlainTotals(f formula.Formula, count int) (plain formula.Formula) {
	var moved []int
	for _, step := range f {
		for i, arg := range step.Operands() {
			step.Args[i] = moved[arg]
		}
		last := len(plain)
		if plain = append(plain, step); step.Op == formula.Total {
			plain[last].Type = plain[step.Args[0]].Type
			plain, last = finishing(plain, last, step, count)
		}
		moved = append(moved, last)
	}
	return plain
}

func (r *reduction) planHeldRows() (p *phases, team dense.Team, fits bool) {
	p = &phases{formula: withPlainTotals(r.formula, r.columns), word: dtype.Uint32}
	if p.totals = p.formula.Find(formula.Total); len(p.totals) > dense.MaxTotals {
		return nil, team, false
	}
	for _, source := range r.formula.Sources() {
		p.ofRows = append(p.ofRows, r.formula[source].Op == formula.Total)
	}
	for _, total := range p.totals {
		if p.formula[total].Type.Size() == 8 {
			p.word = dtype.Uint64
		}
	}
	p.schedule(r)
	team, fits = chooseHolders(&r.matrix, r.lead, p.bytes, affordable(p.formula))
	return p, team, fits
}

// schedule gives each step its phase, and finds what has to be held.
func (p *phases) schedule(r *reduction) {
	f, folds := p.formula, len(p.totals)
	p.first = slices.Repeat([]int{folds}, len(f))
	last := make([]int, len(f))
	for i, step := range slices.Backward(f) {
		phase := p.first[i]
		switch step.Op {
		case formula.Total:
			phase = slices.Index(p.totals, i)
		case formula.Result:
			continue
		}
		for _, arg := range step.Operands() {
			p.first[arg], last[arg] = min(p.first[arg], phase), max(last[arg], phase)
		}
	}
	for _, source := range f.Sources() {
		last[source] = folds + 1
	}

	varies, load := make([]bool, len(f)), make([]int, folds+1)
	for i, step := range f {
		switch step.Op {
		case formula.Scalar, formula.Total:
			continue
		case formula.Input:
			varies[i] = r.operands[step.Args[0]].nearest(r.matrix[1].axes) >= 0
		case formula.Real, formula.Imag: // only the parts of a complex number can be held
			p.first[i] = p.first[step.Args[0]]
		case formula.Complex:
			for _, arg := range step.Operands() {
				last[arg] = max(last[arg], last[i])
			}
		}
		varies[i] = varies[i] || slices.ContainsFunc(step.Operands(), func(arg int) bool { return varies[arg] })
	}
	for i, step := range f {
		if last[i] <= p.first[i] || step.Op == formula.Scalar || step.Op == formula.Total || step.Type.IsComplex() {
			continue
		}
		p.held = append(p.held, i)
		for phase := p.first[i]; phase < last[i] && varies[i]; phase++ {
			load[phase] += max(step.Type.Size(), 4)
		}
	}
	p.bytes = max(slices.Max(load), 4)
}

func (d *routine) reduceHeldRows(r *reduction) {
	p, team, _ := r.planHeldRows()
	l := newLaunch("dense", "Rows", team.Width, team.Packs, team.Members, team.RowPack, arith.OneIf(team.Interleaved), 0, len(p.totals))
	l.pass(r.rows, r.columns)
	var identities [dense.MaxTotals]int
	for phase, total := range p.totals {
		_, identity := merging(p.formula[total], p.formula[total].Type)
		identities[phase] = int(identity)
	}
	l.pass(identities[:]...)
	for _, ofRow := range p.ofRows {
		l.tag(arith.OneIf(ofRow))
	}
	l.passFunc(access{matrix: r.matrix, formula: p.formula, operands: r.operands, role: phased, phases: p})
	l.passFunc(access{role: merged, phases: p})
	var held []formula.Step
	for _, i := range p.held {
		held = append(held, p.formula[i])
	}
	d.run(l.ofTuple(held).of(p.word), arith.CeilDiv(r.rows, blockThreads/team.Members))
}
