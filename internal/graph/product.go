package graph

import (
	"cmp"
	"slices"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/gemm"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/primitive"
)

// ProductSettings are those of a primitive.Product that are not its operands'.
type ProductSettings struct {
	// Groups, if set, is a vector of int32s that are sound as the splits of the left factor's rows.
	Groups *Node
	TF32   bool
	Using  string
}

// A product is the work of a stage that multiplies matrices.
type product struct {
	factors []*Node      // leaves, as a primitive.Product has them: left, right, and perhaps the groups
	shape   layout.Shape // (batches..., rows, columns), where the stage's lacks the axes of vectors
	tf32    bool
	using   string
}

func (s *stage) multiplies() bool { return s != nil && s.product != nil }

// MatMul multiplies real matrices, stacks of them or vectors, by NumPy's rules. The
// sums have type gemm.SumType, and are then cast to the result's.
func MatMul(result dtype.Type, a, b *Node, settings ProductSettings) *Node {
	given := []*Node{a, b}
	if settings.Groups != nil {
		given = append(given, settings.Groups)
	}
	if failed := firstFailure(given...); failed != nil {
		return failed
	}
	batches, err := batchesOf(a.Shape, b.Shape, settings.Groups)
	if err != nil {
		return Failed(err)
	}
	var lead Node
	p := &product{tf32: settings.TF32, using: settings.Using}
	for _, n := range given {
		lead.follow(n)
		p.factors = append(p.factors, n.inMemory())
	}

	left, right, shape := p.factors[0], p.factors[1], slices.Clip(batches)
	if len(a.Shape) == 1 {
		left = left.Reshape([]int{1, a.Shape[0]})
	} else {
		shape = append(shape, a.Shape[len(a.Shape)-2])
	}
	if len(b.Shape) == 1 {
		right = right.Reshape([]int{b.Shape[0], 1})
	} else {
		shape = append(shape, b.Shape[len(b.Shape)-1])
	}
	if settings.Groups == nil {
		left, right = left.stacked(batches), right.stacked(batches)
	}
	if err := cmp.Or(left.err, right.err, shape.Check()); err != nil {
		return Failed(err)
	}
	p.factors[0], p.factors[1] = left, right
	p.shape = slices.Concat(batches, layout.Shape{left.Shape[len(left.Shape)-2], right.Shape[len(right.Shape)-1]})
	return staged(&stage{root: &lead, product: p, result: result, shape: shape}, result)
}

// batchesOf checks the shapes of two factors, and returns the axes of their product that are not a matrix's.
func batchesOf(a, b layout.Shape, groups *Node) (layout.Shape, error) {
	if len(a) == 0 || len(b) == 0 {
		return nil, layout.Errorf("shapes %v and %v do not multiply, as one has no axes; Mul scales by a number", a, b)
	}
	if columns, rows := a[len(a)-1], b[max(len(b)-2, 0)]; columns != rows {
		return nil, layout.Errorf("shapes %v and %v do not multiply: the first's rows have %d elements, and the second's columns %d", a, b, columns, rows)
	}
	if groups != nil {
		if count := groups.Shape.Size() - 1; len(a) != 2 || len(b) != 3 || b[0] != count {
			return nil, layout.Errorf("shapes %v and %v are not a matrix, and a stack of one for each of %d groups", a, b, count)
		}
		return nil, nil
	}
	batches, err := layout.Broadcast(a[:max(len(a)-2, 0)], b[:max(len(b)-2, 0)])
	if err != nil {
		return nil, layout.Errorf("shapes %v and %v do not multiply, as the axes before their last two do not broadcast", a, b)
	}
	return batches, nil
}

// stacked stretches some matrices to so many batches.
func (n *Node) stacked(batches layout.Shape) *Node {
	if n.err != nil || len(batches) == 0 {
		return n
	}
	return n.Broadcast(slices.Concat(batches, n.Shape[len(n.Shape)-2:]))
}

// ReadOnly returns a leaf's values as an expression, which no kernel can be given to write to.
func ReadOnly(n *Node) *Node {
	if failed := firstFailure(n); failed != nil {
		return failed
	}
	return step(formula.Cast, n.Type, n)
}

// Writable undoes ReadOnly, for kernels of our own that only read.
func (n *Node) Writable() *Node {
	if n.op == formula.Cast && n.Type == n.args[0].Type {
		return n.args[0]
	}
	return n
}

// inMemory returns a leaf with n's values, which is computed only if there is none yet.
func (n *Node) inMemory() *Node {
	if n = n.Writable(); n.op == formula.Input {
		return n
	}
	return n.materialised()
}

// A Choice is a product as a device sees it, and how the device would compute it.
type Choice struct {
	Problem gemm.Problem
	Plan    gemm.Plan
}

// Choices returns one for each product that Eval would compute, in their order. It runs nothing.
func (n *Node) Choices() (choices []Choice, err error) {
	if err := n.Err(); err != nil {
		return nil, err
	}
	if n.queue == nil {
		return nil, Blame(errNoQueue)
	}
	e := newEvaluation(n.queue)
	defer e.release()
	e.planAll([]Assignment{{Value: n, Fresh: true}})
	for _, j := range e.jobs {
		if j.product != nil && j.shape().Size() > 0 {
			var c Choice
			if c.Problem, c.Plan, err = primitive.Plan(e.queue, j.multiplication(e.operandsOf(j))); err != nil {
				return nil, Blame(err)
			}
			choices = append(choices, c)
		}
	}
	return choices, nil
}
