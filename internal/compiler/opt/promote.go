package opt

import (
	"slices"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// A cell is one scalar within a Local.
type cell struct {
	offset  int
	typ     ir.Type
	current *ir.Value // at the point that the walk has reached; nil before the Local
}

type promoter struct {
	cells    map[*ir.Value][]*cell // of each Local that is being promoted
	carried  map[*ir.Instr][]*cell // what each construct changes
	replaced map[*ir.Value]*ir.Value
}

// promote moves into registers every Local that is only loaded and stored at
// constant offsets, and reports whether it moved any.
func promote(f *ir.Func) bool {
	p := promoter{cells: findCells(f), carried: map[*ir.Instr][]*cell{}, replaced: map[*ir.Value]*ir.Value{}}
	if len(p.cells) == 0 {
		return false
	}
	p.region(f.Body)
	return true
}

func findCells(f *ir.Func) map[*ir.Value][]*cell {
	cells := map[*ir.Value][]*cell{}
	for in := range f.Body.All() {
		if in.Op == ir.Local {
			cells[in.Results[0]] = nil
		}
		for i, arg := range in.Args {
			local, offset := ir.SplitOffset(arg)
			known, promotable := cells[local]
			switch {
			case !promotable, in.Op == ir.PtrAdd && in.Args[1].IsConst:
			case i == 0 && (in.Op == ir.Load || in.Op == ir.Store) && len(in.Accessed()) == 1:
				if cells[local], promotable = addCell(known, offset, in.Accessed()[0].Type); !promotable {
					delete(cells, local)
				}
			default:
				delete(cells, local)
			}
		}
	}
	return cells
}

// addCell fails if the new cell overlaps a different one.
func addCell(cells []*cell, offset int, t ir.Type) ([]*cell, bool) {
	i, found := searchCell(cells, offset)
	if found {
		return cells, cells[i].typ == t
	}
	overlaps := i > 0 && cells[i-1].offset+cells[i-1].typ.Size() > offset ||
		i < len(cells) && offset+t.Size() > cells[i].offset
	return slices.Insert(cells, i, &cell{offset: offset, typ: t}), !overlaps
}

func searchCell(cells []*cell, offset int) (int, bool) {
	return slices.BinarySearchFunc(cells, offset, func(c *cell, offset int) int { return c.offset - offset })
}

// accessed returns the promoted cell that an instruction loads or stores, if any.
func (p *promoter) accessed(in *ir.Instr) *cell {
	if in.Op != ir.Load && in.Op != ir.Store {
		return nil
	}
	local, offset := ir.SplitOffset(in.Args[0])
	if i, found := searchCell(p.cells[local], offset); found {
		return p.cells[local][i]
	}
	return nil
}

func (p *promoter) region(r *ir.Region) {
	r.Instrs = slices.DeleteFunc(r.Instrs, func(in *ir.Instr) bool {
		c := p.accessed(in)
		for i, arg := range in.Args {
			if v, ok := p.replaced[arg]; ok {
				in.Args[i] = v
			}
		}
		switch {
		case c != nil && in.Op == ir.Load:
			p.replaced[in.Results[0]] = c.current
		case c != nil:
			c.current = in.Args[1]
		case in.Op == ir.Local:
			for _, c := range p.cells[in.Results[0]] {
				c.current = ir.Const(c.typ, 0)
			}
		case in.Target != nil:
			in.Args = append(in.Args, currentValues(p.carried[in.Target])...)
		case len(in.Regions) > 0:
			p.construct(in)
		}
		return c != nil
	})
}

// construct threads the cells that a construct changes through its jumps.
func (p *promoter) construct(construct *ir.Instr) {
	var changed []*cell
	seen := map[*cell]bool{}
	for in := range construct.All() {
		if in.Op != ir.Store {
			continue
		}
		if c := p.accessed(in); c != nil && c.current != nil && !seen[c] {
			changed, seen[c] = append(changed, c), true
		}
	}
	p.carried[construct] = changed

	entry := currentValues(changed)
	if body := construct.Regions[0]; construct.Op == ir.Loop {
		construct.Args = append(construct.Args, entry...)
		entry = ir.NewValues(ir.TypesOf(entry)...)
		body.Params = append(body.Params, entry...)
	}
	for _, r := range construct.Regions {
		for i, c := range changed {
			c.current = entry[i]
		}
		p.region(r)
	}
	for _, c := range changed {
		c.current = construct.AddResult(c.typ)
	}
}

func currentValues(cells []*cell) []*ir.Value {
	values := make([]*ir.Value, len(cells))
	for i, c := range cells {
		values[i] = c.current
	}
	return values
}
