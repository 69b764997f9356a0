// Package arith has the integer arithmetic of sizes and counts that Go lacks.
package arith

type integer interface{ ~int | ~int64 | ~uint64 }

// CeilDiv returns how many parts of a size it takes to hold n, which is not negative.
func CeilDiv[T integer](n, size T) T { return (n + size - 1) / size }

// RoundUp returns the least multiple of size that holds n, which is not negative.
func RoundUp[T integer](n, size T) T { return CeilDiv(n, size) * size }

// Abs returns the magnitude of n.
func Abs(n int) int { return max(n, -n) }

// OneIf returns 1 for true, and 0 for false.
func OneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
