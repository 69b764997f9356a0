package try

import (
	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/typed"
	"github.com/anywarp/anywarp/kernel"
)

// Blank returns a new array, contents undefined.
func Blank[T array.Element](o Owner, shape ...int) *array.Array[T] {
	return Get(array.Empty[T](o.scope().Queue, shape...))
}

// Scratch is Blank, for a temporary.
func Scratch[T array.Element](o Owner, shape ...int) *array.Array[T] {
	return Temporary(o, Blank[T](o, shape...))
}

// Stored returns x as a kernel can take it: a temporary, unless it already lies so.
func Stored[T array.Element](o Owner, x array.Operand[T]) *array.Array[T] {
	n := typed.Node(x).Writable()
	Must(n.Err())
	if n.Stored() != nil && n.IsContiguous() {
		return typed.Array[T](n)
	}
	return Temporary(o, Get(typed.Expr[T](n).On(o.scope().Queue).Eval()))
}

// Lazily returns the expression that body builds, or one that carries its failure.
func Lazily[T array.Element](body func() array.Expr[T]) array.Expr[T] {
	x, err := attempt(body)
	if err != nil {
		return typed.FailedExpr[T](err)
	}
	return x
}

func attempt[V any](body func() V) (v V, err error) {
	defer new(Scope).End(&err)
	return body(), nil
}

// Launch runs a kernel that shares out so many items with Each.
func Launch(q *device.Queue, fn any, items int, args ...any) error {
	return launch(q, fn, kernel.Over(items), args)
}

// LaunchGrid runs a kernel in so many blocks. With none, it only adds the kernel to a recording.
func LaunchGrid(q *device.Queue, fn any, blocks, threads int, args ...any) error {
	return launch(q, fn, kernel.Grid(blocks, threads), args)
}

func launch(q *device.Queue, fn any, geometry kernel.Geometry, args []any) error {
	k, err := kernel.New(fn)
	if err != nil {
		return err
	}
	return k.Launch(q, geometry, args...)
}
