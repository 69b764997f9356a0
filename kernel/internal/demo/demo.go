// Package demo holds the kernels of package kernel's examples. They cannot lie
// beside the examples, because _test.go files are never read as device code.
package demo

import (
	"embed"

	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/simt"
)

//go:embed demo.go
var sources embed.FS

func init() { kernel.Register(sources) }

// Saxpy adds a*x to y.
func Saxpy(t simt.Thread, a float32, x, y []float32) {
	for i := range t.Each(len(y)) {
		y[i] += a * x[i]
	}
}

// Reverse reverses x, which has one element for each thread of the only block.
func Reverse(t simt.Thread, x []int32) {
	tile := simt.Shared[int32](t, t.BlockSize())
	tile[t.Index()] = x[t.Index()]
	t.Sync()
	x[t.Index()] = tile[len(tile)-1-t.Index()]
}
