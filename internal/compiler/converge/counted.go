package converge

import (
	"slices"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

const (
	// mostSteps is how far a loop over constants is followed to see that it ends.
	// Sixty-four halvings or doublings exhaust any integer.
	mostSteps = 65
	// A constant bound of endless or more, such as math.MaxInt, is not meant to be reached.
	endless = 1 << 24
)

// isCounted reports whether a loop ends by itself. It then needs no vote to stop
// it, should all its threads be idle.
func (s *survey) isCounted(loop *ir.Instr) bool {
	body := loop.Regions[0]
	again := body.Last()
	isOtherContinue := func(in *ir.Instr) bool { return in.Op == ir.Continue && in != again }
	if again.Op != ir.Continue || again.Target != loop || slices.ContainsFunc(s.jumps[loop], isOtherContinue) {
		return false
	}
	for _, in := range body.Instrs {
		if in.Op != ir.If {
			continue
		}
		for arm, r := range in.Regions {
			exit := r.Instrs[0]
			if exit.Op.IsJump() && exit.Target != in {
				c := counter{s, loop, again}
				if stay := arm == 1; c.approaches(in.Args[0], stay) || c.reaches(in.Args[0], stay) {
					return true
				}
			}
		}
	}
	return false
}

// A counter is a loop with its only Continue.
type counter struct {
	*survey
	loop, again *ir.Instr
}

// approaches reports whether a condition compares a fixed bound with a counter
// that steps towards it, so that it cannot equal stay for ever.
func (c counter) approaches(condition *ir.Value, stay bool) bool {
	if condition.From(ir.And) && stay {
		return c.approaches(condition.Def.Args[0], stay) || c.approaches(condition.Def.Args[1], stay)
	}
	if !condition.From(ir.Lt) && !condition.From(ir.Le) {
		return false
	}
	low, high := condition.Def.Args[0], condition.Def.Args[1]
	if !stay {
		low, high = high, low
	}
	if high.IsConst && int64(high.Bits) >= endless {
		return false
	}
	// An unsigned bound that no thread was meant to use has often wrapped round.
	return low.Type.IsSigned() && (c.direction(low) > 0 && c.isFixed(high) || c.direction(high) < 0 && c.isFixed(low))
}

// direction returns the sign of what each iteration adds to v, or 0 if that is unknown.
func (c counter) direction(v *ir.Value) int {
	if v.From(ir.Add) && c.isFixed(v.Def.Args[1]) {
		return c.direction(v.Def.Args[0])
	}
	i := slices.Index(c.loop.Regions[0].Params, v)
	if i < 0 || !c.again.Args[i].From(ir.Add) {
		return 0
	}
	switch terms := c.again.Args[i].Def.Args; v {
	case terms[0]:
		return sign(terms[1])
	case terms[1]:
		return sign(terms[0])
	}
	return 0
}

// sign returns that of a product of constants and sizes of the grid, and otherwise 0.
func sign(v *ir.Value) int {
	switch {
	case v.IsConst:
		return int(max(-1, min(int64(v.Bits), 1)))
	case v.From(ir.GridSize):
		return 1
	case v.From(ir.Convert) && v.Type == ir.I64:
		return max(sign(v.Def.Args[0]), 0)
	case v.From(ir.Mul) && v.Type == ir.I64:
		return sign(v.Def.Args[0]) * sign(v.Def.Args[1])
	}
	return 0
}

// isFixed reports whether v is the same in every iteration.
func (c counter) isFixed(v *ir.Value) bool {
	switch {
	case v.Def == nil:
		return !slices.Contains(c.loop.Regions[0].Params, v)
	case c.first[v.Def] < c.first[c.loop]:
		return true
	}
	// Looking only one step back keeps this linear, and covers bounds such as n-1.
	return v.Def.Op.IsPure() && !slices.ContainsFunc(v.Def.Args, func(arg *ir.Value) bool {
		return arg.Def != nil && c.first[arg.Def] > c.first[c.loop] || !c.isFixed(arg)
	})
}

// reaches reports whether running the loop on its constants alone soon makes a
// condition differ from stay.
func (c counter) reaches(condition *ir.Value, stay bool) bool {
	body := c.loop.Regions[0]
	carried := c.loop.Args
	for range mostSteps {
		known := map[*ir.Value]*ir.Value{}
		lookUp := func(values ...*ir.Value) []*ir.Value {
			values = slices.Clone(values)
			for i, v := range values {
				if constant, ok := known[v]; ok {
					values[i] = constant
				}
			}
			return values
		}
		for i, param := range body.Params {
			if carried[i].IsConst {
				known[param] = carried[i]
			}
		}
		b := ir.NewBuilder(&ir.Func{})
		for _, in := range body.Instrs {
			if args := lookUp(in.Args...); in.Op.IsPure() && !slices.ContainsFunc(args, func(v *ir.Value) bool { return !v.IsConst }) {
				known[in.Results[0]] = b.Pure(in.Op, in.Results[0].Type, in.Imm, args...)
			}
		}
		if v := lookUp(condition)[0]; !v.IsConst || v.Is(1) != stay {
			return v.IsConst
		}
		carried = lookUp(c.again.Args...)
	}
	return false
}
