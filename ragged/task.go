package ragged

import (
	"embed"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/primitive"
	"github.com/anywarp/anywarp/internal/try"
	"github.com/anywarp/anywarp/internal/typed"
	"github.com/anywarp/anywarp/kernel"
)

//go:embed kernels.go hash.go pad.go transform.go
var sources embed.FS

func init() { kernel.Register(sources) }

type ints = *array.Array[int32]

// A task is one operation on shapes and tensors.
type task struct{ try.Scope }

// list checks that an argument has one axis.
func list[T array.Ordered](what string, x array.Operand[T]) array.Expr[T] {
	e := array.Cast[T](x)
	try.Must(e.Err())
	if len(e.Shape()) != 1 {
		try.Fail("the %s must have one axis, and their shape is %v", what, layout.Shape(e.Shape()))
	}
	return e
}

// compute returns the n temporary indexes that a kernel writes to its last argument.
func (w *task) compute(n int, fn any, args ...any) ints {
	out := try.Scratch[int32](w, n)
	try.Must(try.Launch(w.Queue, fn, n, append(args, out)...))
	return out
}

// first returns a lattice's first n values.
func (l lattice) first(q *device.Queue, n int) array.Expr[int32] {
	fill := func(q *engine.Queue, _ primitive.Sequence, out primitive.Operand) error {
		return try.Launch((*device.Queue)(q), fillLattice, n, l, typed.Array[int32](graph.View(q, out)))
	}
	return typed.Expr[int32](graph.Consume(graph.Scalar(dtype.Int32, 0).On((*engine.Queue)(q)), dtype.Int32, layout.Shape{n}, fill))
}

// filled returns a new array that outlives the task, unless fill fails.
func filled[T array.Ordered](w *task, n int, fill func(*array.Array[T])) *array.Array[T] {
	a, done := try.Blank[T](w, n), false
	defer func() {
		if !done {
			a.Free()
		}
	}()
	fill(a)
	done = true
	return a
}
