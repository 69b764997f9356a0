// Package library is device code as a user would write it, which tests cannot
// hold themselves because _test.go files are never read.
package library

import (
	"embed"

	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/kernel/testdata/library/nested"
	"github.com/anywarp/anywarp/kernel/testdata/other"
	"github.com/anywarp/anywarp/simt"
)

//go:embed library*.go variant*.go nested/*.go
var sources embed.FS

func init() { kernel.Register(sources) }

// Apply is the kernel to which the tests pass the other functions.
func Apply(t simt.Thread, f func(int) int, x []int) {
	for i := range t.Each(len(x)) {
		x[i] = f(x[i])
	}
}

func Double(x int) int { return 2 * x }

func UsesImports(x int) int { return other.Cube(x) + nested.Negate(x) }

func UsesVariant(x int) int { return x + variant }

func UsesHostFile(x int) int { return Unregistered(x) }

var Variable = func(x int) int { return x + 100 }

var Literals = [...]func(int) int{
	func(x int) int { return x + 1 },
	func(x int) int {
		return x + 2
	},
	func(x int) int {
		return Double(x) // whose code comes first
	},
	func(x int) int {
		inner := func(x int) int {
			return x * x
		}
		return inner(x) + 3
	},
}

// Inlinable becomes part of its caller, and so does its literal.
func Inlinable() func(int) int { return func(x int) int { return x - 7 } }

func Nested() func(int) int {
	return func() func(int) int {
		const offset = 9
		return func(x int) int { return x + offset }
	}()
}

func Unlike() (func(int) int, func(int8) int) {
	return func(int) int { return 1 }, func(int8) int { return 2 }
}

func Alike() (func(int) int, func(int) int) {
	return func(int) int { return 1 }, func(int) int { return 2 }
}

//go:noinline
func Capturing(offset int) func(int) int { return func(x int) int { return x + offset } }

func Square[T int | int8](x T) T { return x * x }

func GenericLiteral[T int | int8]() func(T) T { return func(x T) T { return x * 3 } }

// Instantiate gives a func that Go itself writes, around the instantiation.
func Instantiate[T int | int8]() func(T) T { return Square[T] }

func Hidden[T int | int8](x int) int { return int(T(x)) }

type Offset int

func (o Offset) Add(x int) int { return x + int(o) }

type Box[T any] struct{ Value T }

func Unbox[A, B ~int | ~int8](t simt.Thread, a Box[A], b Box[B], x []int) {
	for i := range t.Each(len(x)) {
		x[i] = int(a.Value*100) + int(b.Value*100)
	}
}

// Shadowed returns a Box of a type that has the name of another.
func Shadowed() (kernel, box any) {
	type Offset int8
	return Unbox[Offset, Offset], Box[Offset]{1}
}

var coefficients = []int{1, 2, 3}

func horner(x int, c []int) (sum int) {
	for _, v := range c {
		sum = sum*x + v
	}
	return sum
}

// Quadratic and Linear both lend out one table, and neither reaches the other.
func Quadratic(x int) int { return horner(x, coefficients) }
func Linear(x int) int    { return horner(x, coefficients[1:]) }

var steps = [...]int{4, 5}

func SlicesTable() func(int) int {
	return func(x int) int {
		rest := steps[x%2:]
		return rest[0]
	}
}
