package worker

import (
	"errors"
	"time"

	"github.com/anywarp/anywarp/internal/backend"
)

type event struct {
	done chan struct{}
	at   time.Time // of a timed event; set before done is closed
}

func (s *stream) Record(timed bool) (backend.Event, error) { return s.record(timed), nil }

func (s *stream) record(timed bool) *event {
	e := &event{done: make(chan struct{})}
	occur := func() {
		if timed {
			e.at = time.Now()
		}
		close(e.done)
	}
	if s.idle() {
		occur()
	} else {
		s.add(occur)
	}
	return e
}

func (s *stream) Await(other backend.Event) error {
	e, ok := other.(*event)
	if !ok {
		return errors.New("cannot await an event of another device")
	}
	if !e.occurred() {
		s.add(func() { <-e.done })
	}
	return nil
}

func (e *event) occurred() bool {
	select {
	case <-e.done:
		return true
	default:
		return false
	}
}

func (e *event) Occurred() (bool, error) { return e.occurred(), nil }

func (e *event) Wait() error {
	<-e.done
	return nil
}

func (e *event) Since(other backend.Event) (time.Duration, error) {
	start, ok := other.(*event)
	switch {
	case !ok:
		return 0, errors.New("cannot measure from an event of another device")
	case !start.occurred() || !e.occurred():
		return 0, errors.New("cannot measure between events before both have occurred; wait for them")
	case start.at.IsZero() || e.at.IsZero():
		return 0, errors.New("cannot measure between events unless both are timed")
	}
	return e.at.Sub(start.at), nil
}

func (e *event) Close() error { return nil }
