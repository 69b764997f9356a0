package converge

import (
	"slices"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// An absence describes threads that have gone another way than the running ones.
type absence struct {
	spread spread
	// deferred says that they come along idle. Otherwise they have really gone,
	// which whole warps may.
	deferred bool
}

func (x absence) join(y absence) absence {
	return absence{max(x.spread, y.spread), x.deferred || y.deferred}
}

// A frame is a construct that the analysis is inside, and who is absent from it.
type frame struct {
	construct *ir.Instr
	aside     absence // not in this region: in an If's other arm, or kept out of a Loop
	end       absence
	again     absence
	inElse    bool // so the threads of the first arm have been and gone
}

func (f frame) hasIdlers() bool { return f.aside.deferred || f.end.deferred || f.again.deferred }

// An analysis walks a kernel in the order in which the block will, and decides
// which branches and jumps to defer. All that it learns only ever grows.
type analysis struct {
	*plan
	spreads map[*ir.Value]spread
	raised  int // how often a spread has grown

	frames []frame // the first is the kernel's
	// exposed says that threads may have finished, and that their going may be
	// all that makes a later address or divisor valid.
	exposed bool
	skips   map[skip]bool
}

func analyse(p *plan) *analysis {
	a := &analysis{plan: p, spreads: map[*ir.Value]spread{}, frames: []frame{{}}, skips: map[skip]bool{}}
	a.region(p.kernel.Body)
	return a
}

func (a *analysis) region(r *ir.Region) {
	settled := false
	for _, in := range r.Instrs {
		a.guarded[in] = a.hasIdlers()
		switch {
		case in.Op == ir.Loop:
			a.loop(in)
		case len(in.Regions) > 0:
			a.branch(in)
		case leaves(in):
			a.jump(in)
		default:
			for _, v := range in.Results {
				a.raise(v, a.spreadOf(in, settled))
			}
		}
		if isBarrier(in) {
			a.noteSkips(in.Op)
		}
		settled = in.Op == ir.Barrier || settled && !anyInstr([]*ir.Instr{in}, unsettles)
	}
}

func unsettles(in *ir.Instr) bool { return in.Op.Writes() || in.Op == ir.Fence }

func (a *analysis) raise(v *ir.Value, to spread) {
	if to > a.spreads[v] {
		a.spreads[v] = to
		a.raised++
	}
}

func (a *analysis) hasIdlers() bool { return slices.ContainsFunc(a.frames, frame.hasIdlers) }

// idlersMayFollow reports whether every thread can safely load, divide and call
// with the arguments that the running ones use.
func (a *analysis) idlersMayFollow() bool { return !a.exposed && !a.awaitsIdlers() }

// awaitsIdlers reports whether any idle thread will wake.
func (a *analysis) awaitsIdlers() bool { return slices.ContainsFunc(a.frames[1:], frame.hasIdlers) }

func (a *analysis) top() *frame { return &a.frames[len(a.frames)-1] }

// branch walks a Block or an If.
func (a *analysis) branch(in *ir.Instr) {
	var aside absence
	if in.Op == ir.If {
		aside.spread = a.spreads[in.Args[0]]
		aside.deferred = aside.spread > a.toleranceOf(in)
		a.deferred[in] = aside.deferred
	}
	a.frames = append(a.frames, frame{construct: in, aside: aside})
	for _, r := range in.Regions {
		a.region(r)
		a.top().inElse = true
	}
	a.frames = a.frames[:len(a.frames)-1]
}

// loop walks a loop until one more iteration would teach nothing new.
func (a *analysis) loop(in *ir.Instr) {
	for i, param := range in.Regions[0].Params {
		a.raise(param, a.spreads[in.Args[i]])
	}
	collective := anyInstr(in.Regions[0].Instrs, isCollective)
	a.frames = append(a.frames, frame{construct: in})
	for {
		frames, raised, exposed := slices.Clone(a.frames), a.raised, a.exposed
		a.region(in.Regions[0])
		switch f := a.top(); {
		case !a.hasIdlers():
		case !collective:
			// Idle threads are kept out, so nothing that comes of it is common.
			f.aside = absence{varying, true}
		case a.votes[in] || !a.isCounted(in):
			// Losing the vote is one more way out.
			a.votes[in] = true
			f.end = f.end.join(absence{spread: a.toleranceOf(in)})
			for _, v := range in.Results {
				a.raise(v, a.toleranceOf(in))
			}
		}
		a.top().again = absence{}
		if slices.Equal(frames, a.frames) && raised == a.raised && exposed == a.exposed {
			break
		}
	}
	a.frames = a.frames[:len(a.frames)-1]
	a.exposed = a.exposed || collective && a.votes[in] // that way out leaves the results unset
}

// jump walks a jump or a Check. It can be real only if it passes no label where
// idle threads wait, and skips no operation that those who stay will reach.
func (a *analysis) jump(in *ir.Instr) {
	var gone absence
	if in.Op == ir.Check {
		gone.spread = a.spreads[in.Args[0]]
	}
	depth := slices.IndexFunc(a.frames, func(f frame) bool { return f.construct == in.Target })
	arrivals := &a.frames[depth].end
	if in.Op == ir.Continue {
		arrivals = &a.frames[depth].again
	} else {
		gone = gone.join(a.frames[depth].again)
	}
	gone = gone.join(a.frames[depth].aside)
	for _, f := range a.frames[depth+1:] {
		gone = gone.join(f.aside).join(f.again).join(f.end)
	}

	var loops []*ir.Instr
	first := a.first[in]
	for _, f := range a.frames[max(depth, 1):] {
		if f.construct.Op == ir.Loop {
			loops, first = append(loops, f.construct), min(first, a.first[f.construct])
		}
	}
	gone.deferred = gone.deferred || gone.spread > a.tolerance(first, a.last[in.Target])
	for i, v := range in.Receivers() {
		a.raise(v, max(gone.spread, a.spreads[in.Args[i]]))
	}
	if gone.deferred {
		a.postpone(in, loops)
	}
	*arrivals = arrivals.join(gone)
}

// postpone defers a jump or Check that ends an iteration of each of the loops.
func (a *analysis) postpone(in *ir.Instr, loops []*ir.Instr) {
	a.deferred[in] = true
	for _, v := range in.Receivers() {
		a.raise(v, varying) // threads that were already idle do not get it
	}
	if in.Op == ir.Check {
		a.exposed = a.exposed || !a.guardsNothingCommon(in)
		return
	}
	a.exposed = a.exposed || in.Op == ir.Return
	for _, loop := range loops {
		a.votes[loop] = true
	}
}

// guardsNothingCommon reports whether a Check is of an index that each thread
// has for itself, or of one use in code that only some threads run. That of a
// slice vouches for every later use of it.
func (a *analysis) guardsNothingCommon(check *ir.Instr) bool {
	switch check.Site.Hazard {
	case ir.SliceRange, ir.ArrayLength:
		return false
	case ir.IndexRange:
		return a.awaitsIdlers() || a.spreads[check.Args[1]] == varying
	}
	return a.awaitsIdlers()
}
