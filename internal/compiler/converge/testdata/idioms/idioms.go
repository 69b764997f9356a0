// Package idioms holds the shapes of kernel that people write.
package idioms

import (
	"embed"

	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/simt"
)

//go:embed *.go
var sources embed.FS

func init() { kernel.Register(sources) }

func Tiles(t simt.Thread, n int, x []int) {
	tile, sum := simt.Shared[int](t, t.BlockSize()), 0
	for start := 0; start+64 <= n; start += 64 {
		tile[t.Index()] = x[start+t.Index()]
		t.Sync()
		sum += tile[t.Index()^1]
		t.Sync()
	}
	x[t.Global()] = sum
}

func EarlyExit(t simt.Thread, n int, x []int) {
	if t.Global() >= n {
		return
	}
	for range n {
		x[t.Global()]++
		t.Sync()
	}
}

func Countdown(t simt.Thread, n int, x []int) {
	for i := n - 1; i >= 0; i-- {
		x[t.Global()] += i
		t.Sync()
	}
}

func Halving(t simt.Thread, _ int, x []int) {
	for half := t.BlockSize() / 2; half > 0; half /= 2 {
		if t.Index() < half {
			for i := range 40 { // too long to unroll
				x[t.Index()*40+i] += x[(t.Index()+half)*40+i]
			}
		}
		t.Sync()
	}
}

func RowPerBlock(t simt.Thread, n int, starts, x []int) {
	for row := t.Block(); row < n; row += t.Blocks() {
		sum := 0
		for i, end := starts[row], starts[row+1]; i < end; i += t.BlockSize() {
			sum += x[i+t.Index()]
			t.Sync()
		}
		x[row*t.BlockSize()+t.Index()] = sum
	}
}

func FirstWarp(t simt.Thread, _ int, x []int) {
	t.Sync()
	if t.Warp() == 0 {
		x[t.Lane()] = simt.WarpSum(t, x[t.Lane()])
	}
	t.Sync()
}

func RowPerWarp(t simt.Thread, n int, x []int) {
	for row := t.Warp(); row < n; row += t.BlockSize() / t.WarpSize() {
		x[row*t.WarpSize()+t.Lane()] = simt.ShuffleXor(t, row, 1)
	}
}

func Tickets(t simt.Thread, n int, x []int) {
	ticket := simt.Shared[int](t, 1)
	for {
		if t.Index() == 0 {
			ticket[0] = simt.AtomicAdd(&x[0], 1)
		}
		t.Sync()
		tile := ticket[0]
		if tile >= n {
			return
		}
		x[1+tile*t.BlockSize()+t.Index()] = tile
		t.Sync()
	}
}

func Ragged(t simt.Thread, n int, x []int) {
	for i := range t.Each(n) {
		x[i]++
		t.Sync()
	}
}

func Ripples(t simt.Thread, n int, x []int) {
	for i := range t.Each(n) {
		x[i] = simt.WarpSum(t, x[i])
	}
}

func RaggedSum(t simt.Thread, n int, x []int) {
	sum := 0
	for i := range t.Each(n) {
		sum += x[i]
		t.Sync()
	}
	x[t.Global()] = sum
}
