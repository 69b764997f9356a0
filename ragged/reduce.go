package ragged

import (
	"cmp"
	"math"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/try"
	"github.com/anywarp/anywarp/internal/typed"
)

// An Option changes a reduction. The zero Option changes nothing.
type Option[T array.Ordered] struct{ initial *T }

// Initial puts v before each row of a reduction, so an empty row gives just v.
func Initial[T array.Ordered](v T) Option[T] { return Option[T]{&v} }

// initialOf returns the last initial value among some options, or nil if they have none.
func initialOf[T array.Ordered](options []Option[T]) (initial *T) {
	for _, o := range options {
		initial = cmp.Or(o.initial, initial)
	}
	return initial
}

// Sum adds up each row. Like every reduction here, it takes no axis. The default
// [Initial] value is 0.
func (t *Tensor[T]) Sum(options ...Option[T]) array.Expr[T] {
	return t.reduce(graph.Fold{Op: formula.Add}, options)
}

// Max returns the greatest value in each row, or NaN if there is one. The
// default initial value is the lowest finite one.
func (t *Tensor[T]) Max(options ...Option[T]) array.Expr[T] {
	return t.reduce(graph.Fold{Op: formula.Maximum, Initial: finiteLimit[T](true)}, options)
}

// Min is [Tensor.Max] the other way up.
func (t *Tensor[T]) Min(options ...Option[T]) array.Expr[T] {
	return t.reduce(graph.Fold{Op: formula.Minimum, Initial: finiteLimit[T](false)}, options)
}

// finiteLimit returns a float type's largest finite value. Other types need none but the fold's identity.
func finiteLimit[T array.Ordered](negative bool) *graph.Node {
	t := dtype.For[T]()
	if !t.IsFloat() {
		return nil
	}
	bits := t.Infinity() - 1
	if negative {
		bits |= 1 << (8*t.Size() - 1)
	}
	return graph.Scalar(t, bits)
}

// ArgMax returns the index in the flat values of each row's [Tensor.Max]. The
// last of a tie wins. It is -1 if the row is empty, or all below the initial value.
func (t *Tensor[T]) ArgMax(options ...Option[T]) array.Expr[int32] {
	s, x := t.Shape(), t.Values()
	wins := array.Or(x.Equal(Spread(s, t.Max(options...)).Values()), x.NotEqual(x))
	return New(s, array.Where(wins, Positions(s).Values(), array.Scalar[int32](none))).Max(Initial[int32](none))
}

// And returns the bitwise and of each row. The default initial value has every bit set.
func And[T array.Logical](t *Tensor[T], options ...Option[T]) array.Expr[T] {
	return t.reduce(graph.Fold{Op: formula.And}, options)
}

// Or returns the bitwise or of each row. The default initial value is 0.
func Or[T array.Logical](t *Tensor[T], options ...Option[T]) array.Expr[T] {
	return t.reduce(graph.Fold{Op: formula.Or}, options)
}

// Reduce folds each row with an operation, which follows the rules of array.Scan.
// The default initial value is the identity.
func (t *Tensor[T]) Reduce(identity T, op func(T, T) T, options ...Option[T]) array.Expr[T] {
	return t.reduce(foldOf(identity, op), options)
}

func foldOf[T array.Ordered](identity T, op func(T, T) T) graph.Fold {
	return graph.Fold{Op: formula.Call, Func: formula.Binary(op), Identity: graph.NodeOf(array.Scalar(identity))}
}

func (t *Tensor[T]) reduce(f graph.Fold, options []Option[T]) array.Expr[T] {
	return try.Lazily(func() array.Expr[T] {
		if initial := initialOf(options); initial != nil {
			f.Initial = graph.NodeOf(array.Scalar(*initial))
		}
		return typed.Expr[T](graph.ReduceRows(t.node(), t.rows().cut(), f))
	})
}

// LogSumExp returns the log of the sum of the exponentials of each row, without
// overflow. The default initial value is -Inf.
func LogSumExp[T array.Float](t *Tensor[T], options ...Option[T]) array.Expr[T] {
	initial := fromFloat[T](math.Inf(-1))
	if given := initialOf(options); given != nil {
		initial = *given
	}
	if dtype.For[T]().IsHalf() {
		wide := Initial(any(initial).(half).Float32())
		return array.Cast[T](LogSumExp(New(t.Shape(), array.Cast[float32](t.Values())), wide))
	}
	// Log-adds in turn would stall on a long row, once each step is below the total's last place.
	s, greatest := t.Shape(), t.Max(Initial(initial))
	shift := array.Where(array.IsFinite(greatest), greatest, array.Scalar(*new(T)))
	sum := New(s, array.Exp(t.Values().Sub(Spread(s, shift).Values()))).Sum()
	return array.Log(sum.Add(array.Exp(array.Scalar(initial).Sub(shift)))).Add(shift)
}
