package array

import (
	"errors"

	"github.com/anywarp/anywarp/internal/graph"
)

// An Assignment is an operand, and where [Assign] is to put it.
type Assignment struct {
	work    graph.Assignment
	deliver func(*graph.Node) // a new array
}

// To is Into, put off until [Assign].
func (x Expr[T]) To(dst *Array[T]) Assignment {
	return Assignment{work: graph.Assignment{Value: x.node(), To: dst.node()}}
}

// ToNew is Eval, put off until [Assign], which sets *result to the new array.
func (x Expr[T]) ToNew(result **Array[T]) Assignment {
	if result == nil {
		return Assignment{work: graph.Assignment{Value: graph.Failed(errors.New("the pointer for the result is nil"))}}
	}
	return Assignment{graph.Assignment{Value: x.node(), Fresh: true}, func(n *graph.Node) { *result = wrap[T](n) }}
}

// Assign queues several computations together. What they share is computed once,
// and those over one shape take one pass over memory, reductions included:
//
//	var least, most *array.Array[float32]
//	err := array.Assign(x.Min().ToNew(&least), x.Max().ToNew(&most))
//
// As in Go's u, v = v, u.Add(v), every input is read before anything is stored.
func Assign(assignments ...Assignment) error {
	all := make([]graph.Assignment, len(assignments))
	for i, a := range assignments {
		all[i] = a.work
	}
	err := graph.Assign(all)
	for i, a := range assignments {
		switch {
		case a.deliver != nil && err != nil:
			a.deliver(graph.Failed(err))
		case a.deliver != nil:
			a.deliver(all[i].To)
		}
	}
	return err
}
