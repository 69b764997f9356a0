package threads

import (
	"fmt"
	"slices"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/simt"
)

func saxpy(t simt.Thread, a float32, x, y []float32) {
	for i := range t.Each(len(y)) {
		y[i] += a * x[i]
	}
}

func saxpyScales(t check.T, q *device.Queue) {
	for _, n := range []int{0, 1, 255, 257, 40_001} {
		x := check.Upload(t, q, tabulate(n, func(i int) float32 { return float32(i) }))
		y := check.Upload(t, q, slices.Repeat([]float32{0.5}, n))
		launch(t, q, saxpy, kernel.Over(n), float32(2), x, y)
		expect(t, "y", y, tabulate(n, func(i int) float32 { return float32(2*i) + 0.5 }))
	}
}

type position struct {
	index3, block3, blockSize3, blocks3                   simt.Dim
	index, block, blockSize, blocks, lane, warp, warpSize int
}

const positionInts = 4*3 + 7

func locate(t simt.Thread, out []position) {
	out[t.Global()] = position{
		t.Index3(), t.Block3(), t.BlockSize3(), t.Blocks3(),
		t.Index(), t.Block(), t.BlockSize(), t.Blocks(), t.Lane(), t.Warp(), t.WarpSize(),
	}
}

func volume(d simt.Dim) int { return d.X * d.Y * d.Z }

func positionsAreExact(t check.T, q *device.Queue) {
	axes := func(i int, size simt.Dim) []int { return []int{i % size.X, i / size.X % size.Y, i / size.X / size.Y} }
	warpSize := q.Device().WarpSize
	for _, shape := range [][2]simt.Dim{
		{{X: 2, Y: 3, Z: 4}, {X: 5, Y: 7, Z: 3}},
		{{X: 1, Y: 1, Z: 3}, {X: 1, Y: q.Device().MaxBlockThreads / 64, Z: 64}},
		{{X: 3, Y: 1, Z: 1}, {X: 1, Y: 1, Z: 1}},
	} {
		grid, block := shape[0], shape[1]
		var want []int
		for b := range volume(grid) {
			for i := range volume(block) {
				want = append(want, slices.Concat(axes(i, block), axes(b, grid))...)
				want = append(want, block.X, block.Y, block.Z, grid.X, grid.Y, grid.Z)
				want = append(want, i, b, volume(block), volume(grid), i%warpSize, i/warpSize, warpSize)
			}
		}
		out := zeros[int](t, q, volume(grid)*volume(block), positionInts)
		launch(t, q, locate, kernel.Grid3(grid, block), out)
		expect(t, fmt.Sprint(grid, " blocks of ", block), out, want)
	}
}

// visit counts, for each position in a box, the visits by each form of Each.
func visit(t simt.Thread, size simt.Dim, visits [][4]int32) {
	for i := range t.Each(volume(size)) {
		simt.AtomicAdd(&visits[i][0], 1)
	}
	for row, x := range t.Each2(size.Z*size.Y, size.X) {
		simt.AtomicAdd(&visits[row*size.X:][:size.X][x][1], 1)
	}
	for at := range t.Each3(size) {
		if at.X < size.X && at.Y < size.Y {
			simt.AtomicAdd(&visits[(at.Z*size.Y+at.Y)*size.X+at.X][2], 1)
		}
	}
	for z := range size.Z {
		for i := range t.Each(size.Y * size.X) {
			simt.AtomicAdd(&visits[z*size.Y*size.X+i][3], 1)
		}
	}
}

func eachVisitsOnce(t check.T, q *device.Queue) {
	for _, size := range []simt.Dim{
		{X: 1, Y: 1, Z: 1}, {X: 0, Y: 3, Z: 3}, {X: 3, Y: 0, Z: 3}, {X: -2, Y: 3, Z: 1},
		{X: 7, Y: 5, Z: 3}, {X: 1, Y: 301, Z: 2}, {X: 1001, Y: 1, Z: 3},
	} {
		n := max(volume(size), 0)
		// The count that Over is given is only a hint.
		for _, g := range []kernel.Geometry{kernel.Over(n), kernel.Over(0), kernel.Over(50, 40), kernel.Grid(3, 48)} {
			visits := zeros[int32](t, q, n, 4)
			launch(t, q, visit, g, size, visits)
			expect(t, fmt.Sprint("visits to ", size), visits, slices.Repeat([]int32{1}, 4*n))
		}
	}
}
