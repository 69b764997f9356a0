package device

import (
	"time"

	"github.com/anywarp/anywarp/internal/engine"
)

// An Event is a point in a queue's work. It needs no closing, and outlives its
// queue. It carries no faults: those come from the queue and from arrays.
type Event engine.Event

func (e *Event) engine() *engine.Event { return (*engine.Event)(e) }

// Record returns an event that occurs when the work queued so far is complete.
func (q *Queue) Record() (*Event, error) {
	e, err := q.engine().Record()
	return (*Event)(e), wrap(err)
}

// After holds the queue's later work back until all the events have occurred.
// Uses of an array need no such help: they are ordered already.
//
// The events may be of any device. After returns at once, except that for a GPU's
// queue it waits for the events of other devices.
func (q *Queue) After(events ...*Event) error {
	if err := q.engine().Err(); err != nil {
		return wrap(err)
	}
	for _, e := range events {
		if err := q.engine().After(e.engine()); err != nil {
			return wrap(err)
		}
	}
	return nil
}

// Wait blocks until the event has occurred.
func (e *Event) Wait() error { return wrap(e.engine().Wait()) }

// Done reports whether the event has occurred, without blocking.
func (e *Event) Done() (bool, error) {
	done, err := e.engine().Done()
	return done, wrap(err)
}

// Since waits for both events, which are of one device, and returns the time
// from start to e by that device's clock.
func (e *Event) Since(start *Event) (time.Duration, error) {
	elapsed, err := e.engine().Since(start.engine())
	return elapsed, wrap(err)
}
