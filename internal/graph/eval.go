package graph

import (
	"cmp"
	"slices"
	"sync"

	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/primitive"
)

// An evaluation plans the jobs of some expressions and runs them. It allocates
// each result as late as it can, and frees each temporary after its last reader.
type evaluation struct {
	queue  *engine.Queue
	finals []place // one for each assignment
	places map[origin]*place
	apart  map[*Node]*Node
	jobs   []*job

	made     []*job // all of them, the first few of which are in use
	used     int
	operands []primitive.Operand
}

// Reusing evaluations keeps their slices off the path of a small operation.
var evaluations = sync.Pool{New: func() any { return new(evaluation) }}

func newEvaluation(q *engine.Queue) *evaluation {
	e := evaluations.Get().(*evaluation)
	e.queue = q
	return e
}

func (e *evaluation) newJob() *job {
	if e.used == len(e.made) {
		e.made = append(e.made, new(job))
	}
	e.used++
	return e.made[e.used-1]
}

// forget drops the plan.
func (e *evaluation) forget() {
	for _, j := range e.made[:e.used] {
		j.reset(nil, nil)
		j.tasks, j.outputs, j.read, j.ordered, j.depth = emptied(j.tasks), emptied(j.outputs), false, false, 0
	}
	clear(e.places)
	e.jobs, e.used = emptied(e.jobs), 0
	for i := range e.finals {
		e.finals[i] = place{writers: emptied(e.finals[i].writers)}
	}
}

func (e *evaluation) release() {
	const keptJobs = 4
	for _, p := range e.places {
		if !p.final {
			p.leaf.Free()
		}
	}
	e.forget()
	if len(e.made) > keptJobs {
		e.made, e.places = nil, nil
	}
	e.queue, e.apart, e.operands = nil, nil, emptied(e.operands)
	evaluations.Put(e)
}

// plan makes a plan with planFinals, and again if that one repeats costly work.
func (e *evaluation) plan(planFinals func()) {
	planFinals()
	if e.apart = e.findRepeats(); e.apart != nil {
		e.forget()
		planFinals()
	}
	if e.order(); len(e.jobs) > 1 {
		e.fuseEpilogues()
	}
}

// operandsOf returns a job's inputs and then its outputs, with such buffers as exist.
func (e *evaluation) operandsOf(j *job) []primitive.Operand {
	e.operands = emptied(e.operands)
	shape, inputs := j.shape(), j.inputs()
	for i, l := range j.leaves {
		if i >= inputs {
			shape = l.Shape
		}
		o := l.operandOver(shape)
		if l.stage != nil {
			o.Buffer = e.placeOf(l.stage).leaf.Stored()
		}
		e.operands = append(e.operands, o)
	}
	for _, out := range j.outputs {
		if out.task.place != nil {
			e.operands = append(e.operands, out.operand())
		}
	}
	return e.operands
}

// operandOver stretches a leaf to a shape.
func (n *Node) operandOver(shape layout.Shape) primitive.Operand {
	return primitive.Operand{Buffer: n.buffer, Type: n.Type, Layout: n.Stretch(shape), Counts: n.isCounter()}
}

// shape returns that of the elements that a job computes.
func (j *job) shape() layout.Shape {
	if t := &j.tasks[0]; t.stage == nil || t.stage.consume == nil {
		return t.view.Shape
	}
	return j.tasks[0].root.Shape
}

func (out output) operand() primitive.Operand {
	t := out.task
	o := primitive.Operand{Buffer: t.place.leaf.Stored(), Type: t.root.Type, Layout: t.view}
	if t.stage != nil {
		o.Type = t.stage.result
	}
	if t.place.leaf != nil {
		o.Offset += t.place.leaf.Offset
	}
	if o.Type.IsComplex() {
		o.Type, o.Layout = o.Type.Part(), partOf(o.Layout, out.part)
	}
	return o
}

// clashes reports whether a job might read an element of the user's after it has been written.
func (e *evaluation) clashes() bool {
	var earlier []primitive.Operand
	for _, j := range e.jobs {
		writes := slices.ContainsFunc(j.outputs, func(out output) bool { return out.task.place.given })
		if !writes && earlier == nil {
			continue
		}
		operands := e.operandsOf(j)
		inputs, outputs := operands[:len(j.leaves)], operands[len(j.leaves):]
		for i := range inputs {
			// A thread reads all that it needs of an element before it writes any of it.
			inPlace, overlaps := false, false
			for k := range outputs {
				if t := j.outputs[k].task; overlap(&inputs[i], &outputs[k]) {
					overlaps = true
					inPlace = inPlace || i < j.inputs() && inputs[i].Buffer == outputs[k].Buffer && !t.reduces() && !t.alone() &&
						layout.Same(inputs[i].Layout, outputs[k].Layout)
				}
			}
			if j.leaves[i].stage == nil && (overlaps && !inPlace || slices.ContainsFunc(earlier, func(o primitive.Operand) bool { return overlap(&inputs[i], &o) })) {
				return true
			}
		}
		if len(e.jobs) > 1 {
			earlier = append(earlier, outputs...)
		}
	}
	return false
}

func overlap(x, y *primitive.Operand) bool {
	return x.Buffer != nil && x.Buffer == y.Buffer && layout.MayOverlap(x.Layout, y.Layout) || x.Buffer.Aliases(y.Buffer)
}

// checkAhead finds a freed array or an impossible plan before any job has changed a destination,
// and a result too large for the device before any has been queued, since those might take hours.
func (e *evaluation) checkAhead() error {
	for _, j := range e.jobs[1:] {
		err := e.queue.Err()
		for _, o := range e.operandsOf(j) {
			if err == nil && o.Buffer != nil {
				err = e.queue.Usable(o.Buffer)
			}
		}
		for _, out := range j.outputs {
			if p := out.task.place; err == nil && p != nil && p.leaf == nil {
				err = e.queue.CheckSize(p.shape.Size() * p.typ.Size())
			}
		}
		if err == nil && j.product != nil && j.product.product.using != "" && j.shape().Size() > 0 {
			_, _, err = primitive.Plan(e.queue, j.multiplication(e.operandsOf(j)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *evaluation) runAll(jobs []*job) error {
	if err := e.checkAhead(); err != nil {
		return err
	}
	for _, j := range jobs {
		for _, out := range j.outputs {
			if p := out.task.place; p.leaf == nil {
				if p.leaf = allocate(e.queue, p.typ, p.shape); p.leaf.err != nil {
					return p.leaf.err
				}
			}
		}
		if err := e.run(j); err != nil {
			return err
		}
		for _, l := range j.leaves {
			if l.stage == nil {
				continue
			}
			if p := e.placeOf(l.stage); p.readers == 1 && !p.final {
				p.leaf.Free()
			} else {
				p.readers--
			}
		}
	}
	return nil
}

func (e *evaluation) run(j *job) error {
	operands, t := e.operandsOf(j), &j.tasks[0]
	switch r := j.reduction(); {
	case t.place.shape.Size() == 0 || r == nil && t.view.Shape.Size() == 0:
		return checkUsable(e.queue, operands)
	case j.product != nil:
		return primitive.Multiply(e.queue, j.multiplication(operands))
	case r != nil:
		return primitive.Reduce(e.queue, j.formula, r.along, operands)
	case t.stage != nil && t.stage.consume != nil:
		return t.stage.consume(e.queue, j.sequence(operands), operands[len(j.leaves)])
	}
	return primitive.Map(e.queue, j.formula, operands)
}

func (j *job) sequence(operands []primitive.Operand) primitive.Sequence {
	return primitive.Sequence{Formula: j.formula, Inputs: slices.Clip(operands[:len(j.leaves)]), Shape: j.shape()}
}

// checkUsable gives empty work the errors that a launch would.
func checkUsable(q *engine.Queue, operands []primitive.Operand) error {
	err := q.Err()
	for _, o := range operands {
		if !o.Counts {
			err = cmp.Or(err, q.Usable(o.Buffer))
		}
	}
	return err
}

// partOf returns where the Real or Imag parts of some complex elements lie.
func partOf(l layout.Layout, which formula.Op) layout.Layout {
	part := layout.Layout{Shape: l.Shape, Strides: make([]int, len(l.Strides)), Offset: 2*l.Offset + int(which-formula.Real)}
	for i, stride := range l.Strides {
		part.Strides[i] = 2 * stride
	}
	if l.Shape.Size() == 0 {
		part.Offset = 0 // since the buffer may be empty too
	}
	return part
}
