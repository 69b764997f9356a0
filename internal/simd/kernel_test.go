//go:build thorough

package simd

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/kernels/scalar"
	"github.com/anywarp/anywarp/simt"
)

// operand returns values as a Source. A uniform one has only the first of them.
func operand[T any](values []T, uniform bool) (Source, func(i int) T) {
	if !uniform {
		return Packed(address(slices.Clone(values))), func(i int) T { return values[i] }
	}
	splat := address(make([]uint64, SplatBytes/8))
	*(*T)(splat) = values[0]
	Splat(splat, dtype.For[T]().Size())
	return Uniform(splat), func(int) T { return values[0] }
}

// check3 compares a kernel with a function: at every length, with each operand
// in turn uniform, and in place.
func check3[X, Y any, R comparable](t *testing.T, name string, kernel Kernel, want func(X, Y, Y) R) {
	t.Helper()
	r := newRand()
	const most = 1200
	allX, allY, allZ, canaries := samples[X](r, most), samples[Y](r, most), samples[Y](r, most), samples[R](r, most)
	for _, n := range lengths {
		for mode := range 5 {
			first := r.IntN(most - n)
			x, xAt := operand(allX[first:][:n+1], mode == 0)
			y, yAt := operand(allY[first:][:n+1], mode == 1)
			z, zAt := operand(allZ[first:][:n+1], mode == 2)
			out := address(slices.Clone(canaries[:n+1]))
			if mode == 3 && dtype.For[X]().Size() == dtype.For[R]().Size() {
				out = x.Data
			}
			*element[R](out, n) = canaries[n]
			kernel(out, x, y, z, n)
			for i := range n {
				if got, want := *element[R](out, i), want(xAt(i), yAt(i), zAt(i)); !same(got, want) {
					t.Errorf("%s(%v, %v, %v) = %v, want %v (element %d of %d, mode %d)",
						name, xAt(i), yAt(i), zAt(i), got, want, i, n, mode)
					return
				}
			}
			if !same(*element[R](out, n), canaries[n]) {
				t.Errorf("%s wrote past %d elements", name, n)
			}
		}
	}
}

func check2[T any, R comparable](t *testing.T, s *Set, op formula.Op, want func(x, y T) R) {
	t.Helper()
	name := fmt.Sprint(dtype.For[T](), " ", op)
	check3(t, name, s.Kernel(op, dtype.For[T]()), func(x, y, _ T) R { return want(x, y) })
}

func check1[T any, R comparable](t *testing.T, s *Set, op formula.Op, want func(T) R) {
	t.Helper()
	check2(t, s, op, func(x, _ T) R { return want(x) })
}

func checkWhere[T comparable](t *testing.T, s *Set) {
	check3(t, fmt.Sprint(dtype.For[T](), " Where"), s.Kernel(formula.Where, dtype.For[T]()), func(c bool, x, y T) T {
		if c {
			return x
		}
		return y
	})
}

func checkNumber[T scalar.Number](t *testing.T, s *Set) {
	checkWhere[T](t, s)
	check1(t, s, formula.Neg, func(x T) T { return -x })
	check1(t, s, formula.Sign, scalar.Sign[T])
	check1(t, s, formula.IsNaN, nan[T])
	check1(t, s, formula.IsInf, func(x T) bool { return math.Abs(float64(x)) > math.MaxFloat64 })
	check2(t, s, formula.Add, func(x, y T) T { return x + y })
	check2(t, s, formula.Sub, func(x, y T) T { return x - y })
	check2(t, s, formula.Mul, func(x, y T) T { return x * y })
	check2(t, s, formula.Minimum, func(x, y T) T { return min(x, y) })
	check2(t, s, formula.Maximum, func(x, y T) T { return max(x, y) })
	check2(t, s, formula.Equal, func(x, y T) bool { return x == y })
	check2(t, s, formula.NotEqual, func(x, y T) bool { return x != y })
	check2(t, s, formula.Less, func(x, y T) bool { return x < y })
	check2(t, s, formula.LessEqual, func(x, y T) bool { return x <= y })
}

func checkInteger[T scalar.Integer](t *testing.T, s *Set) {
	checkNumber[T](t, s)
	for _, op := range []formula.Op{formula.Floor, formula.Ceil, formula.Trunc, formula.RoundToEven} {
		check1(t, s, op, func(x T) T { return x })
	}
	check1(t, s, formula.Abs, scalar.Abs[T])
	check1(t, s, formula.Not, func(x T) T { return ^x })
	check2(t, s, formula.And, func(x, y T) T { return x & y })
	check2(t, s, formula.Or, func(x, y T) T { return x | y })
	check2(t, s, formula.Xor, func(x, y T) T { return x ^ y })
	check2(t, s, formula.FloorDiv, scalar.FloorDiv[T])
	check2(t, s, formula.Mod, scalar.Mod[T])
	check2(t, s, formula.Pow, scalar.Pow[T])
	check2(t, s, formula.ShiftLeft, scalar.ShiftLeft[T])
	check2(t, s, formula.ShiftRight, scalar.ShiftRight[T])
}

func checkFloat[T scalar.Float](t *testing.T, s *Set) {
	checkNumber[T](t, s)
	check2(t, s, formula.Div, func(x, y T) T { return x / y })
	check2(t, s, formula.FloorDiv, scalar.FloorDivFloat[T])
	check2(t, s, formula.Mod, scalar.ModFloat[T])
}

func TestOperators(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set) {
		for _, check := range []func(*testing.T, *Set){
			checkInteger[int8], checkInteger[int16], checkInteger[int32], checkInteger[int64],
			checkInteger[uint8], checkInteger[uint16], checkInteger[uint32], checkInteger[uint64],
			checkFloat[float32], checkFloat[float64],
			checkWhere[bool], checkWhere[simt.Float16], checkWhere[simt.BFloat16],
		} {
			check(t, s)
		}
		check1(t, s, formula.Not, func(x bool) bool { return !x })
		check2(t, s, formula.And, func(x, y bool) bool { return x && y })
		check2(t, s, formula.Or, func(x, y bool) bool { return x || y })
		check2(t, s, formula.Xor, func(x, y bool) bool { return x != y })
	})
}

// Floats of both widths must meet every pair of awkward values, which random
// operands cannot promise.
func TestMinimumAndMaximumOfAwkwardPairs(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set) {
		checkAwkwardPairs[float32](t, s)
		checkAwkwardPairs[float64](t, s)
	})
}

func checkAwkwardPairs[T scalar.Float](t *testing.T, s *Set) {
	var xs, ys []T
	for _, x := range awkwardFloats {
		for _, y := range awkwardFloats {
			xs, ys = append(xs, T(x)), append(ys, T(y))
		}
	}
	least, greatest := make([]T, len(xs)), make([]T, len(xs))
	s.Kernel(formula.Minimum, dtype.For[T]())(address(least), Packed(address(xs)), Packed(address(ys)), Source{}, len(xs))
	s.Kernel(formula.Maximum, dtype.For[T]())(address(greatest), Packed(address(xs)), Packed(address(ys)), Source{}, len(xs))
	for i, x := range xs {
		if y := ys[i]; !same(least[i], min(x, y)) || !same(greatest[i], max(x, y)) {
			t.Errorf("%T %v and %v: minimum %v, maximum %v", x, x, y, least[i], greatest[i])
		}
	}
}
