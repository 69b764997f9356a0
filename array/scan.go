package array

import (
	"fmt"

	"github.com/anywarp/anywarp/internal/compose"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/graph"
)

// A ScanMode changes which running results a scan gives. With none, each takes
// in its own element: the sums of 1, 2, 3 are 1, 3, 6. It is not a number, so
// that an axis cannot be mistaken for one.
type ScanMode string

// The modes.
const (
	// Exclusive stops each result before its own element: 0, 1, 3.
	Exclusive ScanMode = "exclusive"
	// WithTotal is Exclusive and then the total, so the axis grows by one: 0, 1, 3, 6.
	WithTotal ScanMode = "with total"
)

// CumSum returns the running sums along an axis. Like [Scan], it gives the same
// bits on every run on one device.
func CumSum[T Element](x Operand[T], axis int, mode ...ScanMode) Expr[T] {
	return scan(x, axis, graph.Fold{Op: formula.Add}, mode)
}

// CumProd returns the running products along an axis.
func CumProd[T Element](x Operand[T], axis int, mode ...ScanMode) Expr[T] {
	return scan(x, axis, graph.Fold{Op: formula.Mul}, mode)
}

// Scan is [CumSum] with another operation, which follows the rules of [Map]. It
// must be associative, and need not commute. On either side of it, identity
// must leave any value as it is.
func Scan[T Element](x Operand[T], identity T, op func(T, T) T, axis int, mode ...ScanMode) Expr[T] {
	return scan(x, axis, graph.Fold{Op: formula.Call, Func: formula.Binary(op), Identity: Scalar(identity).node()}, mode)
}

func scan[T Element](x Operand[T], axis int, f graph.Fold, modes []ScanMode) Expr[T] {
	mode, err := scanMode(modes)
	if err != nil {
		return expr[T](graph.Failed(err))
	}
	return expr[T](graph.Scan(nodeOf(x), axis, f, mode))
}

func scanMode(modes []ScanMode) (graph.ScanMode, error) {
	if len(modes) == 0 {
		return graph.Inclusive, nil
	}
	if len(modes) == 1 {
		switch modes[0] {
		case "":
			return graph.Inclusive, nil
		case Exclusive:
			return graph.Exclusive, nil
		case WithTotal:
			return graph.WithTotal, nil
		}
	}
	return 0, fmt.Errorf("the modes are %q; give Exclusive, WithTotal or none", modes)
}

// Diff returns each element along an axis less the one before it, and does that n
// times over, so the axis is n shorter. For bools, it tells whether the two differ.
func Diff[T Element](x Operand[T], n, axis int) Expr[T] {
	return expr[T](compose.Diff(nodeOf(x), n, axis))
}
