package sim

import (
	"slices"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// A program is a kernel laid out flat. A thread's whole state is then a counter
// and its registers, so it can stop and resume anywhere.
type program struct {
	kernel      *ir.Kernel
	steps       []step
	registers   []uint64 // as a thread starts: constants set, all else zero
	params      []int
	allocations []*ir.Instr // numbered after the parameters
}

// A step is an instruction with registers in place of values. Breaks,
// continues and calls all become a Break, which moves args to results and jumps.
type step struct {
	op           ir.Op
	operation    ir.Operation // of a pure step that has arguments
	out, x, y, z int          // its registers, at hand
	args         []int
	results      []int
	next         *int // where a Break goes, or an If whose argument is false
	in           *ir.Instr
}

type assembler struct {
	*program
	numbers      map[*ir.Value]int
	starts, ends map[*ir.Instr]*int
}

func assemble(k *ir.Kernel) *program {
	a := assembler{&program{kernel: k}, map[*ir.Value]int{}, map[*ir.Instr]*int{}, map[*ir.Instr]*int{}}
	a.params = a.number(k.Body.Params)
	a.region(k.Body, nil)
	return a.program
}

func (a assembler) number(values []*ir.Value) []int {
	numbers := make([]int, len(values))
	for i, v := range values {
		if _, ok := a.numbers[v]; !ok {
			a.numbers[v] = len(a.registers)
			a.registers = append(a.registers, v.Bits)
		}
		numbers[i] = a.numbers[v]
	}
	return numbers
}

// region lays out a region of the kernel, or of the function that call calls.
func (a assembler) region(r *ir.Region, call *ir.Instr) {
	for _, in := range r.Instrs {
		switch {
		case in.Op == ir.Break:
			a.jump(a.ends[in.Target], in.Receivers(), in.Args)
		case in.Op == ir.Continue:
			a.jump(a.starts[in.Target], in.Receivers(), in.Args)
		case in.Op == ir.Return && call != nil:
			a.jump(a.ends[call], call.Results, in.Args)
		case in.Op == ir.Call:
			a.enter(in, in.Callee.Body, in)
		case in.Op == ir.Block, in.Op == ir.Loop:
			a.enter(in, in.Regions[0], call)
		case in.Op == ir.If:
			a.branch(in, call)
		case in.Op.IsAllocation():
			a.registers[a.number(in.Results)[0]] = pointerTo(len(a.params)+a.allocation(in), 0)
		default:
			a.plain(in)
		}
	}
}

func (a assembler) enter(in *ir.Instr, body *ir.Region, call *ir.Instr) {
	start, end := new(int), new(int)
	a.starts[in], a.ends[in] = start, end
	if len(in.Args) > 0 {
		a.jump(start, body.Params, in.Args)
	}
	*start = len(a.steps)
	a.region(body, call)
	*end = len(a.steps)
}

func (a assembler) branch(in *ir.Instr, call *ir.Instr) {
	otherwise, end := new(int), new(int)
	a.ends[in] = end
	a.steps = append(a.steps, step{op: ir.If, x: a.number(in.Args)[0], next: otherwise})
	a.region(in.Regions[0], call)
	*otherwise = len(a.steps)
	a.region(in.Regions[1], call)
	*end = len(a.steps)
}

func (a assembler) jump(next *int, to, from []*ir.Value) {
	a.steps = append(a.steps, step{op: ir.Break, args: a.number(from), results: a.number(to), next: next})
}

// allocation numbers the memory of an allocation. All uses of a table share one.
func (a assembler) allocation(in *ir.Instr) int {
	i := slices.IndexFunc(a.allocations, func(other *ir.Instr) bool { return other == in || in.Data != nil && other.Data == in.Data })
	if i < 0 {
		i, a.allocations = len(a.allocations), append(a.allocations, in)
	}
	return i
}

func (a assembler) plain(in *ir.Instr) {
	s := step{op: in.Op, in: in, args: a.number(in.Args), results: a.number(in.Results)}
	var first [3]int
	copy(first[:], s.args)
	s.x, s.y, s.z = first[0], first[1], first[2]
	if len(s.results) > 0 {
		s.out = s.results[0]
	}
	if in.Op.IsPure() && len(in.Args) > 0 {
		s.operation = ir.Evaluator(in.Op, in.Results[0].Type, in.Args[0].Type)
	}
	a.steps = append(a.steps, s)
}
