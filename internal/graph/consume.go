package graph

import (
	"cmp"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/primitive"
)

// A Consumer fills out, which is contiguous and not empty, from a sequence that
// it does not overlap. It keeps no reference to the sequence.
type Consumer func(q *engine.Queue, s primitive.Sequence, out primitive.Operand) error

// Consume returns the result of a primitive that is fused with x. Like a
// reduction, it runs only when something that uses it is evaluated.
func Consume(x *Node, result dtype.Type, shape layout.Shape, consume Consumer) *Node {
	if failed := firstFailure(x); failed != nil {
		return failed
	}
	if err := shape.Check(); err != nil {
		return Failed(err)
	}
	return staged(&stage{root: x, consume: consume, result: result, shape: shape}, result)
}

func (e *evaluation) runConsumer(j *job, out primitive.Operand) error {
	s := e.sequence(j)
	if j.shape.Size() == 0 {
		return cmp.Or(checkUsable(e.queue, s.Inputs), e.queue.Usable(out.Buffer))
	}
	out.Shape, out.Strides = j.shape, layout.Contiguous(j.shape).Strides
	return j.consume(e.queue, s, out)
}

func (e *evaluation) sequence(j *job) primitive.Sequence {
	return primitive.Sequence{Formula: j.formula, Inputs: e.inputs(j, j.root.Shape), Shape: j.root.Shape}
}

// Feed runs a primitive now, fused with n. It is for those that have several
// results, or one whose size depends on the data. The sequence may be empty, and
// lasts until use returns. With a nil queue, the node's own is used.
func (n *Node) Feed(q *engine.Queue, use func(*engine.Queue, primitive.Sequence) error) error {
	if err := n.Err(); err != nil {
		return err
	}
	if q = cmp.Or(q, n.queue); q == nil {
		return Blame(errNoQueue)
	}
	e := evaluations.Get().(*evaluation)
	defer e.release()
	e.queue, e.whole = q, stage{root: n}
	e.final.stage = &e.whole
	if err := e.prepare(&e.final); err != nil {
		return Blame(err)
	}
	s := e.sequence(&e.final)
	if err := checkUsable(q, s.Inputs); err != nil {
		return Blame(err)
	}
	return Blame(use(q, s))
}

// Operand returns a leaf that views a buffer, as primitives take it.
func (n *Node) Operand() primitive.Operand {
	return primitive.Operand{Buffer: n.buffer, Type: n.Type, Layout: n.Layout}
}
