package opt

import "github.com/anywarp/anywarp/internal/compiler/ir"

// canSpeculate reports whether every path through a Block or If can run
// whichever one was chosen, within a budget of instructions.
func canSpeculate(construct *ir.Instr, budget int) bool {
	inside := map[*ir.Instr]bool{}
	for in := range construct.All() {
		switch {
		case in.Op == ir.Block, in.Op == ir.If:
			inside[in] = true
		case in.Op == ir.Break && inside[in.Target]:
		case !in.Op.IsPure(), in.DividesIntegers():
			return false
		default:
			if budget -= cost(in); budget < 0 {
				return false
			}
		}
	}
	return true
}

// cost is roughly how many machine instructions a pure one takes.
func cost(in *ir.Instr) int {
	if in.Op == ir.Div || in.Op == ir.Sqrt {
		return 2 * in.Results[0].Type.Size()
	}
	return 1
}

// An exit is one way out of a construct.
type exit struct {
	taken   *ir.Value
	results []*ir.Value
}

type speculation struct {
	*rewriter
	found map[*ir.Instr][]exit
}

// speculate copies every path through a construct in turn, and selects the
// results of the one that would have run.
func (r *rewriter) speculate(construct *ir.Instr) []*ir.Value {
	s := speculation{r, map[*ir.Instr][]exit{}}
	results, _ := s.construct(construct, ir.Truth(true))
	return results
}

// construct returns a construct's results, and the condition on which control
// gets past it: nil if it never does.
func (s speculation) construct(in *ir.Instr, active *ir.Value) (results []*ir.Value, after *ir.Value) {
	b := s.b
	if in.Op == ir.If {
		condition := s.lookUp(in.Args)[0]
		s.region(in.Regions[0], b.Op(ir.And, active, condition))
		s.region(in.Regions[1], b.Op(ir.And, active, b.Op(ir.Not, condition)))
	} else {
		s.region(in.Regions[0], active)
	}
	exits := s.found[in]
	if len(exits) == 0 {
		return nil, nil
	}
	last := len(exits) - 1
	results, after = exits[last].results, exits[last].taken
	for i := last - 1; i >= 0; i-- {
		for j, v := range exits[i].results {
			results[j] = b.Op(ir.Select, exits[i].taken, v, results[j])
		}
		after = b.Op(ir.Or, after, exits[i].taken)
	}
	return results, after
}

func (s speculation) region(region *ir.Region, active *ir.Value) {
	for _, in := range region.Instrs {
		switch {
		case in.Op == ir.Break:
			s.found[in.Target] = append(s.found[in.Target], exit{active, s.lookUp(in.Args)})
		case len(in.Regions) == 0:
			s.copy(in)
		case !jumpsOut(in):
			s.bind(in.Results, s.speculate(in))
		default:
			var results []*ir.Value
			if results, active = s.construct(in, active); active == nil {
				return
			}
			s.bind(in.Results, results)
		}
	}
}

// jumpsOut reports whether control can leave a construct other than by
// breaking from it.
func jumpsOut(construct *ir.Instr) bool {
	inside := map[*ir.Instr]bool{}
	for in := range construct.All() {
		if len(in.Regions) > 0 {
			inside[in] = true
		} else if in.Op.IsJump() && !inside[in.Target] {
			return true
		}
	}
	return false
}
