package converge

import (
	"slices"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// A survey knows where everything in a kernel is. The nil construct is the
// kernel itself, which Returns and failed Checks leave.
type survey struct {
	kernel *ir.Kernel
	Options

	// Instructions are numbered in program order. A construct takes up the
	// numbers from its own to the last of its contents.
	first, last map[*ir.Instr]int
	barriers    []int
	lastUse     map[*ir.Value]int

	parent, next map[*ir.Instr]*ir.Instr
	jumps        map[*ir.Instr][]*ir.Instr // to each construct
	sources      map[*ir.Value][]*ir.Value // of the results of constructs and the parameters of loops
}

func newSurvey(k *ir.Kernel, o Options) *survey {
	s := &survey{
		kernel: k, Options: o,
		first: map[*ir.Instr]int{}, last: map[*ir.Instr]int{}, lastUse: map[*ir.Value]int{},
		parent: map[*ir.Instr]*ir.Instr{}, next: map[*ir.Instr]*ir.Instr{},
		jumps: map[*ir.Instr][]*ir.Instr{}, sources: map[*ir.Value][]*ir.Value{},
	}
	s.region(k.Body, nil)
	s.last[nil] = len(s.first)
	return s
}

func (s *survey) region(r *ir.Region, parent *ir.Instr) {
	for i, in := range r.Instrs {
		number := len(s.first) + 1
		s.first[in], s.parent[in] = number, parent
		if i > 0 {
			s.next[r.Instrs[i-1]] = in
		}
		for _, arg := range in.Args {
			s.lastUse[arg] = number
		}
		for i, v := range in.Receivers() {
			s.sources[v] = append(s.sources[v], in.Args[i])
		}
		switch {
		case in.Op == ir.Barrier:
			s.barriers = append(s.barriers, number)
		case leaves(in):
			s.jumps[in.Target] = append(s.jumps[in.Target], in)
		}
		for _, nested := range in.Regions {
			s.region(nested, in)
		}
		s.last[in] = len(s.first)
	}
}

// leaves reports whether an instruction can send its thread to a Target.
func leaves(in *ir.Instr) bool { return in.Op.IsJump() || in.Op == ir.Check }

// tolerance returns how far threads may disagree on whether to run the
// instructions numbered from first to last.
func (s *survey) tolerance(first, last int) spread {
	i, _ := slices.BinarySearch(s.barriers, first)
	hasBarrier := i < len(s.barriers) && s.barriers[i] <= last
	if s.kernel.Threads() <= s.kernel.WarpSize || s.WarpsAlone && !hasBarrier {
		return perWarp
	}
	return uniform
}

// toleranceOf returns the tolerance of a whole construct.
func (s *survey) toleranceOf(construct *ir.Instr) spread {
	return s.tolerance(s.first[construct], s.last[construct])
}

// A label is a place where an idle thread waits for the others to come.
type label struct {
	of   *ir.Instr
	kind labelKind
}

type labelKind uint8

const (
	atEnd   labelKind = iota // after a construct
	atElse                   // at the second arm of an If
	atAgain                  // at the next iteration of a Loop
)

// destination returns where a jump or a failed Check goes.
func destination(jump *ir.Instr) label {
	if jump.Op == ir.Continue {
		return label{jump.Target, atAgain}
	}
	return label{jump.Target, atEnd}
}

// resumption returns the instruction at a label, or nil at the kernel's end.
func (s *survey) resumption(l label) *ir.Instr {
	switch l.kind {
	case atElse:
		return l.of.Regions[1].Instrs[0]
	case atAgain:
		return l.of.Regions[0].Instrs[0]
	}
	return s.next[l.of]
}
