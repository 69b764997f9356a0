package opencl

import (
	"cmp"
	"errors"
	"fmt"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
)

// An event is the end of a command, which may still be in its stream's backlog.
type event struct {
	stream *stream
	timed  bool
	placed chan struct{} // closed once the command is flushed, and handle is set
	handle uintptr

	closed atomic.Bool
	users  atomic.Int32 // the owner, and whatever still needs the handle
}

var errClosedEvent = errors.New("opencl: the event is closed")

func (s *stream) Record(timed bool) (backend.Event, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.fetchFaults(); err != nil {
		return nil, err
	}
	return s.observe(timed, func(handle *uintptr) error {
		return s.device.call(clEnqueueMarkerWithWaitList, s.queue, 0, 0, uintptr(unsafe.Pointer(handle)))
	})
}

// observe adds one command, and returns the event of its end. The caller holds s.mu.
func (s *stream) observe(timed bool, enqueue func(handle *uintptr) error) (backend.Event, error) {
	e := &event{stream: s, timed: timed, placed: make(chan struct{})}
	e.users.Store(2) // the owner, and the step
	err := s.do(func() error {
		if err := enqueue(&e.handle); err != nil {
			return err
		}
		defer e.release()
		defer close(e.placed)
		return s.device.drive(clFlush, s.queue) // before another queue can wait for it
	})
	if err != nil {
		return nil, err
	}
	return e, nil
}

// retain keeps the handle valid until release, unless it is too late.
func (e *event) retain() error {
	for n := e.users.Load(); n > 0 && !e.closed.Load(); n = e.users.Load() {
		if e.users.CompareAndSwap(n, n+1) {
			return nil
		}
	}
	return errClosedEvent
}

func (e *event) release() {
	if e.users.Add(-1) == 0 {
		e.stream.device.release(clReleaseEvent, e.handle)
	}
}

func (e *event) Close() error {
	if !e.closed.Swap(true) {
		e.release()
	}
	return nil
}

// awaitPlace blocks until the driver has the command, or never will.
func (e *event) awaitPlace() error {
	select {
	case <-e.placed:
	case <-e.stream.failed:
	}
	if !isClosed(e.placed) {
		return e.stream.failure
	}
	return nil
}

func isClosed(c chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func (s *stream) Await(other backend.Event) error {
	e, ok := other.(*event)
	if !ok || e.stream.device != s.device {
		return errors.New("opencl: cannot await an event of another device")
	}
	if err := e.retain(); err != nil {
		return err
	}
	barrier := func() error {
		defer e.release()
		if err := e.awaitPlace(); err != nil {
			return err
		}
		return s.device.call(clEnqueueBarrierWithWaitList, s.queue, 1, uintptr(unsafe.Pointer(&e.handle)), 0)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if isClosed(e.placed) {
		return s.do(barrier)
	}
	return s.hold(barrier)
}

func (e *event) Occurred() (bool, error) {
	if !isClosed(e.placed) && !isClosed(e.stream.failed) {
		return false, nil
	}
	var state status
	err := e.use(func(d *device) error {
		q := d.query(clGetEventInfo, e.handle)
		if state = scalar[status](q, executionStatus); state < complete {
			return d.lose(fmt.Errorf("a command ended with %s", state.name()))
		}
		return d.lose(q.err)
	})
	return err == nil && state == complete, err
}

func (e *event) Wait() error {
	return e.use(func(d *device) error { return d.lose(d.call(clWaitForEvents, 1, uintptr(unsafe.Pointer(&e.handle)))) })
}

// use runs f once the event has a handle.
func (e *event) use(f func(*device) error) error {
	if err := e.retain(); err != nil {
		return err
	}
	defer e.release()
	if err := e.awaitPlace(); err != nil {
		return err
	}
	return f(e.stream.device)
}

func (e *event) Since(other backend.Event) (time.Duration, error) {
	start, ok := other.(*event)
	if !ok || start.stream.device != e.stream.device {
		return 0, errors.New("opencl: cannot measure from an event of another device")
	}
	if !start.timed || !e.timed {
		return 0, errors.New("opencl: cannot measure between events unless both are timed")
	}
	from, fromErr := start.clock()
	to, toErr := e.clock()
	return to - from, cmp.Or(fromErr, toErr)
}

// clock returns the device's time when the event occurred.
func (e *event) clock() (reading time.Duration, err error) {
	err = e.use(func(d *device) error {
		q := d.query(clGetEventProfilingInfo, e.handle)
		reading = scalar[time.Duration](q, commandEnd)
		return prefixed(q.err)
	})
	return reading, err
}
