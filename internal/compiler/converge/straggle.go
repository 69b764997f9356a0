package converge

import "github.com/anywarp/anywarp/internal/compiler/ir"

// hasStragglers reports whether threads that skip a collective operation may
// have something to do before it completes. It waits for them to come round to
// it in a later iteration, or to finish; and a barrier orders what they did.
func (a *analysis) hasStragglers() bool {
	type start struct {
		at     label
		inWarp bool
	}
	futures := map[start]future{}
	for op, labels := range a.skipped {
		inWarp := op.Op != ir.Barrier
		for at, spread := range labels {
			if inWarp && spread != varying {
				continue // other warps are not waited for
			}
			f, known := futures[start{at, inWarp}]
			if !known {
				f = a.futureOf(at, inWarp)
				futures[start{at, inWarp}] = f
			}
			if f.meets[op] || f.finishesLate && (op.Op == ir.Barrier || op.Op == ir.WarpBarrier) {
				return true
			}
		}
	}
	return false
}

// A future is what a thread can do before it next waits.
type future struct {
	meets        map[*ir.Instr]bool // the operations at which it may wait
	finishesLate bool               // it may access memory that others see, and then return
}

// futureOf follows every path from a label as far as a Barrier, or if inWarp as
// far as any collective operation.
func (s *survey) futureOf(at label, inWarp bool) future {
	type step struct {
		in       *ir.Instr
		accessed bool
	}
	f := future{meets: map[*ir.Instr]bool{}}
	seen := map[step]bool{}
	for work := []step{{in: s.resumption(at)}}; len(work) > 0; {
		here := work[len(work)-1]
		work = work[:len(work)-1]
		if seen[here] || here.in == nil {
			continue
		}
		seen[here] = true
		switch in := here.in; {
		case in.Op == ir.Barrier, inWarp && in.Op.IsCollective():
			f.meets[in] = true
		case in.Op == ir.Return:
			f.finishesLate = f.finishesLate || here.accessed
		case in.Op.IsJump():
			work = append(work, step{s.resumption(destination(in)), here.accessed})
		case len(in.Regions) > 0:
			for _, r := range in.Regions {
				work = append(work, step{r.Instrs[0], here.accessed})
			}
		default:
			seenByOthers := in.Op.IsAccess() && (in.Space == ir.GlobalSpace || in.Space == ir.SharedSpace)
			work = append(work, step{s.next[in], here.accessed || seenByOthers})
		}
	}
	return f
}
