package ragged

import (
	"math"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/try"
	"github.com/anywarp/anywarp/internal/typed"
)

// Sum adds up each row. As in every reduction here, an initial value goes before
// each row, so an empty one gives just that. The default is 0.
func (t *Tensor[T]) Sum(initial ...T) array.Expr[T] {
	return t.reduce(graph.Fold{Op: formula.Add}, initial)
}

// Max returns the greatest value in each row, or NaN if there is one. The
// default initial value is the lowest finite one.
func (t *Tensor[T]) Max(initial ...T) array.Expr[T] {
	return t.reduce(graph.Fold{Op: formula.Maximum, Initial: finiteLimit[T](true)}, initial)
}

// Min is [Tensor.Max] the other way up.
func (t *Tensor[T]) Min(initial ...T) array.Expr[T] {
	return t.reduce(graph.Fold{Op: formula.Minimum, Initial: finiteLimit[T](false)}, initial)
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
func (t *Tensor[T]) ArgMax(initial ...T) array.Expr[int32] {
	s, x := t.Shape(), t.Values()
	wins := array.Or(x.Equal(Spread(s, t.Max(initial...)).Values()), x.NotEqual(x))
	return New(s, array.Where(wins, Positions(s).Values(), array.Scalar[int32](none))).Max(none)
}

// And returns the bitwise and of each row. The default initial value has every bit set.
func And[T array.Logical](t *Tensor[T], initial ...T) array.Expr[T] {
	return t.reduce(graph.Fold{Op: formula.And}, initial)
}

// Or returns the bitwise or of each row. The default initial value is 0.
func Or[T array.Logical](t *Tensor[T], initial ...T) array.Expr[T] {
	return t.reduce(graph.Fold{Op: formula.Or}, initial)
}

// Reduce folds each row with an operation, which follows the rules of array.Scan.
// The default initial value is the identity.
func (t *Tensor[T]) Reduce(identity T, op func(T, T) T, initial ...T) array.Expr[T] {
	return t.reduce(foldOf(identity, op), initial)
}

func foldOf[T array.Ordered](identity T, op func(T, T) T) graph.Fold {
	return graph.Fold{Op: formula.Call, Func: formula.Binary(op), Identity: graph.NodeOf(array.Scalar(identity))}
}

func (t *Tensor[T]) reduce(f graph.Fold, initial []T) array.Expr[T] {
	return try.Lazily(func() array.Expr[T] {
		if len(initial) > 1 {
			try.Fail("there are %d initial values; give one or none", len(initial))
		}
		for _, v := range initial {
			f.Initial = graph.NodeOf(array.Scalar(v))
		}
		return typed.Expr[T](graph.ReduceRows(t.node(), t.rows().cut(), f))
	})
}

// LogSumExp returns the log of the sum of the exponentials of each row, without
// overflow. The default initial value is -Inf.
func LogSumExp[T array.Float](t *Tensor[T], initial ...T) array.Expr[T] {
	if dtype.For[T]().IsHalf() {
		var wide []float32
		for _, v := range initial {
			wide = append(wide, any(v).(half).Float32())
		}
		return array.Cast[T](LogSumExp(New(t.Shape(), array.Cast[float32](t.Values())), wide...))
	}
	if len(initial) == 0 {
		initial = []T{fromFloat[T](math.Inf(-1))}
	}
	// Log-adds in turn would stall on a long row, once each step is below the total's last place.
	s, greatest := t.Shape(), t.Max(initial...)
	shift := array.Where(array.IsFinite(greatest), greatest, array.Scalar(*new(T)))
	sum := New(s, array.Exp(t.Values().Sub(Spread(s, shift).Values()))).Sum()
	return array.Log(sum.Add(array.Exp(array.Scalar(initial[0]).Sub(shift)))).Add(shift)
}
