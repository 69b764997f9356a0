//go:build thorough

package simd

import (
	"math"
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/kernels/scalar"
	"github.com/anywarp/anywarp/simt"
)

// eachSet runs a test for every variant that this processor has.
func eachSet(t *testing.T, test func(t *testing.T, s *Set)) {
	for i, name := range variants {
		t.Run(name, func(t *testing.T) {
			if i >= len(Supported()) {
				t.Skip("this processor lacks the instructions")
			}
			test(t, Supported()[i])
		})
	}
}

// lengths lie on both sides of every size of vector and of block.
var lengths = []int{1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 100, 127, 128, 129, 255, 256, 257, 511, 513, 1100}

var awkwardFloats = []float64{
	0, math.Copysign(0, -1), 1, -1, 0.5, -0.5, 1.5, 2.5, -2.5, 2, 3, -3, 0.1, 88.7, -104, 127, 128, -129, 255, 256,
	65504, 65520, 1 << 24, 1 << 31, -1 << 31, 1 << 32, 1 << 63, -1 << 63, 1 << 64, 1e-40, -1e-45, 6e-8, 5e-324,
	math.MaxFloat32, -math.MaxFloat64, math.Inf(1), math.Inf(-1), math.NaN(), -math.NaN(),
}

// samples returns n values: awkward ones, ordinary ones, and arbitrary bits.
func samples[T any](r *rand.Rand, n int) []T {
	values := make([]T, n)
	for i := range values {
		bits, float := r.Uint64(), r.NormFloat64()*4
		kind := r.IntN(3)
		if kind == 0 {
			float = awkwardFloats[r.IntN(len(awkwardFloats))]
		}
		switch t := dtype.For[T](); {
		case t == dtype.Bool:
			bits &= 1
		case kind == 2:
		case t == dtype.Float32:
			bits = uint64(math.Float32bits(float32(float)))
		case t == dtype.Float64:
			bits = math.Float64bits(float)
		case kind == 0: // around a power of two, of either sign
			bits = (1<<r.IntN(8*t.Size()) - bits&1) * (1 - bits&2)
		default:
			bits = uint64(int64(float))
		}
		values[i] = fromBits[T](bits)
	}
	return values
}

func fromBits[T any](bits uint64) (v T) {
	switch p := unsafe.Pointer(&v); unsafe.Sizeof(v) {
	case 1:
		*(*uint8)(p) = uint8(bits)
	case 2:
		*(*uint16)(p) = uint16(bits)
	case 4:
		*(*uint32)(p) = uint32(bits)
	default:
		*(*uint64)(p) = bits
	}
	return v
}

// same tells the zeros apart, and does not tell NaNs apart.
func same[T comparable](x, y T) bool {
	switch x := any(x).(type) {
	case simt.Float16:
		return same(x.Float32(), any(y).(simt.Float16).Float32())
	case simt.BFloat16:
		return same(x.Float32(), any(y).(simt.BFloat16).Float32())
	case float32:
		return same(float64(x), float64(any(y).(float32)))
	case float64:
		y := any(y).(float64)
		return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
	}
	return x == y
}

func address[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

func nan[T scalar.Number](x T) bool { return math.IsNaN(float64(x)) }

func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }
