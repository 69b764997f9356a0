package ragged

import (
	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/try"
)

// CumSum returns the running sums within each row. The mode may be array.Exclusive.
func (t *Tensor[T]) CumSum(mode ...array.ScanMode) *Tensor[T] {
	return t.scan(graph.Fold{Op: formula.Add}, mode)
}

// Scan is [Tensor.CumSum] with another operation, which follows the rules of array.Scan.
func (t *Tensor[T]) Scan(identity T, op func(T, T) T, mode ...array.ScanMode) *Tensor[T] {
	return t.scan(foldOf(identity, op), mode)
}

func (t *Tensor[T]) scan(f graph.Fold, modes []array.ScanMode) *Tensor[T] {
	return rowwise[T](t, func(rows *layer) *graph.Node {
		exclusive := len(modes) == 1 && modes[0] == array.Exclusive
		if len(modes) > 0 && !exclusive {
			try.Fail("the only mode is Exclusive; for each row's total too, call AddSuffix first")
		}
		return graph.ScanRows(t.node(), rows.cut(), f, exclusive)
	})
}
