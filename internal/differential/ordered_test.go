//go:build thorough

package differential

import "github.com/anywarp/anywarp/array"

func orderedRows[T array.Ordered]() []row {
	return []row{
		{nil, "Mul(a, b)", "a * b"},
		{nil, "MulScalar(a, s)", "a * s"},
		{nil, "Less(a, b)", "a < b"},
		{nil, "LessScalar(a, s)", "a < s"},
		{nil, "LessEqual(a, b)", "a <= b"},
		{nil, "LessEqualScalar(a, s)", "a <= s"},
		{nil, "Greater(a, b)", "a > b"},
		{nil, "GreaterScalar(a, s)", "a > s"},
		{nil, "GreaterEqual(a, b)", "a >= b"},
		{nil, "GreaterEqualScalar(a, s)", "a >= s"},
		{array.Minimum[T], "Minimum(a, b)", "extreme_of(np.minimum, a, b)"},
		{array.Maximum[T], "Maximum(a, b)", "extreme_of(np.maximum, a, b)"},
		{array.Clip[T], "Clip(a, b, c := like(a))", "clip(a, b, c)"},
		{array.ClipScalar[T], "ClipScalar(a, s, c := values(())[()])", "clip(a, s, c)"},

		{nil, "Min(x, *axes)", "extreme(np.min, x, over)"},
		{nil, "Max(x, *axes)", "extreme(np.max, x, over)"},
		{nil, "ArgMin(x, *axes)", "position(np.argmin, x, over)"},
		{nil, "ArgMax(x, *axes)", "position(np.argmax, x, over)"},
		{func(x array.Operand[T], axes []int) array.Expr[T] { return array.Cast[T](x).Max(axes...).KeepDims() },
			"KeepDims(x, axes)", "extreme(np.max, x, over, keepdims=True)"},

		{array.Sort[T], "Sort(x, axis, flag)", "sort(x, axis, flag)"},
		{array.ArgSort[T], "ArgSort(x, axis, flag)", "argsort(x, axis, flag)"},
		{array.TopK[T], "TopK(x, k := one_of(between(0, length), min(length, 5)) + errs() * length, axis, flag)", "top(x, k, axis, flag)"},
		{array.SearchSorted[T], "SearchSorted(x := ascending, v := shaped(*within(x.shape[:-1]), 40), flag)", "search_rows(x, v, flag)"},
		{array.IsIn[T], "IsIn(x, small)", "np.isin(x, small)"},
	}
}

func numberRows[T array.Number]() []row {
	return []row{
		{nil, "FloorDiv(a, b)", "a // b"},
		{nil, "FloorDivScalar(a, s)", "a // s"},
		{nil, "Mod(a, b)", "a % b"},
		{nil, "ModScalar(a, s)", "a % s"},
		{array.Abs[T], "Abs(a)", "abs(a)"},
		{array.Sign[T], "Sign(a)", "np.sign(a)"},
		{array.Square[T], "Square(a)", "np.square(a)"},
		{array.Limits[T], "Limits()", "limits(T)[:2]"},
	}
}

func integerRows[T array.Integer]() []row {
	return []row{
		{nil, "Div(a, b)", "a // b"},
		{nil, "DivScalar(a, s)", "a // s"},
		{nil, "Pow(a, b)", "integer_power(a, b)"},
		{nil, "PowScalar(a, s)", "integer_power(a, s)"},
		{array.ShiftLeft[T], "ShiftLeft(a, b)", "a << b"},
		{array.ShiftRight[T], "ShiftRight(a, b)", "a >> b"},
		{mapThriceAndOne[T], "Map(a)", "3*a + 1"},
		{nil, "Mean(x, *axes)", refused},
		{nil, "Var(x, *axes)", refused},

		{scanLastNonZero[T], "Scan(x, axis)", "last_nonzero(x, axis)"},
		{sortByLowBits[T], "SortFunc(x, axis)", "np.take_along_axis(x, argsort(x & 7, axis), axis)"},
		{argSortByLowBits[T], "ArgSortFunc(x, axis)", "argsort(x & 7, axis)"},
		{reduceLastNonZero[T], "Reduce(x, *axes)", "last_nonzero(np.insert(rows_of(x, over), 0, 0, -1), -1)[..., -1]"},
		{array.Arange[T], "Arange(q, *steps)", "np.array(range(*steps.tolist()), T)"},
	}
}

func logicalRows[T array.Logical]() []row {
	return []row{
		{array.And[T], "And(a, b)", "a & b"},
		{array.Or[T], "Or(a, b)", "a | b"},
		{array.Xor[T], "Xor(a, b)", "a ^ b"},
		{array.Not[T], "Not(a)", "~a"},
	}
}

func boolRows() []row {
	return []row{
		{nil, "Sub(a, b)", refused},
		{nil, "Neg(a)", refused},
		{nil, "Sum(x, *axes)", refused},
		{nil, "Prod(x, *axes)", refused},
		{array.CumSum[bool], "CumSum(x, axis)", refused},
		{array.CumProd[bool], "CumProd(x, axis)", refused},
		{array.BroadcastShapes, "BroadcastShapes(*(v := [within(shape) for _ in range(3)]))", "np.array(np.broadcast_shapes(*v), int)"},
	}
}
