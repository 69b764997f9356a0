package graph

import (
	"errors"
	"fmt"
	"slices"

	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/primitive"
)

var errNoQueue = errors.New("the expression has only scalars, so no queue to run on; name one with On")

// Eval computes the node into a new, contiguous leaf.
func (n *Node) Eval() *Node {
	if failed := firstFailure(n); failed != nil {
		return failed
	}
	if n.queue == nil {
		return Failed(errNoQueue)
	}
	result := allocate(n.queue, n.Type, n.Shape)
	if result.err != nil {
		return result
	}
	if err := evaluate(n.queue, n, result); err != nil {
		result.Free()
		return Failed(err)
	}
	return result
}

// Into computes the node into a leaf that views a buffer.
func (n *Node) Into(dst *Node) error {
	if failed := firstFailure(n, dst); failed != nil {
		return failed.err
	}
	if err := n.Shape.CheckBroadcast(dst.Shape); err != nil {
		return Blame(err)
	}
	if dst.Repeats() {
		return Blame(fmt.Errorf("the destination, of shape %v, is a broadcast view whose elements share memory", dst.Shape))
	}
	q := n.queue
	if q == nil {
		q = dst.queue
	}
	return Blame(evaluate(q, n, dst))
}

func evaluate(q *engine.Queue, n, dst *Node) error {
	last := &stage{root: n, result: n.Type, shape: dst.Shape}
	if n.isWholeStage() && dst.IsContiguous() && dst.Shape.Size() == n.Shape.Size() && (n.stage.reduces || slices.Equal(n.stage.shape, dst.Shape)) {
		last = n.stage
	}
	e := evaluation{queue: q}
	defer e.freeIntermediates()
	final := e.plan(last)
	for _, j := range e.earlier {
		if err := e.runApart(j); err != nil {
			return err
		}
	}
	if !final.clashesWith(dst) {
		return e.run(&final, dst)
	}
	aside := allocate(q, dst.Type, dst.Shape)
	if aside.err != nil {
		return aside.err
	}
	defer aside.Free()
	if err := e.run(&final, aside); err != nil {
		return err
	}
	return evaluate(q, aside, dst)
}

// An evaluation runs the stages of one expression, and frees each one's result
// after its last reader.
type evaluation struct {
	queue   *engine.Queue
	earlier []*job // all but the last stage, each after those that it reads
	jobs    map[*stage]*job
}

// A job is a stage laid out as a formula.
type job struct {
	*stage
	formula formula.Formula
	nodes   []*Node // one for each step
	leaves  []*Node

	readers int
	stored  *Node
}

func (e *evaluation) plan(s *stage) job {
	steps := min(s.root.weight, 16)
	j := job{stage: s, formula: make(formula.Formula, 0, steps), nodes: make([]*Node, 0, steps), leaves: make([]*Node, 0, steps)}
	j.add(s.root)
	for _, l := range j.leaves {
		if l.stage == nil {
			continue
		}
		if e.jobs[l.stage] == nil {
			if e.jobs == nil {
				e.jobs = map[*stage]*job{}
			}
			e.jobs[l.stage] = new(e.plan(l.stage))
			e.earlier = append(e.earlier, e.jobs[l.stage])
		}
		e.jobs[l.stage].readers++
	}
	return j
}

// add returns the step that computes a node, which it adds once however often it is used.
func (j *job) add(n *Node) int {
	if i := slices.Index(j.nodes, n); i >= 0 {
		return i
	}
	step := formula.Step{Op: n.op, Type: n.Type, Bits: n.bits, Func: n.fn}
	for i, arg := range n.operands() {
		step.Args[i] = j.add(arg)
	}
	if n.op == formula.Input {
		step.Args[0], j.leaves = len(j.leaves), append(j.leaves, n)
	}
	j.formula, j.nodes = append(j.formula, step), append(j.nodes, n)
	return len(j.nodes) - 1
}

// clashesWith reports whether the job might read an element of dst after
// another thread has written it.
func (j *job) clashesWith(dst *Node) bool {
	return slices.ContainsFunc(j.leaves, func(l *Node) bool {
		return l.buffer == dst.buffer && layout.MayOverlap(l.Layout, dst.Layout) &&
			(j.reduces || !layout.Same(l.Stretch(dst.Shape), dst.Layout))
	})
}

func (e *evaluation) runApart(j *job) error {
	if j.stored = allocate(e.queue, j.result, j.shape); j.stored.err != nil {
		return j.stored.err
	}
	if err := e.run(j, j.stored); err != nil {
		return err
	}
	for _, l := range j.leaves {
		if source := e.jobs[l.stage]; source != nil {
			if source.readers--; source.readers == 0 {
				source.stored.Free()
			}
		}
	}
	return nil
}

func (e *evaluation) freeIntermediates() {
	for _, j := range e.earlier {
		j.stored.Free()
	}
}

func (e *evaluation) run(j *job, dst *Node) error {
	out := primitive.Operand{Buffer: dst.buffer, Type: j.result, Layout: dst.Layout}
	if j.reduces {
		out.Layout = j.spread(dst.Offset)
	}
	operands := make([]primitive.Operand, 0, len(j.leaves)+1)
	for _, l := range j.leaves {
		buffer := l.buffer
		if l.stage != nil {
			buffer = e.jobs[l.stage].stored.buffer
		}
		operands = append(operands, primitive.Operand{Buffer: buffer, Type: l.Type, Layout: l.Stretch(out.Shape)})
	}
	operands = append(operands, out)
	switch {
	case dst.Shape.Size() == 0:
		return checkUsable(e.queue, operands)
	case j.reduces:
		return primitive.Reduce(e.queue, j.formula, j.reduction, j.along, operands)
	}
	return primitive.Map(e.queue, j.formula, operands)
}

// spread lays a reduction's contiguous result over the shape that it folds.
func (s *stage) spread(offset int) layout.Layout {
	l := layout.Layout{Shape: s.root.Shape, Strides: make([]int, len(s.root.Shape)), Offset: offset}
	stride := 1
	for axis, n := range slices.Backward(l.Shape) {
		if !s.along.Has(axis) {
			l.Strides[axis] = stride
			stride *= n
		}
	}
	return l
}

// checkUsable gives empty work the errors that a launch would.
func checkUsable(q *engine.Queue, operands []primitive.Operand) error {
	for _, o := range operands {
		if err := q.Usable(o.Buffer); err != nil {
			return err
		}
	}
	return nil
}
