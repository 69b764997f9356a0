package graph

import (
	"sync"

	"github.com/anywarp/anywarp/internal/primitive"
)

// A plainJob computes a small elementwise expression into new memory. That is one launch
// whatever it holds, and planning it would take a tenth of the operation's time.
type plainJob struct {
	body
	operands []primitive.Operand
}

var plainJobs = sync.Pool{New: func() any { return new(plainJob) }}

// evalPlain is Eval for such an expression. For any other it returns nil.
func (n *Node) evalPlain() *Node {
	if n == nil || n.err != nil || n.queue == nil || n.stage != nil || n.Type.IsComplex() {
		return nil
	}
	if size := n.Shape.Size(); size == 0 || size >= manyElements {
		return nil
	}
	j := plainJobs.Get().(*plainJob)
	defer j.release()
	source := j.add(n)
	j.formula = j.formula.Giving(source)
	for _, l := range j.leaves {
		if l.stage != nil {
			return nil
		}
		j.operands = append(j.operands, l.operandOver(n.Shape))
	}
	result := allocate(n.queue, n.Type, n.Shape)
	if result.err != nil {
		return result
	}
	j.operands = append(j.operands, result.operandOver(n.Shape))
	if err := primitive.Map(n.queue, j.formula, j.operands); err != nil {
		result.Free()
		return Failed(err)
	}
	return result
}

func (j *plainJob) release() {
	j.reset(nil, nil)
	j.operands = emptied(j.operands)
	plainJobs.Put(j)
}
