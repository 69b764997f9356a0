//go:build thorough

package simd

import (
	"fmt"
	"testing"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/kernels/scalar"
	"github.com/anywarp/anywarp/simt"
)

func checkCast[From any, To comparable](t *testing.T, s *Set, want func(From) To) {
	t.Helper()
	from, to := dtype.For[From](), dtype.For[To]()
	check3(t, fmt.Sprint(from, " to ", to), s.Cast(from, to), func(x From, _, _ bool) To { return want(x) })
}

func checkCastToInteger[From any, N scalar.Number, To scalar.Integer](t *testing.T, s *Set, read func(From) N) {
	checkCast(t, s, func(x From) To {
		if dtype.For[N]().IsFloat() {
			return scalar.Saturate[To](float64(read(x)))
		}
		return To(read(x))
	})
}

// checkCastsFrom tests every cast from a type, which read turns into a number.
func checkCastsFrom[From any, N scalar.Number](t *testing.T, s *Set, read func(From) N) {
	checkCastToInteger[From, N, int8](t, s, read)
	checkCastToInteger[From, N, int16](t, s, read)
	checkCastToInteger[From, N, int32](t, s, read)
	checkCastToInteger[From, N, int64](t, s, read)
	checkCastToInteger[From, N, uint8](t, s, read)
	checkCastToInteger[From, N, uint16](t, s, read)
	checkCastToInteger[From, N, uint32](t, s, read)
	checkCastToInteger[From, N, uint64](t, s, read)
	checkCast(t, s, func(x From) bool { return read(x) != 0 })
	checkCast(t, s, func(x From) float32 { return float32(read(x)) })
	checkCast(t, s, func(x From) float64 { return float64(read(x)) })
	checkCast(t, s, func(x From) simt.Float16 { return simt.ToFloat16(float64(read(x))) })
	checkCast(t, s, func(x From) simt.BFloat16 { return simt.ToBFloat16(float64(read(x))) })
}

func identity[T any](x T) T { return x }

func TestCasts(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set) {
		checkCastsFrom(t, s, func(x bool) uint8 {
			if x {
				return 1
			}
			return 0
		})
		checkCastsFrom(t, s, identity[int8])
		checkCastsFrom(t, s, identity[int16])
		checkCastsFrom(t, s, identity[int32])
		checkCastsFrom(t, s, identity[int64])
		checkCastsFrom(t, s, identity[uint8])
		checkCastsFrom(t, s, identity[uint16])
		checkCastsFrom(t, s, identity[uint32])
		checkCastsFrom(t, s, identity[uint64])
		checkCastsFrom(t, s, identity[float32])
		checkCastsFrom(t, s, identity[float64])
		checkCastsFrom(t, s, simt.Float16.Float32)
		checkCastsFrom(t, s, simt.BFloat16.Float32)
	})
}
