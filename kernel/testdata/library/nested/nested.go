// Package nested is registered by the package above it.
package nested

func Negate(x int) int { return -x }

var Literal = func(x int) int { return x + 50 }
