//go:build thorough

package simd

import (
	"math"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/kernels/scalar"
)

func TestFolds(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set) {
		for _, check := range []func(*testing.T, *Set){
			checkFolds[int8], checkFolds[int16], checkFolds[int32], checkFolds[int64],
			checkFolds[uint8], checkFolds[uint16], checkFolds[uint32], checkFolds[uint64],
			checkFolds[float32], checkFolds[float64],
		} {
			check(t, s)
		}
	})
}

func checkFolds[T scalar.Number](t *testing.T, s *Set) {
	const rows = 12
	r, typ := newRand(), dtype.For[T]()
	for _, n := range lengths {
		x := samples[T](r, rows*n)
		if typ.IsFloat() {
			// Whole numbers add exactly in any order. Some rows are all zeros, and
			// some have one value that decides the result.
			for i := range x {
				x[i] = T(r.IntN(2001) - 1000)
				if i/n%4 == 0 {
					x[i] = T(math.Copysign(0, r.Float64()-float64(i/n)/8))
				}
			}
			for i, v := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
				x[(4*i+1)*n+r.IntN(n)] = T(v)
			}
		}
		for _, c := range []struct {
			op   formula.Reduction
			want func([]T) T
		}{{formula.Sum, sum[T]}, {formula.ArgMin, slices.Min[[]T]}, {formula.ArgMax, slices.Max[[]T]}} {
			reducer, _ := s.Reducer(c.op, typ)
			got, at := make([]T, rows+1), make([]int64, rows)
			got[rows] = 7
			reducer.Fold(address(got), address(x), rows, n)
			if got[rows] != 7 {
				t.Errorf("%v %v of %d wrote past its rows", typ, c.op, n)
			}
			if reducer.Find != nil {
				reducer.Find(address(at), address(got), address(x), rows, n)
			}
			for i := range rows {
				row := x[i*n:][:n]
				want := c.want(row)
				if !same(got[i], want) {
					t.Fatalf("%v %v of %d: row %d folds to %v, want %v", typ, c.op, n, i, got[i], want)
				}
				first := slices.IndexFunc(row, func(v T) bool { return v == want || nan(v) })
				if reducer.Find != nil && at[i] != int64(first) {
					t.Fatalf("%v %v of %d: row %d gives index %d, want %d", typ, c.op, n, i, at[i], first)
				}
			}
		}
	}
}

func sum[T scalar.Number](values []T) (total T) {
	for _, v := range values {
		total += v
	}
	return total
}
