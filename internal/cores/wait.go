package cores

import "time"

const (
	// Between jobs. Yielding costs nothing on a core that nobody else wants.
	yieldIdleAfter = 20 * time.Microsecond
	sleepIdleAfter = time.Millisecond // spans a GPU's turn between two layers

	// Within a job, a core given away holds up everyone for a whole time slice.
	// That is worth it only once the worker waited for seems to have lost its
	// own core, or, later, its P.
	yieldWaitAfter = 200 * time.Microsecond
	napWaitAfter   = 2 * time.Millisecond
	nap            = 100 * time.Microsecond

	// Shorter than a time slice, yet a fair part of one.
	giveWayAfter = time.Millisecond

	pausesPerReading = 32 // of the clock: about a microsecond
)

// A waiter paces one spin. The loop around it is Go, and so can be preempted.
type waiter struct {
	pauses int
	since  time.Time
}

// spin pauses, and returns how long the wait has lasted, or 0 if it did not look.
func (w *waiter) spin() time.Duration {
	pause()
	w.pauses++
	if w.pauses%pausesPerReading != 0 {
		return 0
	}
	if w.pauses == pausesPerReading {
		w.since = time.Now()
	}
	return time.Since(w.since)
}

// wait passes a moment while another worker finishes something.
func (w *waiter) wait() {
	switch waited := w.spin(); {
	case waited > napWaitAfter:
		time.Sleep(nap)
	case waited > yieldWaitAfter:
		yieldCore()
	}
}

// linger passes a moment between jobs, or returns false when it is time to sleep.
func (w *waiter) linger() bool {
	switch waited := w.spin(); {
	case waited > sleepIdleAfter:
		return false
	case waited > yieldIdleAfter:
		yieldCore()
	}
	return true
}
