package array_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/simt"
)

// Each rule here is named by the Python that gave its answer, with NumPy 2.4 as np and scipy.special as sp.

// show gives an operand's shape and its elements, to six digits.
func show[T array.Element](x array.Operand[T]) string {
	elements, err := x.ToSlice()
	if err != nil {
		return err.Error()
	}
	switch any(elements).(type) {
	case []float32, []float64, []complex64, []complex128:
		return fmt.Sprintf("%v %.6g", x.Shape(), any(elements))
	}
	return fmt.Sprint(x.Shape(), elements)
}

// shaped leaves any error in the array, for show to give.
func shaped[T array.Element](q *device.Queue, shape []int, data ...T) *array.Array[T] {
	a, _ := array.From(q, data, shape...)
	return a
}

func kept[T any](result T, _ error) T { return result }

func toHalf(x array.Operand[float64]) array.Expr[simt.Float16]   { return array.Cast[simt.Float16](x) }
func fromHalf(x array.Operand[simt.Float16]) array.Expr[float64] { return array.Cast[float64](x) }

// samples are the operands that the rules share.
type samples struct {
	v, m, cube, none *array.Array[int32]
	x, gaps, wild    *array.Array[float64]
	empty, lone      *array.Array[float64]
	z                *array.Array[complex128]
}

func samplesOn(q *device.Queue) samples {
	return samples{
		v:     of[int32](q, 1, 2, 3),
		m:     shaped[int32](q, []int{2, 3}, 3, 1, 0, -2, 3, 5),
		cube:  kept(array.Arange[int32](q, 0, 12, 1).Reshape(2, 3, 2).Eval()),
		none:  shaped[int32](q, []int{2, 0}),
		x:     shaped(q, []int{2, 4}, 4, 1, 2.5, -3, 1000, 1001, 999, 1007),
		gaps:  shaped(q, []int{3, 4}, 4, nan, 1, 7, nan, nan, nan, nan, 2, 8, -1, 8),
		wild:  shaped(q, []int{5, 2}, -inf, -inf, inf, 1, -inf, 1, nan, 1, inf, -inf),
		empty: shaped[float64](q, []int{2, 0}),
		lone:  kept(array.Full(q, 2.5)),
		z:     shaped(q, []int{5}, 1+2i, complex(nan, 1), 3-1i, 1+2i, 1-5i),
	}
}

func TestCreation(t *testing.T) {
	onHostAndSim(t, func(t *testing.T, q *device.Queue) {
		s := samplesOn(q)
		xy, ij := array.Meshgrid(array.XY, s.v, s.v.Slice("1:")), array.Meshgrid(array.IJ, s.v, s.v.Slice("1:"))
		checkRules(t, []rule{
			{"np.ones((1, 2), bool)", show(kept(array.Ones[bool](q, 1, 2))), "[1 2] [true true]"},
			{"np.ones(2, complex)", show(kept(array.Ones[complex64](q, 2))), "[2] [(1+0i) (1+0i)]"},
			{"np.empty((3, 0))", show(kept(array.Empty[float64](q, 3, 0))), "[3 0] []"},
			{"np.arange(2, 9, 3)", show(array.Arange(q, 2, 9, 3)), "[3] [2 5 8]"},
			{"np.arange(127, -128, -100, 'i1')", show(array.Arange[int8](q, 127, -128, -100)), "[3] [127 27 -73]"},
			{"np.arange(5, 2)", show(array.Arange(q, 5, 2, 1)), "[0] []"},
			{"np.arange(-2**63, 2**63-1, 2**62)", show(array.Arange(q, math.MinInt, math.MaxInt, 1<<62)), "[4] [-9223372036854775808 -4611686018427387904 0 4611686018427387904]"},
			{"np.array(range(1, 2**64-1, 2**63), 'u8')", show(array.Arange[uint64](q, 1, math.MaxUint64, 1<<63)), "[2] [1 9223372036854775809]"},
			{"np.arange(1, 0, -0.3)", show(array.Arange[float32](q, 1, 0, -0.3)), "[4] [1 0.7 0.4 0.1]"},
			{"np.arange(0, 1e-300, 1e300)", show(array.Arange(q, 0, 1e-300, 1e300)), "[1] [0]"},
			{"np.arange(0, 1, 0.5)", show(fromHalf(array.Arange(q, simt.ToFloat16(0.0), simt.ToFloat16(1.0), simt.ToFloat16(0.5)))), "[2] [0 0.5]"},
			{"np.linspace(-1, 1, 5)", show(array.Linspace[float32](q, -1, 1, 5)), "[5] [-1 -0.5 0 0.5 1]"},
			{"np.linspace(3, 4, 1)", show(array.Linspace(q, 3.0, 4, 1)), "[1] [3]"},
			{"np.linspace(3, 4, 0)", show(array.Linspace(q, 3.0, 4, 0)), "[0] []"},
			{"np.linspace(1j, 2, 3)", show(array.Linspace(q, 1i, 2, 3)), "[3] [(0+1i) (1+0.5i) (2+0i)]"},
			{"np.eye(2, 3, 1)", show(array.Eye[float32](q, 2, 3, 1)), "[2 3] [0 1 0 0 0 1]"},
			{"np.tril(cube, -1)", show(array.Tril(s.cube, -1)), "[2 3 2] [0 0 2 0 4 5 0 0 8 0 10 11]"},
			{"np.triu(m, 1)", show(array.Triu(s.m, 1)), "[2 3] [0 1 0 0 0 5]"},
			{"np.diag(v[1:], 1)", show(array.Diag(s.v.Slice("1:"), 1)), "[3 3] [0 2 0 0 0 3 0 0 0]"},
			{"np.diag(v[1:], -1)", show(array.Diag(s.v.Slice("1:"), -1)), "[3 3] [0 0 0 2 0 0 0 3 0]"},
			{"np.diag(m, 1)", show(array.Diag(s.m, 1)), "[2] [1 5]"},
			{"np.stack(np.meshgrid(v, v[1:]))", show(array.Stack(0, xy[0], xy[1])), "[2 2 3] [1 2 3 1 2 3 2 2 2 3 3 3]"},
			{"np.stack(np.meshgrid(v, v[1:], indexing='ij'))", show(array.Stack(0, ij[0], ij[1])), "[2 3 2] [1 1 2 2 3 3 2 3 2 3 2 3]"},
		})
	})
}

func TestManipulation(t *testing.T) {
	onHostAndSim(t, func(t *testing.T, q *device.Queue) {
		s := samplesOn(q)
		checkRules(t, []rule{
			{"np.expand_dims(m, (0, -2))", show(s.m.ExpandDims(0, -2)), "[1 2 1 3] [3 1 0 -2 3 5]"},
			{"m[None, :, :1].squeeze()", show(s.m.Slice("None, :, :1").Squeeze()), "[2] [3 -2]"},
			{"(-m)[None, :, :1].squeeze(-1)", show(s.m.Neg().Slice("None, :, :1").Squeeze(-1)), "[1 2] [-3 2]"},
			{"np.flip(m)", show(s.m.Flip()), "[2 3] [5 3 -2 0 1 3]"},
			{"np.flip(-cube, (0, 2))", show(s.cube.Neg().Flip(0, 2)), "[2 3 2] [-7 -6 -9 -8 -11 -10 -1 0 -3 -2 -5 -4]"},
			{"np.flip(lone)", show(s.lone.Flip()), "[] [2.5]"},
			{"np.moveaxis(cube, 0, -1)", show(s.cube.MoveAxis(0, -1)), "[3 2 2] [0 6 1 7 2 8 3 9 4 10 5 11]"},
			{"cube.mT", show(s.cube.MatrixTranspose()), "[2 2 3] [0 2 4 1 3 5 6 8 10 7 9 11]"},
			{"cube.diagonal(-1, 1, 0)", show(s.cube.Diagonal(-1, 1, 0)), "[2 2] [2 10 3 11]"},
			{"(m + v).diagonal(1)", show(s.m.Add(s.v).Diagonal(1, 0, 1)), "[2] [3 8]"},
			{"m.diagonal(-9)", show(s.m.Diagonal(math.MinInt, 0, 1)), "[0] []"},
			{"np.unstack(m, axis=1)[2]", show(kept(s.m.Unstack(1))[2]), "[2] [0 5]"},
			{"np.concat([m, none, -m[:, :1]], axis=1)", show(array.Concat(1, s.m, s.none, s.m.Slice(":, :1").Neg())), "[2 4] [3 1 0 -3 -2 3 5 2]"},
			{"np.concat([z[:1], z[2:3]])", show(array.Concat(0, s.z.Slice(":1"), s.z.Slice("2:3"))), "[2] [(1+2i) (3-1i)]"},
			{"np.stack([v, -v], -1)", show(array.Stack(-1, s.v, s.v.Neg())), "[3 2] [1 -1 2 -2 3 -3]"},
			{"np.stack([lone, 1])", show(array.Stack(0, s.lone, array.Scalar(1.0))), "[2] [2.5 1]"},
			{"np.roll(m, 1)", show(array.Roll(s.m, 1)), "[2 3] [5 3 1 0 -2 3]"},
			{"np.roll(m, -7, (0, 1))", show(array.Roll(s.m, -7, 0, 1)), "[2 3] [3 5 -2 1 0 3]"},
			{"np.roll(none, 1, 1)", show(array.Roll(s.none, 1, 1)), "[2 0] []"},
			{"np.roll(lone, 1)", show(array.Roll(s.lone, 1)), "[] [2.5]"},
			{"np.repeat(m, 2, 1)", show(array.Repeat(s.m, 2, 1)), "[2 6] [3 3 1 1 0 0 -2 -2 3 3 5 5]"},
			{"np.repeat(m, 0, 0)", show(array.Repeat(s.m, 0, 0)), "[0 3] []"},
			{"np.repeat(m, [2, 0, 1], 1)", show(kept(array.RepeatEach(s.m, of[uint8](q, 2, 0, 1), 1))), "[2 3] [3 3 0 -2 -2 5]"},
			{"np.repeat(none, [2, 3], 0)", show(kept(array.RepeatEach(s.none, of(q, 2, 3), 0))), "[5 0] []"},
			{"np.repeat(none, 2, 1)", show(kept(array.RepeatEach(s.none, array.Scalar(2), 1))), "[2 0] []"},
			{"np.tile(m, 2)", show(array.Tile(s.m, 2)), "[2 6] [3 1 0 3 1 0 -2 3 5 -2 3 5]"},
			{"np.tile(v, (2, 2))", show(array.Tile(s.v, 2, 2)), "[2 6] [1 2 3 1 2 3 1 2 3 1 2 3]"},
			{"np.pad(m, ((1, 0), (0, 2)), constant_values=9)", show(array.PadConstant(s.m, 9, 1, 0, 0, 2)), "[3 5] [9 9 9 9 9 3 1 0 9 9 -2 3 5 9 9]"},
			{"np.pad(none, 1, constant_values=9)", show(array.PadConstant(s.none, 9, 1)), "[4 2] [9 9 9 9 9 9 9 9]"},
			{"np.pad(m, 1, 'edge')", show(array.Pad(s.m, array.Edge, 1)), "[4 5] [3 3 1 0 0 3 3 1 0 0 -2 -2 3 5 5 -2 -2 3 5 5]"},
			{"np.pad(v, (5, 6), 'reflect')", show(array.Pad(s.v, array.Reflect, 5, 6)), "[14] [2 1 2 3 2 1 2 3 2 1 2 3 2 1]"},
			{"np.pad(v[:1], 2, 'reflect')", show(array.Pad(s.v.Slice(":1"), array.Reflect, 2)), "[5] [1 1 1 1 1]"},
			{"np.pad(v, (7, 4), 'symmetric')", show(array.Pad(s.v, array.Symmetric, 7, 4)), "[14] [1 1 2 3 3 2 1 1 2 3 3 2 1 1]"},
			{"np.pad(cube, ((1, 0), (0, 0), (0, 1)), 'wrap')", show(array.Pad(s.cube, array.Wrap, 1, 0, 0, 0, 0, 1)), "[3 3 3] [6 7 6 8 9 8 10 11 10 0 1 0 2 3 2 4 5 4 6 7 6 8 9 8 10 11 10]"},
			{"np.diff(m, 1, 0)", show(array.Diff(s.m, 1, 0)), "[1 3] [-5 2 5]"},
			{"np.diff(x.ravel(), 5)", show(array.Diff(s.x.Reshape(-1), 5, 0)), "[3] [-4053 6035.5 -3995.5]"},
			{"np.diff(m, 9)", show(array.Diff(s.m, 9, -1)), "[2 0] []"},
			{"np.diff(m > 0)", show(array.Diff(s.m.GreaterScalar(0), 1, -1)), "[2 2] [false true true false]"},
		})
	})
}

func TestElementwise(t *testing.T) {
	onHostAndSim(t, func(t *testing.T, q *device.Queue) {
		s := samplesOn(q)
		a, b := of(q, 0, negativeZero, 1, -1, inf, -inf, nan, 1000), of(q, negativeZero, -1, 2, 2, 0, -inf, 1, 1000.001)
		checkRules(t, []rule{
			{"np.clip(gaps[0], 2, 5)", show(array.ClipScalar(s.gaps.Slice("0"), 2, 5)), "[4] [4 NaN 2 5]"},
			{"np.clip(m, v, 2)", show(array.Clip(s.m, s.v, array.Scalar[int32](2))), "[2 3] [2 2 2 1 2 2]"},
			{"np.reciprocal(a)", show(array.Reciprocal(a)), "[8] [+Inf -Inf 1 -1 0 -0 NaN 0.001]"},
			{"np.reciprocal(z[:1])", show(array.Reciprocal(s.z.Slice(":1"))), "[1] [(0.2-0.4i)]"},
			{"np.logaddexp(a, b)", show(array.LogAddExp(a, b)), "[8] [0.693147 0.313262 2.31326 2.04859 +Inf -Inf NaN 1000.69]"},
			{"np.nextafter(a, b)", show(array.Nextafter(a, b)), "[8] [-0 -4.94066e-324 1 -1 1.79769e+308 -Inf NaN 1000]"},
			{"np.nextafter(a, b)[2:4] - a[2:4]", show(array.Nextafter(a, b).Sub(a).Slice("2:4")), "[2] [2.22045e-16 1.11022e-16]"},
			{"np.nextafter(a.astype('f4'), b.astype('f4'))", show(array.Nextafter(array.Cast[float32](a), array.Cast[float32](b))), "[8] [-0 -1.4013e-45 1 -1 3.40282e+38 -Inf NaN 1000]"},
			{"np.nextafter(a.astype('f2'), b.astype('f2'))[1:]", show(fromHalf(array.Nextafter(toHalf(a), toHalf(b))).Slice("1:")), "[7] [-5.96046e-08 1.00098 -0.999512 65504 -Inf NaN 1000]"},
			{"np.signbit(a)", show(array.Signbit(a)), "[8] [false true false true false true false false]"},
			{"np.signbit(a.astype('f2'))", show(array.Signbit(toHalf(a))), "[8] [false true false true false true false false]"},
			{"np.isclose(a, b)", show(array.IsClose(a, b, 1e-5, 1e-8)), "[8] [true false false false false true false true]"},
			{"np.isclose(z, z[0], 0.1, 3.5)", show(array.IsClose(s.z, s.z.Slice("0"), 0.1, 3.5)), "[5] [true false true true false]"},
			{"np.allclose(x, x + 1e-7)", show(array.Scalar(kept(array.AllClose(s.x, s.x.AddScalar(1e-7), 1e-5, 1e-8))).On(q)), "[] [true]"},
			{"np.allclose(a, a)", show(array.Scalar(kept(array.AllClose(a, a, 1e-5, 1e-8))).On(q)), "[] [false]"},
			{"np.nan_to_num(a)", show(array.NaNToNum(a)), "[8] [0 -0 1 -1 1.79769e+308 -1.79769e+308 0 1000]"},
			{"np.nan_to_num(a.astype('f2'))", show(fromHalf(array.NaNToNum(toHalf(a)))), "[8] [0 -0 1 -1 65504 -65504 0 1000]"},
			{"np.nan_to_num(z[:2])", show(array.NaNToNum(s.z.Slice(":2"))), "[2] [(1+2i) (0+1i)]"},
			{"np.interp(a, [-1, 0.5, 3], [7, 1, 2])", show(array.Interp(a, of(q, -1, 0.5, 3), of(q, 7.0, 1, 2))), "[8] [3 3 1.2 7 2 7 NaN 2]"},
			{"np.interp(a[:3], [-1, 0.5, 3], [np.inf, np.inf, 2])", show(array.Interp(a.Slice(":3"), of(q, -1, 0.5, 3), of(q, inf, inf, 2))), "[3] [+Inf +Inf +Inf]"},
		})
	})
}

func TestStatistics(t *testing.T) {
	onHostAndSim(t, func(t *testing.T, q *device.Queue) {
		s := samplesOn(q)
		checkRules(t, []rule{
			{"m.all(0)", show(s.m.All(0)), "[3] [true true false]"},
			{"(m > 3).any(1, keepdims=True)", show(s.m.GreaterScalar(3).Any(1).KeepDims()), "[2 1] [false true]"},
			{"none.all(1)", show(s.none.All(1)), "[2] [true true]"},
			{"none.any()", show(s.none.Any()), "[] [false]"},
			{"np.count_nonzero(m, 1)", show(array.CountNonZero(s.m, 1)), "[2] [2 3]"},
			{"(cube + 1).prod((2, 0), keepdims=True)", show(s.cube.AddScalar(1).Prod(2, 0).KeepDims()), "[1 3 1] [112 1080 3960]"},
			{"none.prod(1)", show(s.none.Prod(1)), "[2] [1 1]"},
			{"none.prod(0)", show(s.none.Prod(0)), "[0] []"},
			{"lone.prod()", show(s.lone.Prod()), "[] [2.5]"},
			{"z[2:].prod()", show(s.z.Slice("2:").Prod()), "[] [(30-20i)]"},
			{"x.var(1, keepdims=True)", show(s.x.Var(1).KeepDims()), "[2 1] [6.79688 9.6875]"},
			{"(x + 1e9).std(1)", show(s.x.AddScalar(1e9).Std(1)), "[2] [2.60708 3.11247]"},
			{"x.var(0, ddof=1)", show(array.CorrectedVar(s.x, 1, 0)), "[4] [496008 500000 496506 510050]"},
			{"x.std(ddof=8)", show(array.CorrectedStd(s.x, 8)), "[] [+Inf]"},
			{"x.std().astype('f2')", show(fromHalf(toHalf(s.x).Std())), "[] [500.25]"},
			{"empty.var(1)", show(s.empty.Var(1)), "[2] [NaN NaN]"},
			{"sp.softmax(x, 1)", show(array.Softmax(s.x, 1)), "[2 4] [0.785035 0.0390846 0.175165 0.000715859 0.000908497 0.00246955 0.000334217 0.996288]"},
			{"sp.softmax(wild, 1)", show(array.Softmax(s.wild, 1)), "[5 2] [NaN NaN NaN NaN 0 1 NaN NaN NaN NaN]"},
			{"sp.log_softmax(x)", show(array.LogSoftmax(s.x)), "[2 4] [-1003 -1006 -1004.5 -1010 -7.00372 -6.00372 -8.00372 -0.00371917]"},
			{"sp.log_softmax(wild, 1)", show(array.LogSoftmax(s.wild, 1)), "[5 2] [NaN NaN NaN -Inf -Inf 0 NaN NaN NaN -Inf]"},
			{"sp.logsumexp(x, 1, keepdims=True)", show(array.LogSumExp(s.x, 1).KeepDims()), "[2 1] [4.24203 1007]"},
			{"sp.logsumexp(wild, 1)", show(array.LogSumExp(s.wild, 1)), "[5] [-Inf +Inf 1 NaN +Inf]"},
			{"sp.logsumexp(empty, 1)", show(array.LogSumExp(s.empty, 1)), "[2] [-Inf -Inf]"},
			{"empty", show(array.Softmax(s.empty, 1)), "[2 0] []"},
			{"np.median(gaps, 1, keepdims=True)", show(array.Median(s.gaps, 1).KeepDims()), "[3 1] [NaN NaN 5]"},
			{"np.median(x[:, 1:], 1)", show(array.Median(s.x.Slice(":, 1:"), 1)), "[2] [1 1001]"},
			{"np.median(wild, 1)", show(array.Median(s.wild, 1)), "[5] [-Inf +Inf -Inf NaN NaN]"},
			{"np.median(empty, 1)", show(array.Median(s.empty, 1)), "[2] [NaN NaN]"},
			{"np.median(lone)", show(array.Median(s.lone)), "[] [2.5]"},
			{"np.quantile(x, 0.3)", show(array.Quantile(s.x, 0.3)), "[] [2.65]"},
			{"np.quantile(gaps, 0.9, 1)", show(array.Quantile(s.gaps, 0.9, 1)), "[3] [NaN NaN 8]"},
			{"np.quantile(x, [0, 0.6, 1], 0, keepdims=True)", show(array.Quantiles(s.x, []float64{0, 0.6, 1}, 0).KeepDims()), "[3 1 4] [4 1 2.5 -3 601.6 601 600.4 603 1000 1001 999 1007]"},
			{"np.quantile(x, [], 1)", show(array.Quantiles(s.x, nil, 1)), "[0 2] []"},
		})
	})
}

func TestSkippingNaN(t *testing.T) {
	onHostAndSim(t, func(t *testing.T, q *device.Queue) {
		s := samplesOn(q)
		checkRules(t, []rule{
			{"np.nansum(gaps, 1, keepdims=True)", show(array.NaNSum(s.gaps, 1).KeepDims()), "[3 1] [12 0 17]"},
			{"np.nanprod(gaps, 1)", show(array.NaNProd(s.gaps, 1)), "[3] [28 1 -128]"},
			{"np.nancumsum(gaps, 0)", show(array.NaNCumSum(s.gaps, 0)), "[3 4] [4 0 1 7 4 0 1 7 6 8 0 15]"},
			{"np.nanmean(gaps, 1, keepdims=True)", show(array.NaNMean(s.gaps, 1).KeepDims()), "[3 1] [4 NaN 4.25]"},
			{"np.nanmean(z)", show(array.NaNMean(s.z)), "[] [(1.5-0.5i)]"},
			{"np.nanmin(gaps, 1)", show(array.NaNMin(s.gaps, 1)), "[3] [1 NaN -1]"},
			{"np.nanmax(wild, 1, keepdims=True)", show(array.NaNMax(s.wild, 1).KeepDims()), "[5 1] [-Inf +Inf 1 1 +Inf]"},
			{"np.nanargmin(gaps)", show(array.NaNArgMin(s.gaps)), "[] [10]"},
			{"np.nanargmax(gaps, 0, keepdims=True)", show(array.NaNArgMax(s.gaps, 0).KeepDims()), "[1 4] [0 2 0 2]"},
			{"np.nanvar(gaps, 1)", show(array.NaNVar(s.gaps, 1)), "[3] [6 NaN 15.1875]"},
			{"np.nanstd(gaps, keepdims=True)", show(array.NaNStd(s.gaps).KeepDims()), "[1 1] [3.35638]"},
			{"np.nanvar(gaps, 0, ddof=1)", show(array.CorrectedNaNVar(s.gaps, 1, 0)), "[4] [2 NaN 2 0.5]"},
			{"np.nanstd(gaps, 1, ddof=1)", show(array.CorrectedNaNStd(s.gaps, 1, 1)), "[3] [3 NaN 4.5]"},
			{"np.nanmedian(gaps, 1)", show(array.NaNMedian(s.gaps, 1)), "[3] [4 NaN 5]"},
			{"np.nanquantile(gaps, 0.4, 1, keepdims=True)", show(array.NaNQuantile(s.gaps, 0.4, 1).KeepDims()), "[3 1] [3.4 NaN 3.2]"},

			{"where NumPy refuses a row of NaNs", show(array.NaNArgMax(s.gaps, 1)), "[3] [3 4 1]"},
			{"where NumPy picks the NaN", show(array.NaNArgMin(of(q, nan, inf))), "[] [1]"},
		})
	})
}

func TestSets(t *testing.T) {
	onHostAndSim(t, func(t *testing.T, q *device.Queue) {
		s := samplesOn(q)
		values, indexes, inverse, counts, _ := array.UniqueAll(s.gaps)
		_, ofM, _ := array.UniqueInverse(s.m)
		_, ofZ, _ := array.UniqueInverse(s.z)
		_, _, ofNone, _, _ := array.UniqueAll(s.none)
		checkRules(t, []rule{
			{"np.isin(m, v)", show(array.IsIn(s.m, s.v)), "[2 3] [true true false false true false]"},
			{"np.isin(gaps[0], wild)", show(array.IsIn(s.gaps.Slice("0"), s.wild)), "[4] [false false true false]"},
			{"np.isin(v, none)", show(array.IsIn(s.v, s.none)), "[3] [false false false]"},
			{"np.unique(gaps)", show(values), "[7] [-1 1 2 4 7 8 NaN]"},
			{"np.unique(gaps, return_index=True)[1]", show(indexes), "[7] [10 2 8 0 3 9 1]"},
			{"np.unique(gaps, return_inverse=True)[1]", show(inverse), "[3 4] [3 6 1 4 6 6 6 6 2 5 0 5]"},
			{"np.unique(gaps, return_counts=True)[1]", show(counts), "[7] [1 1 1 1 1 2 5]"},
			{"np.unique_inverse(m)[1]", show(ofM), "[2 3] [3 2 1 0 3 4]"},
			{"np.unique_inverse(z)[1]", show(ofZ), "[5] [1 3 2 1 0]"},
			{"np.unique_inverse(none)[1]", show(ofNone), "[2 0] []"},
		})
	})
}

func TestViewsShareMemory(t *testing.T) {
	m := shaped(openHost(t), []int{2, 2}, 1, 2, 3, 4)
	view := kept(m.ExpandDims(0).MoveAxis(0, 1).Unstack(1))[0].ExpandDims(2).Squeeze().MatrixTranspose().Flip(1)
	if err := view.Diagonal(0, 0, 1).Fill(0); err != nil {
		t.Fatal(err)
	}
	checkRules(t, []rule{{"the other diagonal, zeroed", text(m), "[1 0 0 4]"}})
}

func TestJoiningMayOverlapItsDestination(t *testing.T) {
	onHostAndSim(t, func(t *testing.T, q *device.Queue) {
		v := of(q, 1, 2, 3, 4)
		if err := array.Roll(v, 1).Into(v); err != nil {
			t.Fatal(err)
		}
		checkRules(t, []rule{{"rolled in place", text(v), "[4 1 2 3]"}})
	})
}

func TestBroadcastShapes(t *testing.T) {
	if shape, err := array.BroadcastShapes([]int{2, 1}, nil, []int{3, 1, 0}); err != nil || !slices.Equal(shape, []int{3, 2, 0}) {
		t.Errorf("got %v, %v; want (3, 2, 0)", shape, err)
	}
}

func TestLimits(t *testing.T) {
	lowHalf, highHalf := array.Limits[simt.Float16]()
	checkRules(t, []rule{
		{"int8", fmt.Sprint(array.Limits[int8]()), "-128 127"},
		{"uint", fmt.Sprint(array.Limits[uint]()), "0 18446744073709551615"},
		{"float16", fmt.Sprint(lowHalf.Float32(), highHalf.Float32()), "-65504 65504"},
		{"float64", fmt.Sprint(array.Limits[float64]()), fmt.Sprint(-math.MaxFloat64, math.MaxFloat64)},
		{"epsilon", fmt.Sprint(array.Epsilon[simt.BFloat16]().Float32(), array.Epsilon[float64]()), fmt.Sprint(0x1p-7, 0x1p-52)},
		{"smallest normal", fmt.Sprint(array.SmallestNormal[float32]()), fmt.Sprint(float32(0x1p-126))},
	})
}
