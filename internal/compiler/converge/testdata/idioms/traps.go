package idioms

import (
	"math"

	"github.com/anywarp/anywarp/simt"
)

// Each of these goes wrong if one rule of the analysis is dropped. They are
// given an n of 0, and an x with four elements for each thread.

// Endless is ended only by faults.
func Endless(t simt.Thread, _ int, x []int) {
	for i := t.Index(); ; i += t.BlockSize() {
		x[i]++
		t.Sync()
	}
}

// Deserted never ends for a thread that enters its loops, but none should.
func Deserted(t simt.Thread, n int, x []int) {
	if t.Index() >= n {
		return
	}
	for i := x[100/n]; i != 1; i *= 2 {
		t.SyncWarp()
	}
	for i := uint(0); i < uint(n-1); i++ {
		t.Sync()
	}
	for range math.MaxInt {
		t.Sync()
	}
	for i := 0; i < 10; i += n {
		t.Sync()
	}
}

// Unreached has a branch that only a thread in an endless loop could decide.
func Unreached(t simt.Thread, n int, _ []int) {
	if t.Index() >= n {
		return
	}
	steps := 0
	for i := n; i != 1; i *= 2 {
		steps++
	}
	if steps > 3 {
		t.Sync()
	}
}

// Unread steers by an element that no thread may load.
func Unread(t simt.Thread, n int, x []int) {
	if t.Index() >= n {
		return
	}
	if x[1<<20] == 0 {
		t.Sync()
	}
}

// Unreadable does too, and it is a fault that stops the threads.
func Unreadable(t simt.Thread, _ int, x []int) {
	if x[:t.Index()][1<<20] == 0 {
		t.Sync()
	}
}

// Stranded has all threads agree on a break, while some are waiting to go round again.
func Stranded(t simt.Thread, n int, x []int) {
	for laps := 1; ; laps++ {
		if laps < t.Index()%4 {
			continue
		}
		if x[t.Index()] = laps; n == 0 {
			break
		}
		t.SyncWarp()
	}
	t.Sync()
}

// Dropout has a warp leave after the last barrier, but not for the last time.
func Dropout(t simt.Thread, n int, _ []int) {
	for range n + 2 {
		t.Sync()
		if t.Warp() == 0 {
			return
		}
	}
}

// Uninformed steers by a result that idle lanes were never given.
func Uninformed(t simt.Thread, n int, _ []int) {
	if t.Lane() > n {
		return
	}
	isFirst := func() bool {
		if t.Warp() == 0 {
			return true
		}
		if n > 0 {
			t.Sync()
		}
		return false
	}()
	if isFirst {
		t.SyncWarp()
	}
}

// Straggler has threads write on their way out what the others read after a barrier.
func Straggler(t simt.Thread, _ int, x []int) {
	sum := 1
	for range t.Index() % 4 {
		t.Sync()
		sum += x[t.Index()&^3]
	}
	x[t.Index()] = sum
}
