package converge

import "github.com/anywarp/anywarp/internal/compiler/ir"

// A skip is a label at which threads may be idle while others, of their block or
// of their own warp, pass a barrier.
type skip struct {
	at      label
	barrier ir.Op
}

// noteSkips records who may be idle at a barrier.
func (a *analysis) noteSkips(barrier ir.Op) {
	for _, f := range a.frames[1:] {
		for kind, gone := range [...]absence{atEnd: f.end, atElse: f.aside, atAgain: f.again} {
			at := label{f.construct, labelKind(kind)}
			if gone.deferred && (at.kind != atElse || !f.inElse) && (barrier == ir.Barrier || gone.spread == varying) {
				a.skips[skip{at, barrier}] = true
			}
		}
	}
}

// hasStragglers reports whether threads that skip a barrier may go on to access
// memory and return. The barrier waits for that, and orders what they did.
func (a *analysis) hasStragglers() bool {
	for s := range a.skips {
		if a.straggles(s) {
			return true
		}
	}
	return false
}

// straggles follows every path from a skip. One that comes to another wait is
// taken only if no thread is at the barrier, as all must wait in one place.
func (s *survey) straggles(from skip) bool {
	type step struct {
		in       *ir.Instr
		accessed bool
	}
	seen := map[step]bool{}
	for work := []step{{in: s.resumption(from.at)}}; len(work) > 0; {
		here := work[len(work)-1]
		work = work[:len(work)-1]
		if seen[here] || here.in == nil {
			continue
		}
		seen[here] = true
		switch in := here.in; {
		case in.Op == ir.Barrier, in.Op.IsCollective() && from.barrier == ir.WarpBarrier:
		case in.Op == ir.Return:
			if here.accessed {
				return true
			}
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
	return false
}
