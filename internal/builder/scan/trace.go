package scan

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// maxDepth bounds the calls that a trace enters, which ends recursion.
const maxDepth = 6

// A tracer follows values back to where they are made.
//
// It may err either way, and neither gives a wrong result: a kernel too many
// takes some room, and one too few is compiled when it is needed.
type tracer struct {
	callers  map[*ssa.Function][]*ssa.CallCommon
	bindings map[*ssa.FreeVar]ssa.Value
	// stored holds what is assigned to each variable, part, and field (a
	// *types.Var, in whatever struct).
	stored map[any][]ssa.Value
	filled map[ssa.Value]bool // the variables that have parts assigned

	nesting int // of searches
}

// A part is a field or an element of one variable.
type part struct {
	of    ssa.Value
	index int
}

const anyIndex = -1

// A site is a value, and the calls through which its function was reached.
type site struct {
	ssa.Value
	calls *frame
}

type frame struct {
	call   *ssa.CallCommon
	callee *ssa.Function
	outer  *frame
	depth  int
}

// at returns another value of the same function.
func (s site) at(v ssa.Value) site { return site{v, s.calls} }

func newTracer(functions []*ssa.Function) *tracer {
	t := &tracer{
		callers: map[*ssa.Function][]*ssa.CallCommon{}, bindings: map[*ssa.FreeVar]ssa.Value{},
		stored: map[any][]ssa.Value{}, filled: map[ssa.Value]bool{},
	}
	for closure := range instructions[*ssa.MakeClosure](functions) {
		for i, v := range closure.Fn.(*ssa.Function).FreeVars {
			t.bindings[v] = closure.Bindings[i]
		}
	}
	for store := range instructions[*ssa.Store](functions) {
		t.store(store.Addr, store.Val)
	}
	for call := range instructions[ssa.CallInstruction](functions) {
		if callee := call.Common().StaticCallee(); callee != nil {
			t.callers[callee] = append(t.callers[callee], call.Common())
		}
		// Whoever has a variable's address may assign anything. The address stands for that.
		for _, arg := range call.Common().Args {
			t.store(arg, arg)
		}
	}
	return t
}

func (t *tracer) store(address, v ssa.Value) {
	add := func(place any) { t.stored[place] = append(t.stored[place], v) }
	switch a := t.variable(address).(type) {
	case *ssa.Alloc, *ssa.Global:
		add(a)
	case *ssa.FieldAddr:
		t.filled[t.variable(a.X)] = true
		add(fieldOf(a.X.Type().Underlying().(*types.Pointer).Elem(), a.Field))
		add(part{t.variable(a.X), a.Field})
	case *ssa.IndexAddr:
		add(part{t.variable(a.X), anyIndex})
		if index, ok := a.Index.(*ssa.Const); ok {
			add(part{t.variable(a.X), int(index.Int64())})
		}
	}
}

// variable sees through a closure's reference to a variable around it.
func (t *tracer) variable(address ssa.Value) ssa.Value {
	if v, ok := address.(*ssa.FreeVar); ok && t.bindings[v] != nil {
		return t.variable(t.bindings[v])
	}
	return address
}

func fieldOf(structure types.Type, i int) *types.Var {
	return structure.Underlying().(*types.Struct).Field(i)
}

// origins returns what a value may be: functions, constants, calls of other
// packages, variables that stand for their parts, and whatever it cannot see through.
func (t *tracer) origins(start ...site) (found []site) {
	// Tables and func values start searches of their own, which may lead back to them.
	if t.nesting > maxDepth {
		return start
	}
	t.nesting++
	defer func() { t.nesting-- }()
	seen := map[site]bool{}
	for queue := slices.Clone(start); len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		if seen[s] {
			continue
		}
		seen[s] = true
		if earlier := t.sources(s); len(earlier) > 0 {
			queue = append(queue, earlier...)
		} else {
			found = append(found, s)
		}
	}
	return found
}

// parts returns the origins of one part of a variable.
func (t *tracer) parts(variable site, index int) []site {
	return t.origins(sitesOf(t.stored[part{variable.Value, index}], variable.calls)...)
}

// sources takes one step back.
func (t *tracer) sources(s site) []site {
	switch v := s.Value.(type) {
	case *ssa.Phi:
		return sitesOf(v.Edges, s.calls)
	case *ssa.MakeInterface:
		return []site{s.at(v.X)}
	case *ssa.ChangeType:
		return []site{s.at(v.X)}
	case *ssa.Slice:
		if v.Low == nil && v.High == nil {
			return []site{s.at(v.X)}
		}
	case *ssa.Parameter:
		return t.arguments(v, s.calls)
	case *ssa.Field:
		return sitesOf(t.stored[fieldOf(v.X.Type(), v.Field)], nil)
	case *ssa.UnOp:
		if v.Op == token.MUL {
			return t.contents(s.at(t.variable(v.X)))
		}
	case *ssa.Call:
		return t.results(&v.Call, 0, s.calls)
	case *ssa.Extract:
		if call, ok := v.Tuple.(*ssa.Call); ok {
			return t.results(&call.Call, v.Index, s.calls)
		}
	}
	return nil
}

// arguments goes back out through the call that led here, or else through every call.
func (t *tracer) arguments(param *ssa.Parameter, calls *frame) (args []site) {
	i := slices.Index(param.Parent().Params, param)
	if calls != nil && calls.callee == param.Parent() {
		return []site{{calls.call.Args[i], calls.outer}}
	}
	for _, call := range t.callers[param.Parent()] {
		args = append(args, site{Value: call.Args[i]})
	}
	return args
}

// contents returns what may be loaded from an address.
func (t *tracer) contents(address site) (values []site) {
	switch a := address.Value.(type) {
	case *ssa.Alloc, *ssa.Global:
		if values = sitesOf(t.stored[a], address.calls); t.filled[a] {
			values = append(values, address)
		}
	case *ssa.FieldAddr:
		values = sitesOf(t.stored[fieldOf(a.X.Type().Underlying().(*types.Pointer).Elem(), a.Field)], nil)
	case *ssa.IndexAddr:
		for _, table := range t.origins(address.at(a.X)) {
			elements := sitesOf(t.stored[part{table.Value, anyIndex}], table.calls)
			if elements == nil {
				return nil
			}
			values = append(values, elements...)
		}
	}
	return values
}

// results goes into the functions that a call may run. One with no source is itself an origin.
func (t *tracer) results(call *ssa.CallCommon, index int, calls *frame) (values []site) {
	if call.IsInvoke() {
		return nil
	}
	for _, callee := range t.callees(site{call.Value, calls}) {
		inner := &frame{call: call, callee: callee, outer: calls}
		if calls != nil {
			inner.depth = calls.depth + 1
		}
		if callee == nil || callee.Blocks == nil || inner.depth > maxDepth {
			return nil
		}
		for ret := range instructions[*ssa.Return]([]*ssa.Function{callee}) {
			values = append(values, site{ret.Results[index], inner})
		}
	}
	return values
}

// callees returns the functions that a value may be, with nil for one that is not known.
func (t *tracer) callees(fn site) (functions []*ssa.Function) {
	for _, origin := range t.origins(fn) {
		switch call, name := callOf(origin); v := origin.Value.(type) {
		case *ssa.MakeClosure:
			functions = append(functions, v.Fn.(*ssa.Function))
		case *ssa.Function:
			functions = append(functions, v)
		default:
			if name == "sync.OnceValue" || name == "sync.OnceValues" {
				functions = append(functions, t.callees(origin.at(call.Args[0]))...)
			} else {
				functions = append(functions, nil)
			}
		}
	}
	return functions
}
