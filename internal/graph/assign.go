package graph

import (
	"errors"
	"fmt"
	"slices"

	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/layout"
)

var errNoQueue = errors.New("the expression has only scalars, so no queue to run on; name one with On")

// An Assignment is a value to compute, and a leaf that views a buffer to hold it.
// With Fresh set, Assign makes that leaf, which is contiguous.
type Assignment struct {
	Value, To *Node
	Fresh     bool
}

// Eval computes the node into a new, contiguous leaf.
func (n *Node) Eval() *Node {
	if result := n.evalPlain(); result != nil {
		return result
	}
	one := [1]Assignment{{Value: n, Fresh: true}}
	if err := Assign(one[:]); err != nil {
		return &Node{err: err}
	}
	return one[0].To
}

// Into computes the node into a leaf that views a buffer.
func (n *Node) Into(dst *Node) error {
	one := [1]Assignment{{Value: n, To: dst}}
	return Assign(one[:])
}

// Assign computes values together, as if it read all their inputs first and then
// stored them in order. If it fails, it leaves no new leaf.
func Assign(all []Assignment) error {
	var lead Node // whose queue runs them
	for i := range all {
		if err := all[i].prepare(); err != nil {
			return err
		}
		lead.follow(all[i].Value)
	}
	for i := 0; i < len(all) && lead.queue == nil; i++ {
		lead.queue = all[i].To.Queue()
	}
	if lead.queue == nil && len(all) > 0 {
		return Blame(errNoQueue)
	}
	return Blame(assign(lead.queue, all))
}

func (a *Assignment) prepare() error {
	if err := a.Value.Err(); err != nil || a.Fresh {
		return err
	}
	if err := a.To.Err(); err != nil {
		return err
	}
	// As in NumPy, an assignment sheds the leading axes of length 1 that it has no room for.
	if extra := len(a.Value.Shape) - len(a.To.Shape); extra > 0 && a.Value.Shape[:extra].Size() == 1 {
		a.Value = a.Value.Reshape(a.Value.Shape[extra:])
	}
	if a.To.Repeats() {
		return Blame(fmt.Errorf("the destination, of shape %v, is a broadcast view whose elements share memory", a.To.Shape))
	}
	return Blame(a.Value.Shape.CheckBroadcast(a.To.Shape))
}

func assign(q *engine.Queue, all []Assignment) error {
	if len(all) == 0 {
		return nil
	}
	if destinationsOverlap(all) {
		return assignAside(q, all)
	}
	e := newEvaluation(q)
	defer e.release()
	if e.planAll(all); e.clashes() {
		return assignAside(q, all)
	}
	err := e.runAll(e.jobs)
	for i := range all {
		switch a, leaf := &all[i], e.finals[i].leaf; {
		case a.Fresh && err == nil:
			a.To = leaf
		case a.Fresh:
			leaf.Free()
		}
	}
	return err
}

func destinationsOverlap(all []Assignment) bool {
	for i := 1; i < len(all); i++ {
		for _, earlier := range all[:i] {
			if x, y := all[i].To, earlier.To; !all[i].Fresh && !earlier.Fresh && (x.buffer == y.buffer && layout.MayOverlap(x.inParts(), y.inParts()) || x.buffer.Aliases(y.buffer)) {
				return true
			}
		}
	}
	return false
}

// assignAside computes every value into new memory, and then copies them one by one.
func assignAside(q *engine.Queue, all []Assignment) error {
	aside := make([]Assignment, len(all))
	for i, a := range all {
		if aside[i] = (Assignment{Value: a.Value, Fresh: true}); !a.Fresh {
			if err := q.Usable(a.To.buffer); err != nil {
				return err
			}
		}
	}
	err := assign(q, aside)
	for i, a := range all {
		if !a.Fresh && err == nil {
			err = assign(q, []Assignment{{Value: aside[i].To, To: a.To}})
		}
	}
	for i := range all {
		if all[i].Fresh && err == nil {
			all[i].To = aside[i].To
		} else {
			aside[i].To.Free()
		}
	}
	return err
}

func (e *evaluation) planAll(all []Assignment) {
	e.finals = slices.Grow(e.finals[:0], len(all))[:len(all)]
	e.plan(func() { e.planFinals(all) })
}

// planFinals has a stage write straight to a destination wherever it can.
func (e *evaluation) planFinals(all []Assignment) {
	for i, a := range all {
		n, p := a.Value, &e.finals[i]
		p.typ, p.shape, p.final = n.Type, n.Shape, true
		if !a.Fresh {
			p.shape, p.leaf, p.given = a.To.Shape, a.To, true
		}
		// Other tasks find a stage's result at the start of a buffer.
		suits := a.Fresh || a.To.IsContiguous() && p.shape.Size() == n.Shape.Size() && (a.To.Offset == 0 || len(all) == 1)
		if n.isWholeStage() && suits && e.placeOf(n.stage) == nil {
			e.bind(n.stage, p)
		}
	}
	for i, a := range all {
		switch n, p := a.Value, &e.finals[i]; {
		case n.stage != nil && e.placeOf(n.stage) == p:
			e.planStage(n.stage)
		case a.Fresh:
			e.planTask(task{root: n, place: p, view: layout.Contiguous(n.Shape)})
		default:
			e.planTask(task{root: n, place: p, view: layout.Layout{Shape: a.To.Shape, Strides: a.To.Strides}})
		}
	}
}

// follow gives a node the queue of an operand, if that has the better claim.
func (n *Node) follow(operand *Node) {
	if n.queue == nil || operand.chosen && !n.chosen {
		n.queue, n.chosen = operand.queue, operand.chosen
	}
}
