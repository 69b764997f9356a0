package differential

import "github.com/anywarp/anywarp/array"

// The calls that pass a function of their own, which no test file can give to a kernel.

type integer interface {
	int8 | int16 | int32 | int64 | int | uint8 | uint16 | uint32 | uint64 | uint
}

func second[T any](_, y T) T { return y }

func thriceAndOne[T integer](x T) T { return 3*x + 1 }

// lastNonZero is associative, and does not commute.
func lastNonZero[T integer](x, y T) T {
	if y != 0 {
		return y
	}
	return x
}

func lowBitsLess[T integer](x, y T) bool { return x&7 < y&7 }

func mapThriceAndOne[T integer](x array.Operand[T]) array.Expr[T] {
	return array.Map(thriceAndOne[T], x)
}

func mapSecond[T array.Element](x, y array.Operand[T]) array.Expr[T] {
	return array.Map2(second[T], x, y)
}

func scanLastNonZero[T integer](x array.Operand[T], axis int) array.Expr[T] {
	return array.Scan(x, 0, lastNonZero[T], axis)
}

func sortByLowBits[T integer](x array.Operand[T], axis int) array.Expr[T] {
	return array.SortFunc(x, lowBitsLess[T], axis)
}

func argSortByLowBits[T integer](x array.Operand[T], axis int) array.Expr[int64] {
	return array.ArgSortFunc(x, lowBitsLess[T], axis)
}

func reduceLastNonZero[T integer](x array.Operand[T], axes ...int) array.Expr[T] {
	return array.Reduce(x, 0, lastNonZero[T], axes...)
}
