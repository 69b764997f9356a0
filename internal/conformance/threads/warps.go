package threads

import (
	"fmt"
	"slices"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/simt"
)

// A parcel has a field of every size, each of which tells who sent it.
type parcel struct {
	odd    bool
	narrow int8
	sender int
	half   simt.Float16
	floats [2]float32
	wide   float64
}

func parcelOf(i int) parcel {
	return parcel{i%2 == 1, int8(-i), i<<40 | i, simt.Float16FromBits(uint16(^i)), [2]float32{float32(i), -1}, 1 / float64(i+3)}
}

// senderOf returns -1 for a parcel that was damaged on its way.
func senderOf(p parcel) int {
	if i := p.sender >> 40; p == parcelOf(i) {
		return i
	}
	return -1
}

func exchange(t simt.Thread, distance int, senders [][4]int) {
	own := parcelOf(t.Index())
	lanes := min(t.WarpSize(), t.BlockSize()-t.Warp()*t.WarpSize())
	senders[t.Index()] = [4]int{
		senderOf(simt.Shuffle(t, own, (t.Lane()+distance)%lanes-t.WarpSize())),
		senderOf(simt.ShuffleUp(t, own, distance)),
		senderOf(simt.ShuffleDown(t, own, distance)),
		senderOf(simt.ShuffleXor(t, own, distance)),
	}
}

func shufflesMoveValues(t check.T, q *device.Queue) {
	warpSize := q.Device().WarpSize
	for _, size := range blockSizes(q) {
		for _, distance := range []int{0, 1, 21, warpSize} {
			var want []int
			for i := range size {
				lane := i % warpSize
				lanes := min(warpSize, size-(i-lane))
				for _, source := range []int{(lane + distance) % lanes, lane - distance, lane + distance, lane ^ distance} {
					if source < 0 || source >= lanes {
						source = lane
					}
					want = append(want, i-lane+source)
				}
			}
			senders := zeros[int](t, q, size, 4)
			launch(t, q, exchange, kernel.Grid(1, size), distance, senders)
			expect(t, fmt.Sprint("senders at distance ", distance), senders, want)
		}
	}
}

// An affine function composes associatively, but not commutatively.
type affine struct{ scale, offset int }

func (f affine) then(g affine) affine { return affine{f.scale * g.scale, f.offset*g.scale + g.offset} }

func affineOf(i int) affine { return affine{2*i + 3, i} }
func scoreOf(i int) int     { return i*37%101 - 50 }

const pollInts = 8

func poll(t simt.Thread, running []bool, results [][pollInts]int) {
	i := t.Index()
	if !running[i] {
		return
	}
	score := scoreOf(i)
	results[i] = [pollInts]int{
		int(t.Ballot(score > 0)), oneIf(t.Any(score > 45)), oneIf(t.All(score > -45)),
		simt.WarpSum(t, score), int(simt.WarpSum(t, int8(score))),
		int(simt.WarpMin(t, float32(score))), int(simt.WarpMax(t, int16(score))),
		simt.WarpReduce(t, affineOf(i), affine.then).offset,
	}
}

// wantPoll returns what poll gives each of the threads, which are the running ones of a warp.
func wantPoll(threads []int, warpSize int) []int {
	ballot, sum, least, most, composed := 0, 0, 100, -100, affine{scale: 1}
	for _, i := range threads {
		score := scoreOf(i)
		ballot |= oneIf(score > 0) << (i % warpSize)
		sum, least, most, composed = sum+score, min(least, score), max(most, score), composed.then(affineOf(i))
	}
	return []int{ballot, oneIf(most > 45), oneIf(least > -45), sum, int(int8(sum)), least, most, composed.offset}
}

func warpsCountRunningLanes(t check.T, q *device.Queue) {
	warpSize := q.Device().WarpSize
	for _, size := range blockSizes(q) {
		for name, runs := range map[string]func(i int) bool{
			"all lanes":       func(int) bool { return true },
			"scattered lanes": func(i int) bool { return i*i%7 > 1 },
			"a few lanes":     func(i int) bool { return i%45 > 41 },
		} {
			want := make([]int, size*pollInts)
			for warp := range slices.Chunk(tabulate(size, func(i int) int { return i }), warpSize) {
				running := slices.DeleteFunc(warp, func(i int) bool { return !runs(i) })
				for _, i := range running {
					copy(want[i*pollInts:], wantPoll(running, warpSize))
				}
			}
			results := zeros[int](t, q, size, pollInts)
			launch(t, q, poll, kernel.Grid(1, size), check.Upload(t, q, tabulate(size, runs)), results)
			expect(t, name, results, want)
		}
	}
}

// scanWarps replaces x with its running sums within each warp.
func scanWarps(t simt.Thread, x []int32) {
	sums, i := simt.Shared[int32](t, t.BlockSize()), t.Index()
	sums[i] = x[i]
	for distance := 1; distance < t.WarpSize(); distance *= 2 {
		t.SyncWarp()
		var below int32
		if t.Lane() >= distance {
			below = sums[i-distance]
		}
		t.SyncWarp()
		sums[i] += below
	}
	x[i] = sums[i]
}

func syncWarpOrdersMemory(t check.T, q *device.Queue) {
	const size = 150
	x := check.Upload(t, q, slices.Repeat([]int32{1}, size))
	launch(t, q, scanWarps, kernel.Grid(1, size), x)
	expect(t, "running sums", x, tabulate(size, func(i int) int32 { return int32(i%q.Device().WarpSize + 1) }))
}
