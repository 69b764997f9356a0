package opt

import (
	"fmt"
	"slices"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// A pointerAnalysis knows the roots that each pointer may point into. A root
// is a parameter, or the result of a Local, Shared or Table.
type pointerAnalysis struct {
	roots    map[*ir.Value][]*ir.Value
	contents map[*ir.Value][]*ir.Value // the roots of the pointers stored in a root
	loops    map[*ir.Value][]*ir.Instr // the loops around a Local
	grew     bool
}

// placeAccesses gives every access its address space, refuses the pointers
// that a device cannot honour, and reports which parameters are written through.
func placeAccesses(f *ir.Func) (written []bool, err error) {
	a := analysePointers(f)
	written = make([]bool, len(f.Body.Params))
	for in := range f.Body.All() {
		if err := a.checkLifetimes(in); err != nil {
			return nil, err
		}
		if !in.Op.IsAccess() {
			continue
		}
		if err := a.place(in); err != nil {
			return nil, err
		}
		for _, root := range a.roots[in.Args[0]] {
			if i := slices.Index(f.Body.Params, root); i >= 0 && in.Op.Writes() {
				written[i] = true
			}
		}
	}
	return written, nil
}

func analysePointers(f *ir.Func) *pointerAnalysis {
	a := &pointerAnalysis{
		roots:    map[*ir.Value][]*ir.Value{},
		contents: map[*ir.Value][]*ir.Value{},
		loops:    map[*ir.Value][]*ir.Instr{},
		grew:     true,
	}
	for _, param := range f.Body.Params {
		a.roots[param] = []*ir.Value{param}
	}
	for a.grew {
		a.grew = false
		a.region(f.Body, nil)
	}
	return a
}

func (a *pointerAnalysis) region(r *ir.Region, loops []*ir.Instr) {
	for _, in := range r.Instrs {
		for i, receiver := range in.Receivers() {
			if receiver.Type == ir.Ptr {
				a.add(a.roots, receiver, a.roots[in.Args[i]])
			}
		}
		inner := loops
		switch {
		case in.Op == ir.Loop:
			inner = append(slices.Clip(loops), in)
		case in.Op.IsAllocation():
			a.add(a.roots, in.Results[0], in.Results)
			if in.Op == ir.Local {
				a.loops[in.Results[0]] = loops
			}
		case in.Op.IsPure() && in.Results[0].Type == ir.Ptr:
			for _, arg := range in.Args {
				if arg.Type == ir.Ptr {
					a.add(a.roots, in.Results[0], a.roots[arg])
				}
			}
		case movesPointer(in):
			for _, root := range a.roots[in.Args[0]] {
				if in.Op == ir.Store {
					a.add(a.contents, root, a.roots[in.Args[1]])
				} else {
					a.add(a.roots, in.Results[0], a.contents[root])
				}
			}
		}
		for _, nested := range in.Regions {
			a.region(nested, inner)
		}
	}
}

func (a *pointerAnalysis) add(sets map[*ir.Value][]*ir.Value, key *ir.Value, roots []*ir.Value) {
	for _, root := range roots {
		if !slices.Contains(sets[key], root) {
			sets[key] = append(sets[key], root)
			a.grew = true
		}
	}
}

func (a *pointerAnalysis) place(in *ir.Instr) error {
	roots := a.roots[in.Args[0]]
	for i, root := range roots {
		if space := spaceOf(root); i == 0 {
			in.Space = space
		} else if space != in.Space {
			return refuse(in, "this may be %s memory or %s memory, depending on the run; "+
				"make the choice around the access instead of around the slice or pointer", in.Space, space)
		}
	}
	switch {
	case in.Space == ir.TableSpace && in.Op != ir.Load:
		return refuse(in, "package tables are read-only; pass an array as an argument instead")
	case in.Space == ir.LocalSpace && in.Op.IsAtomic():
		return refuse(in, "atomics need an element of an array or of shared memory, not a local variable")
	case in.Space != ir.LocalSpace && len(roots) > 0 && movesPointer(in):
		return refuse(in, "pointers and slices cannot be kept in %s memory; keep an index instead", in.Space)
	}
	return nil
}

// checkLifetimes refuses a pointer that outlives the iteration which made its
// variable. Go would give each iteration a new variable on the heap.
func (a *pointerAnalysis) checkLifetimes(in *ir.Instr) error {
	var escaped *ir.Value
	switch {
	case in.Op == ir.Continue:
		for _, arg := range in.Args {
			for _, root := range a.roots[arg] {
				if slices.Contains(a.loops[root], in.Target) {
					escaped = root
				}
			}
		}
	case in.Op == ir.Store && movesPointer(in):
		for _, holder := range a.roots[in.Args[0]] {
			outlives := func(loop *ir.Instr) bool { return !slices.Contains(a.loops[holder], loop) }
			for _, root := range a.roots[in.Args[1]] {
				if slices.ContainsFunc(a.loops[root], outlives) {
					escaped = root
				}
			}
		}
	}
	if escaped != nil {
		return refuse(escaped.Def, "a pointer to this variable outlives the loop iteration that declares it; "+
			"declare the variable outside the loop")
	}
	return nil
}

func movesPointer(in *ir.Instr) bool {
	return (in.Op == ir.Load || in.Op == ir.Store) && in.Accessed()[0].Type == ir.Ptr
}

func spaceOf(root *ir.Value) ir.Space {
	switch {
	case root.From(ir.Local):
		return ir.LocalSpace
	case root.From(ir.Shared):
		return ir.SharedSpace
	case root.From(ir.Table):
		return ir.TableSpace
	}
	return ir.GlobalSpace
}

func refuse(in *ir.Instr, format string, args ...any) error {
	return &ir.Error{Pos: in.Pos, Message: fmt.Sprintf(format, args...)}
}
