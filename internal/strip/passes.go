package strip

import (
	"cmp"
	"math/bits"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/formula"
	dims "github.com/anywarp/anywarp/internal/layout"
)

// batchLen elements of a few operands stay in the second-level cache between passes.
const batchLen = 1 << 15

// Fold is Map for a formula with Total steps. Every operand's strides cover the
// kept axes and then the reduced, and the rest is as for Reduce.
//
// Each Total takes a pass, and the other results one more. Where rows are short,
// a batch of them goes through every pass before the next is read.
func Fold(f formula.Formula, kept, reduced []int, inputs, outputs []Operand) error {
	if last := f[len(f)-1]; last.Op == formula.Total && f[:len(f)-1].Find(formula.Total) == nil {
		return pass{formula: f[:len(f)-1], total: last}.reduce(kept, reduced, inputs, outputs[0])
	}
	operands, batch := slices.Concat(inputs, outputs), batchOf(kept, reduced, inputs)
	p := planPasses(f, len(inputs), batch > 0)
	if batch == 0 {
		return p.run(kept, reduced, append(operands, p.temporaries(kept, reduced)...))
	}

	var (
		next    atomic.Int64
		failure atomic.Pointer[error]
		running sync.WaitGroup
	)
	work := func() {
		shape := slices.Concat([]int{batch}, kept[1:])
		own := slices.Concat(operands, p.temporaries(shape, reduced))
		for first := batch * int(next.Add(1)-1); first < kept[0] && failure.Load() == nil; first = batch * int(next.Add(1)-1) {
			for i, o := range operands {
				own[i] = o.Advanced(first*o.Strides[0], p.sizes[i])
			}
			shape[0] = min(batch, kept[0]-first)
			if err := p.run(shape, reduced, own); err != nil {
				failure.CompareAndSwap(nil, &err)
			}
		}
	}
	for range min(arith.CeilDiv(kept[0], batch), runtime.GOMAXPROCS(0)) - 1 {
		running.Go(work)
	}
	work()
	if running.Wait(); failure.Load() != nil {
		return *failure.Load()
	}
	return nil
}

// batchOf returns how much of the first kept axis makes a batch, or 0 if batches would not pay.
func batchOf(kept, reduced []int, inputs []Operand) int {
	if len(kept) == 0 {
		return 0
	}
	batch := batchLen / (dims.Shape(kept[1:]).Size() * dims.Shape(reduced).Size())
	cutsLines := func(o Operand) bool {
		return arith.Abs(o.Strides[0]) == 1 && arith.Abs(o.Strides[len(o.Strides)-1]) > 1
	}
	if batch < blockEdge && slices.ContainsFunc(inputs, cutsLines) {
		return 0
	}
	return min(batch, kept[0])
}

// A pass stores a formula's results, or if total is set, their fold.
type pass struct {
	formula formula.Formula
	total   formula.Step
	outputs []int // among the operands
}

// A plan is passes over a formula's inputs, its outputs, and some temporaries.
type plan struct {
	passes []pass
	sizes  []int  // of each operand's elements
	ofRows []bool // for each temporary, whether it has an element for each row only
}

// planPasses gives a pass of its own, if sharing, to each costly step that several others need.
func planPasses(f formula.Formula, inputs int, sharing bool) (p plan) {
	f, p.sizes = slices.Clone(f), make([]int, inputs)
	for _, i := range f.Find(formula.Input) {
		p.sizes[f[i].Args[0]] = f[i].Type.Size()
	}
	sources, users := f.Sources(), usersOf(f)
	for _, source := range sources {
		p.sizes = append(p.sizes, f[source].Type.Size())
	}
	for i, step := range f {
		next := pass{}
		switch {
		case step.Op == formula.Total:
			next = pass{formula: f.Only(step.Args[0]), total: step}
		case sharing && step.Op.IsCostly() && !step.Type.IsComplex() && bits.OnesCount(users[i]) > 1:
			next.formula = f.Only(i)
		default:
			continue
		}
		for k := range sources {
			if sources[k] == i && step.Op == formula.Total {
				next.outputs, sources[k] = append(next.outputs, inputs+k), -1
			}
		}
		if next.outputs == nil {
			next.outputs = []int{len(p.sizes)}
			p.sizes, p.ofRows = append(p.sizes, step.Type.Size()), append(p.ofRows, step.Op == formula.Total)
		}
		p.passes, f[i] = append(p.passes, next), formula.Step{Op: formula.Input, Type: step.Type, Args: [3]int{next.outputs[0]}}
	}

	var last pass
	var wanted []int
	for k, source := range sources {
		if source >= 0 {
			wanted, last.outputs = append(wanted, source), append(last.outputs, inputs+k)
		}
	}
	if last.formula = f.Only(wanted...); wanted != nil {
		p.passes = append(p.passes, last)
	}
	return p
}

// usersOf returns, for each step, a bit for each Total that needs it, and one if another result does.
func usersOf(f formula.Formula) []uint {
	users, next := make([]uint, len(f)), uint(2)
	for _, source := range f.Sources() {
		users[source] = 1
	}
	for i, step := range slices.Backward(f) {
		passing := users[i]
		if step.Op == formula.Total {
			passing, next = next, next<<1
		}
		for _, arg := range step.Operands() {
			users[arg] |= passing
		}
	}
	return users
}

func (p *plan) temporaries(kept, reduced []int) (operands []Operand) {
	for i, size := range p.sizes[len(p.sizes)-len(p.ofRows):] {
		l := dims.Contiguous(slices.Concat(kept, reduced))
		if p.ofRows[i] {
			l = dims.Layout{Shape: kept, Strides: slices.Concat(dims.Contiguous(kept).Strides, make([]int, len(reduced)))}
		}
		operands = append(operands, Operand{Data: unsafe.Pointer(&make([]uint64, arith.CeilDiv(l.Shape.Size()*size, 8))[0]), Strides: l.Strides})
	}
	return operands
}

func (p *plan) run(kept, reduced []int, operands []Operand) error {
	for _, each := range p.passes {
		if each.total.Op != formula.Total {
			if err := each.store(slices.Concat(kept, reduced), operands); err != nil {
				return err
			}
			continue
		}
		for _, out := range each.outputs {
			if err := each.reduce(kept, reduced, operands, operands[out]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p pass) reduce(kept, reduced []int, inputs []Operand, out Operand) error {
	out.Strides = out.Strides[:len(kept)]
	return Reduce(p.formula, formula.Reduction(p.total.Bits), kept, reduced, inputs, out, p.total.Type)
}

// store runs the pass with the axes in the order of its first output's memory.
func (p pass) store(shape []int, operands []Operand) error {
	order, strides := make([]int, len(shape)), operands[p.outputs[0]].Strides
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(x, y int) int { return cmp.Compare(arith.Abs(strides[y]), arith.Abs(strides[x])) })
	inOrder := func(values []int) (ordered []int) {
		for _, axis := range order {
			ordered = append(ordered, values[axis])
		}
		return ordered
	}
	operands = slices.Clone(operands)
	for i := range operands {
		operands[i].Strides = inOrder(operands[i].Strides)
	}
	var outputs []Operand
	for _, i := range p.outputs {
		outputs = append(outputs, operands[i])
	}
	return Map(p.formula, inOrder(shape), operands, outputs...)
}
