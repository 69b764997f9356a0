package sim_test

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/backend/sim/testdata/planted"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/kernel"
)

var twoBlocks, oneBlock = kernel.Grid(2, 128), kernel.Grid(1, 128)

// reports checks that an error gives exactly the named lines, in any order.
func reports(t *testing.T, err error, lines string, words ...string) {
	t.Helper()
	if check.Fails(t, err, words...); err == nil {
		return
	}
	var want []string
	for name := range strings.FieldsSeq(lines) {
		want = append(want, at(t, name))
	}
	got := regexp.MustCompile(`at \w+\.go:\d+`).FindAllString(err.Error(), -1)
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("error %q does not give the lines %q", err, want)
	}
}

func TestPlantedFaults(t *testing.T) {
	const shared, global = "race in shared memory", "race in global memory"
	for _, c := range []struct {
		kernel any
		grid   kernel.Geometry
		lines  string
		words  []string
	}{
		{planted.Reverse, twoBlocks, "reverseWrite reverseRead", []string{shared, "need a Sync between"}},
		{planted.Reuse, twoBlocks, "reuseWrite reuseRead", []string{shared, "thread 0 of"}},
		{planted.OneLateReader, oneBlock, "lateRead lateWrite", []string{global, "thread 7 of block 0", "byte 0 "}},
		{planted.CumSum, oneBlock, "cumSumWrite cumSumRead", []string{shared, "thread 0 of block 0", "thread 1 of block 0", "SyncWarp"}},
		{planted.VoteAsBarrier, twoBlocks, "voteWrite voteRead", []string{global, "SyncWarp"}},
		{planted.Neighbour, twoBlocks, "neighbourWrite neighbourRead", []string{global, "thread 127 of", "thread 0 of", "block 0", "block 1", "Fence"}},
		{planted.Count, twoBlocks, "count count", []string{global}},
		{planted.Peek, twoBlocks, "peekAdd peekRead", []string{global, "atomic write", "make both atomic"}},
		{planted.Found, twoBlocks, "found found", []string{global, "thread 77 of block 0"}},
		{planted.Bytes, twoBlocks, "bytesOwn bytesOther", []string{shared, "byte 6 ", "thread 5 of", "thread 6 of"}},
		{planted.Fields, twoBlocks, "fieldsWrite fieldsRead", []string{shared, "byte 8 ", "thread 100 of"}},
		{planted.Merged, twoBlocks, "mergedWrite mergedRead", []string{shared, "byte 4 "}},

		{planted.Unwritten, twoBlocks, "unwritten", []string{"uninitialised shared memory", "thread 8 of", "byte 36 "}},
		{planted.Histogram, twoBlocks, "histogram", []string{"uninitialised shared memory"}},
		{planted.Overrun, twoBlocks, "overrun", []string{"index out of range [200] with length 200"}},
		{planted.TwoBarriers, twoBlocks, "firstBarrier secondBarrier", []string{"divergence: thread 0 of", "thread 64 at a Sync"}},
		{planted.TakingTurns, twoBlocks, "takingTurns", []string{"divergence", "another call or iteration"}},
		{planted.ShuffleInBranch, twoBlocks, "inBranch afterBranch", []string{"divergence", "this ballot"}},
		{planted.SumDown, twoBlocks, "sumDownShuffle sumDownUse", []string{"undefined value", "has returned"}},
		{planted.BranchOnAbsent, twoBlocks, "absentShuffle absentUse", []string{"undefined value", "from lane 0"}},

		{planted.CountingSpin, twoBlocks, "countingSpin", []string{"deadlock"}},
		{planted.RoundRobin, twoBlocks, "roundRobin", []string{"deadlock"}},
		{planted.BlockSpin, twoBlocks, "blockSpin", []string{"deadlock"}},
		{planted.SpinOnLane, kernel.Grid(1, 32), "spinOnLane", []string{"deadlock: thread 1 of block 0"}},
	} {
		t.Run(c.lines, func(t *testing.T) {
			everywhere(t, func(t *testing.T, s simulator) {
				_, err := s.run(t, c.kernel, c.grid, false)
				reports(t, err, c.lines, c.words...)
				_, err = s.run(t, c.kernel, c.grid, true)
				check.OK(t, err)
			})
		})
	}
}

func TestRaceBetweenArgumentsThatAlias(t *testing.T) {
	everywhere(t, func(t *testing.T, s simulator) {
		q := s.open(t)
		x := check.Upload(t, q, make([]int32, 100))
		check.OK(t, launch(t, q, planted.Shift, kernel.Over(99), x.Slice(":-1"), x.Slice("1:")))
		reports(t, launch(t, q, planted.Shift, kernel.Over(100), x, x), "shiftRead shiftWrite", fmt.Sprintf("(ANYWARP_SIM_SEED=%d)", s.seed))
	})
}

func TestScanThatAssumes32Lanes(t *testing.T) {
	everywhere(t, func(t *testing.T, s simulator) {
		for _, mended := range []bool{false, true} {
			x, err := s.run(t, planted.Scan32, oneBlock, mended)
			if !mended && s.lanes == 64 {
				reports(t, err, "scan32", "uninitialised shared memory")
				continue
			}
			check.OK(t, err)
			for i, sum := range x[:128] {
				if int(sum) != i+1 {
					t.Fatalf("element %d is %d", i, sum)
				}
			}
		}
	})
}

func TestCumulativeSumOfZeros(t *testing.T) {
	everywhere(t, func(t *testing.T, s simulator) {
		if x, err := s.run(t, planted.CumSum, kernel.Grid(1, s.lanes), true); err != nil || x[0] != 0 || x[1] != 0 {
			t.Errorf("got %v, %v; want zeros", x, err)
		}
	})
}

// A host that takes warps to be 64 wide launches two on sim32, over one row.
func TestHostAndKernelDisagreeOnTheWarpSize(t *testing.T) {
	everywhere(t, func(t *testing.T, s simulator) {
		q, values := s.open(t), make([]float32, 1000)
		for i := range values {
			values[i] = float32(i%7) / 3
		}
		row := check.Upload(t, q, values)
		check.OK(t, launch(t, q, planted.Softmax, kernel.Grid(1, s.lanes), s.lanes, row))
		if sum := check.Download(t, row.Sum())[0]; sum < 0.9999 || sum > 1.0001 {
			t.Errorf("the row sums to %v", sum)
		}
		if s.lanes == 32 {
			check.Fails(t, launch(t, q, planted.Softmax, kernel.Grid(1, 64), 64, row), "race in global memory")
		}
	})
}

func TestWarpsOfOneLane(t *testing.T) {
	s := simulator{lanes: 1}
	if x, err := s.run(t, planted.Scan32, oneBlock, false); err == nil {
		t.Errorf("a scan that assumes 32 lanes gave %v", x)
	}
	_, err := s.run(t, planted.CumSum, kernel.Grid(1, 1), true)
	check.OK(t, err)
	if x, err := s.run(t, planted.ShuffleInBranch, twoBlocks, false); err != nil || x[255] != 1 {
		t.Errorf("got %v, %v; want sums of one lane", x, err)
	}
	_, err = s.run(t, planted.Reverse, twoBlocks, false)
	reports(t, err, "reverseWrite reverseRead", "need a Sync between")
}

func TestSeedsRepeatAndDiffer(t *testing.T) {
	arrivals := func(seed uint64) string {
		x, err := simulator{32, seed}.run(t, planted.Histogram, twoBlocks, true)
		check.OK(t, err)
		return fmt.Sprint(x)
	}
	orders := map[string]bool{}
	for _, seed := range []uint64{0, 1, 2, 5} {
		if orders[arrivals(seed)] = true; !orders[arrivals(seed)] {
			t.Errorf("seed %d gave two orders", seed)
		}
	}
	if len(orders) != 4 {
		t.Errorf("4 seeds gave %d orders", len(orders))
	}
}

func TestShadowMemoryIsOneWordAnElement(t *testing.T) {
	const n = 1 << 20
	q := simulator{lanes: 32}.open(t)
	x, err := array.Zeros[float32](q, n)
	check.OK(t, err)
	fill := func() (allocated uint64) {
		check.OK(t, x.Fill(1))
		check.OK(t, q.Wait())
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return stats.TotalAlloc
	}
	if before := fill(); fill()-before > 10*n {
		t.Error("filling an array took more than 10 bytes an element")
	}
}
