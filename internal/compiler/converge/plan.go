package converge

import "github.com/anywarp/anywarp/internal/compiler/ir"

// A plan says what becomes of each instruction.
type plan struct {
	*survey
	// deferred holds the jumps and Checks that only make a thread idle, and the
	// Ifs whose arms run one after the other.
	deferred map[*ir.Instr]bool
	guarded  map[*ir.Instr]bool // what an idle thread may come to
	votes    map[*ir.Instr]bool // the loops that end when no thread is running in them
	// common holds what idle threads run too: the collective operations, the real
	// control flow around them, and whatever that needs other than arithmetic.
	common map[*ir.Instr]bool
	needed map[*ir.Value]bool
	// parks says that barriers hold their threads until the stragglers are in.
	parks bool
}

func newPlan(k *ir.Kernel, o Options) *plan {
	p := &plan{
		survey:   newSurvey(k, o),
		deferred: map[*ir.Instr]bool{}, guarded: map[*ir.Instr]bool{}, votes: map[*ir.Instr]bool{},
		common: map[*ir.Instr]bool{}, needed: map[*ir.Value]bool{},
	}
	if p.parks = analyse(p).hasStragglers(); p.parks {
		// No jump can be real, as it might pass a thread that is parked.
		for in := range k.Body.All() {
			p.deferred[in], p.guarded[in], p.votes[in] = true, true, true
		}
	}
	p.share(nil)
	for in := range k.Body.All() {
		if in.Op.IsCollective() {
			p.share(in)
		}
	}
	return p
}

// share makes an instruction common, with all that it takes to get there.
func (p *plan) share(in *ir.Instr) {
	if p.common[in] {
		return
	}
	p.common[in] = true
	for _, jump := range p.jumps[in] {
		if !p.deferred[jump] {
			p.share(jump)
		}
	}
	if in == nil {
		return
	}
	p.share(p.parent[in])
	if (in.Op == ir.If || in.Op == ir.Check) && !p.deferred[in] {
		p.need(in.Args[0])
	}
}

// need sees that idle threads compute a value too.
func (p *plan) need(v *ir.Value) {
	if p.needed[v] {
		return
	}
	p.needed[v] = true
	from := p.sources[v]
	if in := v.Def; in != nil {
		if !isHarmless(in) {
			p.share(in)
		}
		switch {
		case in.Op == ir.Shuffle:
			from = in.Args[1:]
		case in.Op != ir.Ballot && len(in.Regions) == 0:
			from = in.Args
		}
	}
	for _, source := range from {
		p.need(source)
	}
}
