package try

import (
	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/typed"
	"github.com/anywarp/anywarp/kernel"
)

// An Owner is a Scope, or a type that embeds one.
type Owner interface{ scope() *Scope }

func (s *Scope) scope() *Scope { return s }

// Temporary frees an array when the scope ends.
func Temporary[T array.Element](o Owner, a *array.Array[T]) *array.Array[T] {
	o.scope().Defer(a.Free)
	return a
}

// Blank returns a new array, contents undefined.
func Blank[T array.Element](o Owner, shape ...int) *array.Array[T] {
	return Get(array.Empty[T](o.scope().Queue, shape...))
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
	k, err := kernel.New(fn)
	if err != nil {
		return err
	}
	return k.Launch(q, kernel.Over(items), args...)
}
