package arrays

import "github.com/anywarp/anywarp/simt"

func softplus(v float32) float32 { return max(v, 0) + simt.Log1p(simt.Exp(-simt.Abs(v))) }

func collatzSteps(n int64) (steps uint8) {
	for ; n > 1; steps++ {
		if n%2 == 0 {
			n /= 2
		} else {
			n = 3*n + 1
		}
	}
	return steps
}

func halve(h simt.Float16) simt.BFloat16 { return simt.ToBFloat16(h.Float32() / 2) }

func isEven(n int) bool { return n%2 == 0 }

func scaleIf(v float64, doubled bool) float32 {
	if doubled {
		v *= 2
	}
	return float32(v)
}

func twice[T int32 | float64](v T) T { return v + v }

func constant(int32) int32 { return 7 }

func quotient(x, y int32) int32 { return x / y }

var primes = [...]int32{2, 3, 5, 7}

func prime(i int32) int32 { return primes[i] }

func literal() func(int32) int32 {
	return func(v int32) int32 { return v*v + 1 }
}

func capturing(offset int32) func(int32) int32 {
	return func(v int32) int32 { return v + offset }
}
