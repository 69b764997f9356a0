package opt

import (
	"slices"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// sources maps each result of a construct, and each parameter of a loop, to
// the values that flow into it.
func sources(f *ir.Func) map[*ir.Value][]*ir.Value {
	flows := map[*ir.Value][]*ir.Value{}
	for in := range f.Body.All() {
		for i, receiver := range in.Receivers() {
			flows[receiver] = append(flows[receiver], in.Args[i])
		}
	}
	return flows
}

// sweep removes the values that nothing needs, even those that go round a loop.
func sweep(f *ir.Func) {
	live := liveValues(f)
	isDead := func(v *ir.Value) bool { return !live[v] }
	var prune func(r *ir.Region)
	prune = func(r *ir.Region) {
		r.Instrs = slices.DeleteFunc(r.Instrs, func(in *ir.Instr) bool {
			if to := in.Receivers(); len(to) > 0 {
				kept := in.Args[:0]
				for i, receiver := range to {
					if live[receiver] {
						kept = append(kept, in.Args[i])
					}
				}
				in.Args = kept
			}
			// The jumps inside go first, while their receivers are all still there.
			for _, nested := range in.Regions {
				prune(nested)
			}
			for _, nested := range in.Regions {
				nested.Params = slices.DeleteFunc(nested.Params, isDead)
				in.Results = slices.DeleteFunc(in.Results, isDead)
			}
			return isRemovable(in) && !slices.ContainsFunc(in.Results, func(v *ir.Value) bool { return live[v] })
		})
	}
	prune(f.Body)
}

func isRemovable(in *ir.Instr) bool {
	return in.Op.IsPure() || in.Op.IsAllocation() || in.Op == ir.Load
}

func liveValues(f *ir.Func) map[*ir.Value]bool {
	var work []*ir.Value
	for in := range f.Body.All() {
		if !isRemovable(in) && in.Op != ir.Loop && in.Target == nil {
			work = append(work, in.Args...)
		}
	}
	live, flows := map[*ir.Value]bool{}, sources(f)
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		if v.IsConst || live[v] {
			continue
		}
		live[v] = true
		work = append(work, flows[v]...)
		if v.Def != nil && isRemovable(v.Def) {
			work = append(work, v.Def.Args...)
		}
	}
	return live
}
