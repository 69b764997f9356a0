package array_test

import (
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
)

func errorOf[T any](_ T, err error) error { return err }

func TestComposedFunctionsRefuseBadInput(t *testing.T) {
	q := openHost(t)
	s := samplesOn(q)
	vast := s.lone.Broadcast(1 << 58)
	for _, c := range []struct {
		call       string
		err, kind  error
		mentioning string
	}{
		{"Arange", array.Arange(q, 0, 1, 0).Err(), nil, "step is zero"},
		{"Arange", array.Arange(q, 0, nan, 1).Err(), nil, "no range"},
		{"Arange", array.Arange(q, 0, inf, 1).Err(), array.ErrShape, "too many"},
		{"Arange", array.Arange[uint64](q, 0, math.MaxUint64, 1).Err(), array.ErrShape, "too many"},
		{"Arange", array.Arange(nil, 0, 1, 1).Err(), nil, "queue"},
		{"Linspace", array.Linspace(q, 0.0, 1, -1).Err(), array.ErrShape, "negative"},
		{"Eye", array.Eye[bool](q, 1<<40, 1<<40, 0).Err(), array.ErrShape, "too many"},
		{"Empty", errorOf(array.Empty[bool](q, -1)), array.ErrShape, "negative"},
		{"Tril", array.Tril(s.v, 0).Err(), array.ErrShape, "axis -2"},
		{"Diag", array.Diag(s.cube, 0).Err(), array.ErrShape, "neither"},
		{"Diag", array.Diag(s.v, math.MinInt).Err(), array.ErrShape, "too many"},
		{"Diag", array.Diag(vast, 0).Err(), array.ErrShape, "too many"},
		{"Meshgrid", array.Meshgrid(array.IJ, vast, vast)[1].Err(), array.ErrShape, "too many"},
		{"ExpandDims", s.v.ExpandDims(0, -3).Err(), array.ErrShape, "different axes"},
		{"ExpandDims", s.v.ExpandDims(make([]int, 70)...).Err(), array.ErrShape, "limit of 32"},
		{"Squeeze", s.m.Squeeze(0).Err(), array.ErrShape, "length 1"},
		{"Flip", s.m.Flip(1, -1).Err(), array.ErrShape, "twice"},
		{"MoveAxis", s.m.MoveAxis(0, 2).Err(), array.ErrShape, "axis 2"},
		{"Diagonal", s.m.Diagonal(0, 1, -1).Err(), array.ErrShape, "twice"},
		{"Unstack", errorOf(vast.Unstack(0)), array.ErrShape, "limit"},
		{"BroadcastShapes", errorOf(array.BroadcastShapes([]int{2}, []int{3})), array.ErrShape, "do not broadcast"},
		{"Concat", array.Concat[bool](0).Err(), nil, "no operands"},
		{"Concat", array.Concat(0, s.m, s.none).Err(), array.ErrShape, "operand 1"},
		{"Concat", array.Concat(0, s.m, s.v).Err(), array.ErrShape, "operand 1"},
		{"Concat", array.Concat(0, vast, vast).Err(), array.ErrShape, "too many"},
		{"Stack", array.Stack(0, s.m, s.none).Err(), array.ErrShape, "the same"},
		{"Stack", array.Stack(3, s.m).Err(), array.ErrShape, "axes"},
		{"Roll", array.Roll(s.m, 1, 2, 0).Err(), array.ErrShape, "axis 2"},
		{"Repeat", array.Repeat(s.m, -1, 0).Err(), array.ErrShape, "negative"},
		{"Tile", array.Tile(s.m, math.MaxInt).Err(), array.ErrShape, "too many"},
		{"Tile", array.Tile(s.m, 1<<40, 1<<40).Err(), array.ErrShape, "too many"},
		{"RepeatEach", errorOf(array.RepeatEach(s.v, of(q, 1, 2), 0)), array.ErrShape, "counts have shape"},
		{"RepeatEach", errorOf(array.RepeatEach(s.v, of(q, 5, -1, 2), 0)), array.ErrShape, "negative"},
		{"RepeatEach", errorOf(array.RepeatEach(s.v, of(q, math.MaxInt, math.MaxInt, 3), 0)), array.ErrShape, "overflows"},
		{"RepeatEach", errorOf(array.RepeatEach(s.v, of(q, 1<<50), 0)), device.ErrOutOfMemory, ""},
		{"Pad", array.Pad(s.m, array.Edge, 1, 2, 3).Err(), array.ErrShape, "3 widths"},
		{"Pad", array.Pad(s.m, array.Edge).Err(), array.ErrShape, "0 widths"},
		{"Pad", array.Pad(s.none, array.Wrap, 1).Err(), array.ErrShape, "empty"},
		{"Pad", array.Pad(s.m, "constant", 1).Err(), nil, "call PadConstant"},
		{"CumSum", array.CumSum(s.m, 0, "inclusive").Err(), nil, `the modes are ["inclusive"]`},
		{"PadConstant", array.PadConstant(s.m, 0, -1).Err(), array.ErrShape, "negative"},
		{"PadConstant", array.PadConstant(s.m, 0, math.MaxInt).Err(), array.ErrShape, "too large"},
		{"Diff", array.Diff(s.m, -1, 0).Err(), nil, "negative"},
		{"Diff", array.Diff(s.m.Broadcast(1<<40, 2, 3), 1<<39, 0).Err(), nil, "limit"},
		{"Prod", s.m.LessScalar(0).Prod().Err(), array.ErrType, "bools"},
		{"Var", s.m.Var().Err(), array.ErrType, "int32"},
		{"Std", s.z.Std().Err(), array.ErrType, "complex128"},
		{"Softmax", array.Softmax(s.x, 2).Err(), array.ErrShape, "axis 2"},
		{"Quantile", array.Quantile(s.x, nan).Err(), nil, "between 0 and 1"},
		{"Quantiles", array.Quantiles(s.x, []float64{0, 50}).Err(), nil, "between 0 and 1"},
		{"NaNMin", array.NaNMin(s.empty, 1).Err(), array.ErrShape, "empty"},
		{"NaNArgMax", array.NaNArgMax(s.empty, 1).Err(), array.ErrShape, "empty"},
		{"Interp", array.Interp(s.x, s.x, s.x).Err(), array.ErrShape, "vectors"},
		{"IsClose", array.IsClose(s.x, s.gaps, 0, 0).Err(), array.ErrShape, "do not broadcast"},
	} {
		if c.err == nil || c.kind != nil && !errors.Is(c.err, c.kind) || !strings.Contains(c.err.Error(), c.mentioning) ||
			!strings.HasPrefix(c.err.Error(), "array: "+c.call+" at refusals_test.go") {
			t.Errorf("%s: got %v, want an error of kind %v that mentions %q", c.call, c.err, c.kind, c.mentioning)
		}
	}
}

func TestComposedFunctionsCarryErrors(t *testing.T) {
	q := openHost(t)
	good, freed := of(q, 1.0, 2), of(q, 1.0, 2)
	freed.Free()
	for _, c := range []struct {
		x    array.Operand[float64]
		want string
	}{{nil, "nil"}, {array.Expr[float64]{}, "nil"}, {good.Slice("9"), "out of range"}, {freed, device.ErrFreed.Error()}} {
		x := c.x
		e, none := array.Cast[float64](x), array.Cast[float64](x).Slice(":0")
		_, _, inverseErr := array.UniqueInverse(x)
		_, _, _, _, allErr := array.UniqueAll(x)
		for i, got := range []string{
			show(e.ExpandDims()), show(e.ExpandDims(0)), show(e.Squeeze()), show(e.Flip()), show(e.MoveAxis(0, 0)),
			show(array.Diag(x, 1)), show(array.Tril(e.ExpandDims(0), 0)), show(array.Meshgrid(array.XY, good, x)[1]),
			show(array.Concat(0, good, x)), show(array.Stack(0, good, x)), show(array.Roll(x, 1)), show(array.Tile(x, 2, 2)),
			show(array.Repeat(x, 2, 0)), show(kept(array.RepeatEach(x, of(q, 1), 0))), show(kept(array.RepeatEach(good, array.Cast[int](x), 0))),
			show(array.Pad(x, array.Wrap, 1)), show(array.PadConstant(x, 0, 1)), show(array.Diff(x, 1, 0)),
			show(e.Any()), show(none.All()), show(none.Prod()), show(e.Std()), show(array.CountNonZero(x)),
			show(array.Softmax(x)), show(array.LogSoftmax(x)), show(array.LogSumExp(x)),
			show(array.Median(x)), show(array.Quantiles(x, []float64{0})), show(array.NaNQuantile(x, 0)),
			show(array.NaNSum(x)), show(array.NaNMean(x)), show(array.NaNMax(x)), show(array.NaNArgMin(x)), show(array.NaNVar(x)),
			show(array.NaNToNum(x)), show(array.Clip(good, good, x)), show(array.Reciprocal(x)), show(array.LogAddExp(good, x)),
			show(array.Nextafter(x, good)), show(array.Signbit(x)), show(array.IsClose(good, x, 0, 0)),
			show(array.Interp(good, good, x)), show(array.IsIn(good, x)), inverseErr.Error(), allErr.Error(),
		} {
			if !strings.Contains(got, c.want) {
				t.Errorf("call %d gave %s, want an error that mentions %q", i, got, c.want)
			}
		}
	}
}

// Such a conversion would look like a Cast, and read the elements' bits as another type's.
func TestGoCannotConvertTheElementType(t *testing.T) {
	for from, to := range map[reflect.Type]reflect.Type{
		reflect.TypeFor[array.Expr[int32]]():   reflect.TypeFor[array.Expr[float32]](),
		reflect.TypeFor[*array.Array[int32]](): reflect.TypeFor[*array.Array[float32]](),
	} {
		if from.ConvertibleTo(to) {
			t.Errorf("Go converts %v to %v", from, to)
		}
	}
}
