package prelude

import (
	"iter"

	"github.com/anywarp/anywarp/simt"
)

// Integer is any integer type.
type Integer interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~int | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uint | ~uintptr
}

// Float is any floating-point type.
type Float interface{ ~float32 | ~float64 }

// Same makes a constant a variable to Go. Our compiler still sees the constant.
func Same[T any](v T) T { return v }

// Pick returns a or b.
func Pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// NonZero returns a divisor.
func NonZero[T Integer](v T) T { return Pick(v == 0, ^v, v) }

// Between returns x if it lies strictly between the bounds, and else 1. Go
// leaves open what a float out of an integer's range converts to.
func Between[T Float](x, low, high T) T { return Pick(low < x && x < high, x, 1) }

// Sum adds up its arguments, each with its own weight.
func Sum[T Integer](terms ...T) (sum T) {
	for _, v := range terms {
		sum = sum*3 + v
	}
	return sum + T(cap(terms))
}

// Delay returns a func that gives back the argument of its previous call.
func Delay[T any](held T) func(T) T {
	return func(v T) T {
		held, v = v, held
		return v
	}
}

// A Pair is a generic type with a method.
type Pair[A, B any] struct {
	First  A
	Second B
}

// Swapped returns the pair the other way round.
func (p Pair[A, B]) Swapped() Pair[B, A] { return Pair[B, A]{p.Second, p.First} }

// UpTo yields 0 to n-1.
func UpTo(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < n && yield(i); {
			i++
		}
	}
}

// Running returns the given lane if it is running, and else the caller's own.
func Running(t simt.Thread, lane int) int {
	return Pick(t.Ballot(true)>>(lane&(t.WarpSize()-1))&1 == 1, lane, t.Lane())
}
