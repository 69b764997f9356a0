package native_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/anywarp/anywarp/internal/native"
	"github.com/anywarp/anywarp/simt"
)

func kernel(body func(simt.Thread)) native.Kernel {
	return native.Kernel{
		Body:    func(t native.Thread) { body(simt.Thread(t)) },
		Explain: func(recovered any) error { return fmt.Errorf("%v", recovered) },
	}
}

func line(n int) [3]int { return [3]int{n, 1, 1} }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func checkEach[T comparable](t *testing.T, got []T, want func(i int) T) {
	t.Helper()
	for i, v := range got {
		if v != want(i) {
			t.Fatalf("element %d is %v, want %v", i, v, want(i))
		}
	}
}

func TestZeroThreadIsAlone(t *testing.T) {
	var th simt.Thread
	th.Sync()
	got := []int{th.Global(), th.BlockSize(), th.Blocks(), int(th.Ballot(true)), int(th.Ballot(false)),
		simt.WarpSum(th, 7), simt.ShuffleDown(th, 8, 1), len(simt.Shared[byte](th, 9))}
	got = slices.AppendSeq(got, th.Each(3))
	if want := []int{0, 1, 1, 1, 0, 7, 8, 9, 0, 1, 2}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOverDealsContiguousRuns(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	for _, n := range []int{-1, 0, 1, 4, 5, 1003} {
		visits, owners := make([]int, max(n, 0)), make([]int, max(n, 0))
		check(t, kernel(func(th simt.Thread) {
			for i := range th.Each(n) {
				visits[i]++
				owners[i] = th.Global()
			}
		}).Over(max(n, 3)))
		checkEach(t, visits, func(int) int { return 1 })
		if !slices.IsSorted(owners) || len(slices.Compact(owners)) != min(max(n, 0), 5) {
			t.Errorf("%d items were not dealt out in one run for each core", n)
		}
	}
}

func TestGridPositions(t *testing.T) {
	const threads = 2 * 3 * 4 * 5 * 3 * 2
	for _, run := range []func(native.Kernel, [3]int, [3]int) error{native.Kernel.Grid, native.Kernel.CooperativeGrid} {
		places, owners := make([][2]simt.Dim, threads), make([]int, 2000)
		check(t, run(kernel(func(th simt.Thread) {
			places[th.Global()] = [2]simt.Dim{th.Block3(), th.Index3()}
			for i := range th.Each(len(owners)) {
				owners[i] += th.Global()
			}
		}), [3]int{2, 3, 4}, [3]int{5, 3, 2}))
		checkEach(t, places, func(i int) [2]simt.Dim {
			return [2]simt.Dim{{X: i / 30 % 2, Y: i / 60 % 3, Z: i / 180}, {X: i % 5, Y: i / 5 % 3, Z: i / 15 % 2}}
		})
		checkEach(t, owners, func(i int) int { return i % threads })
	}
}

func TestBlockMaySpinOnAnEarlierOne(t *testing.T) {
	chain := make([]atomic.Int64, 200)
	check(t, kernel(func(th simt.Thread) {
		var before int64
		for th.Block() > 0 && before == 0 {
			runtime.Gosched()
			before = chain[th.Block()-1].Load()
		}
		chain[th.Block()].Store(before + 1)
	}).Grid(line(len(chain)), line(1)))
	if got := chain[199].Load(); got != 200 {
		t.Errorf("the chain ends in %d, want 200", got)
	}
}

func TestSharedMemoryAndBarriers(t *testing.T) {
	const size = 100
	out := make([]int, 9*size)
	check(t, kernel(func(th simt.Thread) {
		a, b, i := simt.Shared[int](th, size), simt.Shared[int](th, size), th.Index()
		a[i] = th.Global()
		th.Sync()
		b[i] = a[size-1-i]
		if i%2 == 1 {
			return
		}
		th.Sync()
		out[th.Global()], out[th.Global()+1] = b[i], b[i+1]
	}).CooperativeGrid(line(9), line(size)))
	checkEach(t, out, func(i int) int { return i/size*size + size - 1 - i%size })
}

func TestWarpOperations(t *testing.T) {
	type pair struct {
		flag  bool
		value float64
	}
	type result struct {
		rotated pair
		ballot  uint64
		sum     int
	}
	out := make([]result, 40) // the second warp has 8 lanes
	check(t, kernel(func(th simt.Thread) {
		r := &out[th.Index()]
		r.rotated = pair{true, float64(th.Index())}
		for range 2 {
			r.rotated = simt.Shuffle(th, r.rotated, (th.Lane()+1)%8)
		}
		if th.Lane() == 1 {
			return
		}
		r.ballot, r.sum = th.Ballot(th.Lane()%2 == 1), simt.WarpSum(th, th.Lane())
	}).CooperativeGrid(line(1), line(len(out))))
	checkEach(t, out, func(i int) result {
		rotated := pair{true, float64(i&32 + (i+2)%8)}
		switch {
		case i%32 == 1:
			return result{rotated: rotated}
		case i < 32:
			return result{rotated, 0xaaaaaaa8, 495}
		}
		return result{rotated, 0xa8, 27}
	})
}

func TestPanicStopsOneThread(t *testing.T) {
	out := make([]int, 64)
	err := kernel(func(th simt.Thread) {
		if th.Index() == 3 {
			panic("first")
		}
		th.Sync()
		if th.Index() == 2 {
			panic("second")
		}
		out[th.Index()] = simt.WarpSum(th, 1)
	}).CooperativeGrid(line(1), line(64))
	if err == nil || err.Error() != "first" {
		t.Errorf("the fault is %v, want the first", err)
	}
	checkEach(t, out, func(i int) int {
		if i == 2 || i == 3 {
			return 0
		}
		return 30 + 2*(i/32)
	})
}

func TestMisuseFaults(t *testing.T) {
	ballot := func(th simt.Thread) { th.Ballot(true) }
	shuffle32 := func(th simt.Thread) { simt.ShuffleXor(th, int32(1), 1) }
	shuffle64 := func(th simt.Thread) { simt.ShuffleXor(th, int64(1), 1) }
	tests := []struct {
		sides [2]func(simt.Thread)
		want  string
	}{
		{[2]func(simt.Thread){ballot, simt.Thread.Sync}, "waiting at a Sync"},
		{[2]func(simt.Thread){ballot, shuffle32}, "different warp operations"},
		{[2]func(simt.Thread){shuffle32, shuffle64}, "different warp operations"},
		{[2]func(simt.Thread){
			func(th simt.Thread) { simt.Shared[int](th, 1) },
			func(th simt.Thread) { simt.Shared[int](th, 2) },
		}, "disagree"},
	}
	for _, test := range tests {
		err := kernel(func(th simt.Thread) { test.sides[th.Index()%2](th) }).CooperativeGrid(line(3), line(64))
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("the fault is %v, want one with %q", err, test.want)
		}
	}
	if err := kernel(simt.Thread.Sync).Grid(line(1), line(2)); err == nil {
		t.Error("a barrier passed among threads that run in turn")
	}
}

func saxpyEach(t simt.Thread, a float32, x, y []float32) {
	for i := range t.Each(len(y)) {
		y[i] += a * x[i]
	}
}

func saxpyLoop(_ simt.Thread, a float32, x, y []float32) {
	for i := range y {
		y[i] += a * x[i]
	}
}

// Each is meant to cost no more than the loop that it stands for.
func BenchmarkEach(b *testing.B) {
	x, y := make([]float32, 4096), make([]float32, 4096)
	for name, saxpy := range map[string]func(simt.Thread, float32, []float32, []float32){"each": saxpyEach, "loop": saxpyLoop} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				saxpy(simt.Thread{}, 2, x, y)
			}
		})
	}
}
