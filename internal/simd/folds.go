package simd

import (
	"unsafe"

	"github.com/anywarp/anywarp/internal/kernels/scalar"
)

// The reducing loops in Go. With assembly at hand they still get the rows that
// are shorter than a vector, so they make no call for such a row.

func row[T any](x unsafe.Pointer, r, n int) []T { return unsafe.Slice(element[T](x, r*n), n) }

func sumRows[T scalar.Number](out, x unsafe.Pointer, rows, n int) {
	const short = 16
	if n >= short {
		for r := range rows {
			*element[T](out, r) = pairwiseSum(row[T](x, r, n))
		}
		return
	}
	for r, i := 0, 0; r < rows; r++ {
		var sum T
		for end := i + n; i < end; i++ {
			sum += *element[T](x, i)
		}
		*element[T](out, r) = sum
	}
}

// pairwiseSum's rounding error grows with the logarithm of len(x).
func pairwiseSum[T scalar.Number](x []T) T {
	const group, block = 8, 128
	if len(x) > block {
		half := len(x) / 2 &^ (group - 1)
		return pairwiseSum(x[:half]) + pairwiseSum(x[half:])
	}
	var even, odd T
	for ; len(x) >= group; x = x[group:] {
		even += (x[0] + x[2]) + (x[4] + x[6])
		odd += (x[1] + x[3]) + (x[5] + x[7])
	}
	for _, v := range x {
		even += v
	}
	return even + odd
}

func minRows[T scalar.Number](out, x unsafe.Pointer, rows, n int) {
	for r := range rows {
		least := *element[T](x, r*n)
		for i := 1; i < n; i++ {
			least = min(least, *element[T](x, r*n+i))
		}
		*element[T](out, r) = least
	}
}

func maxRows[T scalar.Number](out, x unsafe.Pointer, rows, n int) {
	for r := range rows {
		greatest := *element[T](x, r*n)
		for i := 1; i < n; i++ {
			greatest = max(greatest, *element[T](x, r*n+i))
		}
		*element[T](out, r) = greatest
	}
}

func isNaN[T scalar.Number](x T) bool { return x != x }

func findInRows[T scalar.Number](at, want, x unsafe.Pointer, rows, n int) {
	for r := range rows {
		wanted := *element[T](want, r)
		for i, v := range row[T](x, r, n) {
			if v == wanted || isNaN(v) {
				*element[int64](at, r) = int64(i)
				break
			}
		}
	}
}

// contest settles a tie by index, so candidates may meet in any order.
func contest[T scalar.Number](greatest bool) Contest {
	return func(best, bestAt, rival, rivalAt unsafe.Pointer, n int) {
		for i := range n {
			holder, holderAt := element[T](best, i), element[int64](bestAt, i)
			v, at := *element[T](rival, i), *element[int64](rivalAt, i)
			var wins bool
			switch {
			case v == *holder, isNaN(v) && isNaN(*holder):
				wins = at < *holderAt
			case isNaN(v), isNaN(*holder):
				wins = isNaN(v)
			default:
				wins = v > *holder == greatest
			}
			if wins {
				*holder, *holderAt = v, at
			}
		}
	}
}
