package main

import (
	"embed"

	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/simt"
)

//go:embed kernels.go
var sources embed.FS

func init() { kernel.Register(sources) }

func Softplus(v float32) float32 { return simt.Log1p(simt.Exp(v)) }

func Saxpy(t simt.Thread, a float32, x, y []float32) {
	for i := range t.Each(len(y)) { // grid-stride on a GPU, one contiguous chunk per core on the host
		y[i] += a * x[i]
	}
}

func Reverse(t simt.Thread, x []int32) { // one block of 256 threads
	tile := simt.Shared[int32](t, 256)
	i := t.Index() // within the block
	tile[i] = x[i]
	t.Sync()
	x[i] = tile[255-i]
}
