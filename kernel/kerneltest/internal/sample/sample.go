// Package sample holds kernels for the examples and tests of package kerneltest.
package sample

import (
	"embed"

	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/simt"
)

//go:embed sample.go
var sources embed.FS

func init() { kernel.Register(sources) }

// Sum adds x to total[0].
func Sum(t simt.Thread, x, total []float32) {
	var own float32
	for i := range t.Each(len(x)) {
		own += x[i]
	}
	if warp := simt.WarpSum(t, own); t.Lane() == 0 {
		simt.AtomicAdd(&total[0], warp)
	}
}

// Scan32 writes a block's running sums, but only if its warps have 32 lanes.
func Scan32(t simt.Thread, x []int32) {
	totals, i := simt.Shared[int32](t, t.BlockSize()/32), t.Index()
	sum := x[i]
	for distance := 1; distance < 32; distance *= 2 {
		if below := simt.ShuffleUp(t, sum, distance); t.Lane() >= distance {
			sum += below
		}
	}
	if i%32 == 31 {
		totals[i/32] = sum
	}
	t.Sync()
	for _, total := range totals[:i/32] {
		sum += total
	}
	x[i] = sum
}

// Choose copies narrow or wide to out, by the warp size.
func Choose[T any](t simt.Thread, narrow, wide, out []T) {
	for i := range t.Each(len(out)) {
		if out[i] = narrow[i]; t.WarpSize() > 32 {
			out[i] = wide[i]
		}
	}
}

// Shift moves x one place down into y.
func Shift(t simt.Thread, x, y []int32) {
	for i := range t.Each(len(x) - 1) {
		y[i] = x[i+1]
	}
}

// Select gathers the elements that keep accepts, in any order.
func Select(t simt.Thread, keep func(int) bool, x, count, kept []int) {
	for i := range t.Each(len(x)) {
		if keep(x[i]) {
			kept[simt.AtomicAdd(&count[0], 1)] = x[i]
		}
	}
}

// IsOdd is for Select.
func IsOdd(n int) bool { return n%2 != 0 }

// Residual computes x*x - y, which cancels where y is about x*x.
func Residual(t simt.Thread, x, y []float32) {
	for i := range t.Each(len(x)) {
		y[i] = x[i]*x[i] - y[i]
	}
}

// A Body has several numbers of one type.
type Body struct {
	Mass     float32
	Position [3]float32
}

// A Mixed has numbers of two types.
type Mixed struct {
	Key   int32
	Value float32
}
