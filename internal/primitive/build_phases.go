package primitive

import (
	"slices"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/compiler/fuse"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/kernels/dense"
)

// eachPhase builds a branch for each phase. Only one is left once the function is inlined.
func (b *builder) eachPhase(f *ir.Func, chosen *ir.Value, count int, build func(phase int) []*ir.Value) {
	phase := 0
	finish := func(*ir.Instr) {
		results := build(phase)
		f.Results = ir.TypesOf(results)
		b.Return(results...)
	}
	for ; phase < count-1; phase++ {
		b.If(b.Op(ir.Eq, chosen, ir.Int(phase)), nil, finish, nil)
	}
	finish(nil)
}

// toWord returns the bits of a term, as dense.Rows passes them around.
func (b *builder) toWord(term *ir.Value) *ir.Value {
	return b.Convert(fuse.Type(b.phases.word), b.ToBits(term))
}

// buildMerge builds the function that joins two terms of a phase.
func (b *builder) buildMerge(f *ir.Func) {
	p, word := b.phases, fuse.Type(b.phases.word)
	chosen, x, y := b.Param(ir.I64), b.Param(word), b.Param(word)
	b.eachPhase(f, chosen, len(p.totals), func(phase int) []*ir.Value {
		total := p.formula[p.totals[phase]]
		op, _ := merging(total, total.Type)
		t := fuse.Type(total.Type)
		return []*ir.Value{b.toWord(b.Op(fuse.Instruction(op), b.FromBits(t, x), b.FromBits(t, y)))}
	})
}

// buildPhases builds a dense.Phase.
func (b *builder) buildPhases(f *ir.Func) (err error) {
	p, chosen := b.phases, b.Param(ir.I64)
	for phase := range dense.MaxTotals {
		if word := b.Param(fuse.Type(p.word)); phase < len(p.totals) {
			b.known[p.totals[phase]] = b.FromBits(fuse.Type(p.formula[p.totals[phase]].Type), word)
		}
	}
	var given []*ir.Value
	for _, i := range p.held {
		given = append(given, b.param(p.formula[i].Type))
	}

	folds, sources := len(p.totals), p.formula.Sources()
	b.eachPhase(f, chosen, folds+3, func(phase int) []*ir.Value {
		for slot, i := range p.held {
			if p.first[i] < phase {
				b.known[i] = given[slot]
			}
		}
		// What is held comes first, and then what the phase folds or stores.
		wanted := slices.DeleteFunc(slices.Clone(p.held), func(i int) bool { return p.first[i] > phase })
		if phase < folds {
			wanted = append(wanted, p.formula[p.totals[phase]].Args[0])
		} else {
			wanted = append(wanted, sources...)
		}
		values, failure := b.lower(wanted...)
		results := append(slices.Clone(given), ir.Const(fuse.Type(p.word), 0))
		if failure != nil {
			err = failure
			return results
		}
		for slot, i := range p.held {
			if p.first[i] <= phase {
				results[slot], values = values[0], values[1:]
			}
		}
		if phase < folds {
			results[len(given)] = b.toWord(values[0])
		}
		for i, v := range values {
			if phase == folds+1+arith.OneIf(p.ofRows[i]) {
				b.Store(b.address(len(b.operands)-len(values)+i), v)
			}
		}
		return results
	})
	return err
}
