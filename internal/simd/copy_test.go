//go:build thorough

package simd

import (
	"slices"
	"testing"

	"github.com/anywarp/anywarp/internal/dtype"
)

func TestCopy(t *testing.T) {
	eachSet(t, func(t *testing.T, s *Set) {
		checkCopy[uint8](t, s)
		checkCopy[uint16](t, s)
		checkCopy[uint32](t, s)
		checkCopy[uint64](t, s)
	})
}

func checkCopy[T comparable](t *testing.T, s *Set) {
	const pitch, middle = 70, 70 * 70
	size, src := dtype.For[T]().Size(), samples[T](newRand(), 2*middle)
	layouts := [][2]int{{pitch, 1}, {1, pitch}, {-pitch, 1}, {1, -pitch}, {pitch, -2}, {0, 1}, {1, 0}}
	sides := []int{1, 3, 4, 8, 9, 33}
	for _, to := range layouts[:5] {
		for _, from := range layouts {
			for _, rows := range sides {
				for _, cols := range sides {
					got, want := make([]T, len(src)), make([]T, len(src))
					for r := range rows {
						for c := range cols {
							want[middle+r*to[0]+c*to[1]] = src[middle+r*from[0]+c*from[1]]
						}
					}
					s.Copy(address(got[middle:]), address(src[middle:]),
						Axis{rows, to[0] * size, from[0] * size}, Axis{cols, to[1] * size, from[1] * size}, size)
					if !slices.Equal(got, want) {
						t.Fatalf("%d x %d elements of %d bytes, strides %v to %v: wrong copy", rows, cols, size, from, to)
					}
				}
			}
		}
	}
}
