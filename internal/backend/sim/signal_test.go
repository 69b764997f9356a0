package sim_test

import (
	"fmt"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/backend/sim"
	"github.com/anywarp/anywarp/internal/backend/sim/testdata/planted"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/kernel"
)

func TestFencesOrderBlocks(t *testing.T) {
	fences := []planted.Omission{planted.Release, planted.Acquire}
	everywhere(t, func(t *testing.T, s simulator) {
		for _, c := range []struct {
			kernel    any
			total     int32
			lines     string
			omissions []planted.Omission
		}{
			{planted.LastBlock, 400, "partWrite partRead", append(fences, planted.Barrier, planted.Order)},
			{planted.Lock, 25, "locked locked", fences},
		} {
			if x, err := s.run(t, c.kernel, kernel.Grid(5, 80), planted.Nothing); err != nil || x[1] != c.total {
				t.Errorf("%s: got %v, %v; want a total of %d", c.lines, x, err, c.total)
			}
			for _, omit := range c.omissions {
				_, err := s.run(t, c.kernel, kernel.Grid(5, 80), omit)
				reports(t, err, c.lines, "race in global memory")
			}
		}
	})
}

// lookBack runs a kernel that leaves some rows of running sums, and checks them.
func (s simulator) lookBack(t testing.TB, fn any, rows, blocks, threads int, omit planted.Omission) error {
	t.Helper()
	q := s.open(t)
	tiles, err := array.Zeros[int32](q, rows*blocks, 3)
	check.OK(t, err)
	if err := launch(t, q, fn, kernel.Grid(blocks, threads), check.Upload(t, q, []int32{0}), tiles, omit); err != nil {
		return err
	}
	words := check.Download(t, tiles)
	for i := range rows * blocks {
		if n, got := i%blocks+1, words[3*i+2]; got != int32(n*(n+1)/2) {
			return fmt.Errorf("tile %d sums to %d", i, got)
		}
	}
	return nil
}

func TestLookBack(t *testing.T) {
	everywhere(t, func(t *testing.T, s simulator) {
		for _, c := range []struct {
			kernel        any
			rows, threads int
			spin          string
		}{
			{planted.LookBack, 1, 80, "warpSpin"},
			{planted.Sweep, 8, 8, "threadSpin"},
		} {
			const blocks = 150
			check.OK(t, s.lookBack(t, c.kernel, c.rows, blocks, c.threads, planted.Nothing))
			for _, omit := range []planted.Omission{planted.Release, planted.Acquire} {
				reports(t, s.lookBack(t, c.kernel, c.rows, blocks, c.threads, omit), "tileWrite tileRead", "race in global memory")
			}
			if s.seed != 1 { // whose blocks start in the order that the kernel hopes for
				reports(t, s.lookBack(t, c.kernel, c.rows, blocks, c.threads, planted.Ticket), c.spin, "deadlock", "ticket")
			}
			if s.seed == 0 {
				reports(t, s.lookBack(t, c.kernel, c.rows, 2, c.threads, planted.Ticket), c.spin, "deadlock", "of block 1")
			}
		}
	})
}

// The time for each block should hardly grow with their number.
func BenchmarkLookBack(b *testing.B) {
	for _, blocks := range []int{1000, 4000} {
		b.Run(fmt.Sprint(blocks), func(b *testing.B) {
			for b.Loop() {
				check.OK(b, simulator{32, sim.Orders - 1}.lookBack(b, planted.LookBack, 1, blocks, 32, planted.Nothing))
			}
		})
	}
}

func TestWaitingForWhatNeedNotHaveStarted(t *testing.T) {
	for seed, waiter := range []int{2, 0} {
		s := simulator{32, uint64(seed)}
		_, err := s.run(t, planted.AwaitBlocks, kernel.Grid(3, 1), waiter)
		reports(t, err, "awaitBlocks", fmt.Sprint("deadlock: thread 0 of block ", waiter), "ticket", fmt.Sprint("ANYWARP_SIM_SEED=", seed))
		_, err = s.run(t, planted.SpinOnWarps, oneBlock)
		reports(t, err, "spinOnWarps", "deadlock", "one by one")
	}
}

func TestLongLoopIsNoDeadlock(t *testing.T) {
	everywhere(t, func(t *testing.T, s simulator) {
		if x, err := s.run(t, planted.Patient, kernel.Grid(2, 4), 20_000); err != nil || x[1] != 8 {
			t.Errorf("got %v, %v; want all 8 threads to finish", x, err)
		}
	})
}
