package threads

import (
	"fmt"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/simt"
)

// blockSizes has a lone thread, a short last warp, and the largest block.
func blockSizes(q *device.Queue) []int { return []int{1, 48, q.Device().MaxBlockThreads} }

func reverse(t simt.Thread, x []int32) {
	tile := simt.Shared[int32](t, 256)
	i := t.Index()
	tile[i] = x[i]
	t.Sync()
	x[i] = tile[255-i]
}

func reverseReverses(t check.T, q *device.Queue) {
	x := check.Upload(t, q, tabulate(256, func(i int) int32 { return int32(i) }))
	launch(t, q, reverse, kernel.Grid(1, 256), x)
	expect(t, "x", x, tabulate(256, func(i int) int32 { return int32(255 - i) }))
}

// passOn returns the next thread's v. Each call has shared memory of its own.
func passOn[T any](t simt.Thread, v T) T {
	slots := simt.Shared[T](t, t.BlockSize())
	slots[t.Index()] = v
	t.Sync()
	return slots[(t.Index()+1)%len(slots)]
}

func passSeveral(t simt.Thread, out [][4]int) {
	type padded struct {
		odd  bool
		wide float64
	}
	i := t.Global()
	narrow, p := passOn(t, int8(i)), passOn(t, padded{i%2 == 1, float64(i)})
	out[i] = [4]int{int(narrow), int(p.wide), oneIf(p.odd), int(passOn(t, passOn(t, int16(i))))}
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

func sharedArraysAreApart(t check.T, q *device.Queue) {
	const blocks = 3
	for _, size := range blockSizes(q) {
		var want []int
		for i := range blocks * size {
			next := i/size*size + (i+1)%size
			want = append(want, int(int8(next)), next, next%2, i/size*size+(i+2)%size)
		}
		out := zeros[int](t, q, blocks*size, 4)
		launch(t, q, passSeveral, kernel.Grid(blocks, size), out)
		expect(t, "values passed on", out, want)
	}
}

// comparePointers takes the first address of each kind of memory, which may well be 0.
func comparePointers(t simt.Thread, first int, out []int32) {
	shared := simt.Shared[int32](t, 2)
	var local [2]int32
	var toShared, toLocal *int32
	if first == 0 {
		toShared, toLocal = &shared[first], &local[first]
	}
	if toShared != nil && toLocal != nil {
		*toShared, *toLocal, out[0] = 5, 6, 1
	}
	out[1] = int32(oneIf(toShared != toLocal && toShared != &out[first] && toShared == &shared[0]))
	out[2], out[3] = shared[0], local[0]
}

func sharedPointersAreNotNil(t check.T, q *device.Queue) {
	out := zeros[int32](t, q, 4)
	launch(t, q, comparePointers, kernel.Grid(1, 1), 0, out)
	expect(t, "comparisons and values", out, []int32{1, 1, 5, 6})
}

// sumByHalves lets each thread return as soon as it has nothing more to add.
func sumByHalves(t simt.Thread, n int, sums []int) {
	partial, i := simt.Shared[int](t, t.BlockSize()), t.Index()
	if i >= n {
		return
	}
	partial[i] = t.Global()
	for n > 1 {
		t.Sync()
		half := (n + 1) / 2
		if i >= half {
			return
		}
		if i+half < n {
			partial[i] += partial[i+half]
		}
		n = half
	}
	sums[t.Block()] = partial[0]
}

func barriersIgnoreReturnedThreads(t check.T, q *device.Queue) {
	const blocks = 3
	for _, size := range blockSizes(q) {
		for _, n := range []int{size, size*2/3 + 1} {
			sums := zeros[int](t, q, blocks)
			launch(t, q, sumByHalves, kernel.Grid(blocks, size), n, sums)
			expect(t, fmt.Sprintf("%d of %d threads", n, size), sums, tabulate(blocks, func(b int) int { return n*b*size + n*(n-1)/2 }))
		}
	}
}

// sumInLastBlock has the block that arrives last add up what all have written.
func sumInLastBlock(t simt.Thread, scale int, partials []int, arrivals []int32, total []int) {
	isLast := simt.Shared[bool](t, 1)
	partials[t.Global()] = scale * t.Global()
	t.Fence()
	t.Sync()
	if t.Index() == 0 {
		isLast[0] = int(simt.AtomicAdd(&arrivals[0], 1)) == t.Blocks()-1
	}
	t.Sync()
	if !isLast[0] {
		return
	}
	t.Fence()
	sum := 0
	for i := t.Index(); i < len(partials); i += t.BlockSize() {
		sum += partials[i]
	}
	simt.AtomicAdd(&total[0], sum)
}

func lastBlockSeesAll(t check.T, q *device.Queue) {
	const size = 48
	blocks := 8*q.Device().Units + 1
	n := blocks * size
	partials := zeros[int](t, q, n)
	for scale := 1; scale <= 5; scale++ { // what an earlier launch left there is wrong
		total := zeros[int](t, q, 1)
		launch(t, q, sumInLastBlock, kernel.Grid(blocks, size), scale, partials, zeros[int32](t, q, 1), total)
		expect(t, "total", total, []int{scale * n * (n - 1) / 2})
	}
}
