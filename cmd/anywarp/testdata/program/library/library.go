// Package library holds kernels that another package launches.
package library

import (
	"embed"
	"sync"

	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/simt"
)

//go:embed *.go
var sources embed.FS

func init() { kernel.Register(sources) }

// Level is a type argument from another package.
type Level float32

func Fill[T any](t simt.Thread, v T, x []T) {
	for i := range t.Each(len(x)) {
		x[i] = v
	}
}

func Apply(t simt.Thread, f func(float32) float32, x []float32) {
	for i := range t.Each(len(x)) {
		x[i] = f(x[i])
	}
}

func Double[T ~float32](v T) T { return v * factor }

// Increment returns a literal in generic code.
func Increment[T int32 | float32]() (*kernel.Kernel, error) {
	return kernel.New(func(t simt.Thread, x []T) {
		for i := range t.Each(len(x)) {
			x[i]++
		}
	})
}

// Swap merges its accesses if its array is aligned.
var Swap = sync.OnceValues(func() (*kernel.Kernel, error) { return kernel.New(swap, kernel.Unchecked()) })

func swap(t simt.Thread, x []float32) {
	for i := range t.Each(len(x) / 2) {
		x[2*i], x[2*i+1] = x[2*i+1], x[2*i]
	}
}
