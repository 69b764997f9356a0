//go:build thorough

package differential

import (
	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/simt"
)

func elementRows[T array.Element]() []row {
	return []row{
		{nil, "Add(a, b)", "a + b"},
		{nil, "AddScalar(a, s)", "a + s"},
		{nil, "Equal(a, b)", "a == b"},
		{nil, "EqualScalar(a, s)", "a == s"},
		{nil, "NotEqual(a, b)", "a != b"},
		{nil, "NotEqualScalar(a, s)", "a != s"},
		{array.Cast[bool, T], "Cast(a)", "cast(a, 'bool')"},
		{array.Cast[int8, T], "Cast(a)", "cast(a, 'int8')"},
		{array.Cast[int16, T], "Cast(a)", "cast(a, 'int16')"},
		{array.Cast[int32, T], "Cast(a)", "cast(a, 'int32')"},
		{array.Cast[int64, T], "Cast(a)", "cast(a, 'int64')"},
		{array.Cast[uint8, T], "Cast(a)", "cast(a, 'uint8')"},
		{array.Cast[uint16, T], "Cast(a)", "cast(a, 'uint16')"},
		{array.Cast[uint32, T], "Cast(a)", "cast(a, 'uint32')"},
		{array.Cast[uint64, T], "Cast(a)", "cast(a, 'uint64')"},
		{array.Cast[simt.Float16, T], "Cast(a)", "cast(a, 'float16')"},
		{array.Cast[simt.BFloat16, T], "Cast(a)", "cast(a, 'bfloat16')"},
		{array.Cast[float32, T], "Cast(a)", "cast(a, 'float32')"},
		{array.Cast[float64, T], "Cast(a)", "cast(a, 'float64')"},
		{array.Cast[complex64, T], "Cast(a)", "cast(a, 'complex64')"},
		{array.Cast[complex128, T], "Cast(a)", "cast(a, 'complex128')"},
		{mapSecond[T], "Map2(a, b)", "np.broadcast_arrays(a, b)[1]"},
		{array.Where[T], "Where(c := like(x, 'bool'), x, y)", "np.where(c, x, y)"},
		{nil, "Any(x, *axes)", "x.any(over)"},
		{nil, "All(x, *axes)", "x.all(over)"},
		{array.CountNonZero[T], "CountNonZero(x, *axes)", "np.count_nonzero(x, over)"},
		{array.Diff[T], "Diff(x, n := count(5), axis)", "diff(x, n, axis, T)"},
	}
}

// arithmeticRows are for all but bool.
func arithmeticRows[T array.Number | array.Complex]() []row {
	return []row{
		{nil, "Sub(a, b)", "a - b"},
		{nil, "SubScalar(a, s)", "a - s"},
		{nil, "Neg(a)", "-a"},
		{array.Conj[T], "Conj(a)", "np.conj(a)"},
		{nil, "Sum(x := tame, *axes)", "summed(np.sum, x, over)"},
		{array.CumSum[T], "CumSum(x := tame, axis, *mode)", "summed(running_sum, x, axis, mode)"},
		{array.CumProd[T], "CumProd(x := factors, axis, *mode)", "multiplied(running, x, axis, mode, np.multiply)"},
		{nil, "Prod(x := factors, *axes)", "multiplied(np.prod, x, over)"},
	}
}
