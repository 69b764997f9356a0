package engine

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"
)

// A Queue runs work on one device, in order, and owns the buffers that it
// allocates. It is a handle that the engine itself never holds, so that the
// collector can tell when the program has forgotten it.
type Queue struct {
	stream  *stream
	parent  *Queue // kept alive, since a forgotten parent closes its children
	cleanup runtime.Cleanup

	ctx      context.Context // bounds its waits, unless nil
	original *Queue          // of which this is another handle, with another context
	dry      bool
	explain  func(error) error

	countersMu sync.Mutex
	counters   *Buffer
}

// NewQueue opens the device if need be, and returns a new queue on it.
func (d *Device) NewQueue() (*Queue, error) { return d.newQueue(nil) }

// Child returns a new queue that has q's context and is closed along with q, and
// is otherwise independent of it.
func (q *Queue) Child() (*Queue, error) {
	if err := q.Err(); err != nil {
		return nil, err
	}
	return q.stream.device.newQueue(q)
}

func (d *Device) newQueue(parent *Queue) (*Queue, error) {
	borrowed, err := d.borrowStream()
	if err != nil {
		return nil, err
	}
	return d.queueOn(&stream{backend: borrowed}, parent)
}

func (d *Device) queueOn(s *stream, parent *Queue) (*Queue, error) {
	s.device, s.turn.L = d, &s.mu
	d.tracer.attach(s)
	if !d.register(s, parent) {
		s.giveBack()
		return nil, ErrClosed
	}
	q := &Queue{stream: s, parent: parent}
	if parent != nil {
		q.ctx = parent.ctx
	}
	// Closing waits for the device, which a cleanup must not do.
	q.cleanup = runtime.AddCleanup(q, func(s *stream) { go s.close() }, s)
	return q, nil
}

// register adds s to its device and its parent, unless the parent has closed.
func (d *Device) register(s *stream, parent *Queue) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if parent != nil {
		s.parent = parent.stream
		if s.parent.closed.Load() {
			return false
		}
		if s.parent.children == nil {
			s.parent.children = make(map[*stream]struct{})
		}
		s.parent.children[s] = struct{}{}
	}
	d.streams[s] = struct{}{}
	return true
}

// Dry returns another handle on q, which tells primitives only to record their kernels.
func (q *Queue) Dry() *Queue { return &Queue{stream: q.stream, original: q.unbound(), dry: true} }

// Explaining returns another handle on q, whose kernels' faults are put in other words.
func (q *Queue) Explaining(explain func(fault error) error) *Queue {
	return &Queue{stream: q.stream, original: q.unbound(), explain: explain}
}

// IsDry reports whether q came from Dry.
func (q *Queue) IsDry() bool { return q.dry }

// Device returns the queue's device, or nil for a nil or zero queue.
func (q *Queue) Device() *Device {
	if q == nil || q.stream == nil {
		return nil
	}
	return q.stream.device
}

// Err returns the reason why the queue takes no work, if there is one: it is
// nil or zero, or closed, or its device has failed.
func (q *Queue) Err() error {
	switch {
	case q.Device() == nil:
		return errNoQueue
	case q.stream.closed.Load():
		return ErrClosed
	}
	return q.stream.failure()
}

// Wait blocks until all work so far is complete, and returns the first fault
// since the last Wait.
// If the queue's context ends first, the fault is kept for a later Wait.
func (q *Queue) Wait() error {
	if err := cmp.Or(q.Err(), outsideCapture("wait")); err != nil {
		return err
	}
	defer runtime.KeepAlive(q)
	last := q.frontier()
	if err := within(q.ctx, func() error { return last.stream.wait(last.number) }); err != nil {
		return err
	}
	return q.stream.takeFault().error()
}

// Close waits for the queue's work, closes its children and frees its buffers.
// It returns the queue's fault unless that was already reported. A child keeps
// its fault for its own Close.
func (q *Queue) Close() error {
	if q.Device() == nil {
		return errNoQueue
	}
	q.unbound().cleanup.Stop()
	if err := q.stream.closeWithin(q.ctx); err != nil {
		return err
	}
	if err := q.stream.failure(); err != nil {
		return err
	}
	return q.stream.takeUnreportedFault().error()
}

// closeWithin leaves the end of closing to another goroutine, if ctx ends while
// there is work to wait for.
func (s *stream) closeWithin(ctx context.Context) error {
	if canEnd(ctx) && !s.stop() {
		go s.close() // even if ctx has ended already
		return within(ctx, func() error { s.close(); return nil })
	}
	s.close()
	return nil
}

// stop has the stream and its descendants refuse work, and reports whether all are idle.
func (s *stream) stop() (idle bool) {
	last, children := s.refuseWork()
	s.poll()
	idle = s.reached(last) && !s.shared.Load()
	for _, child := range children {
		idle = child.stop() && idle
	}
	return idle
}

// close returns once the stream is closed, whichever goroutine does the work.
func (s *stream) close() {
	s.closing.Do(func() {
		last, children := s.refuseWork()
		for _, child := range children {
			child.close()
		}
		s.mu.Lock()
		s.awaitSubmission(last)
		s.mu.Unlock()
		if s.wait(last) == nil && s.awaitOthers() {
			s.giveBack()
		}

		d := s.device
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.streams, s)
		if s.parent != nil {
			delete(s.parent.children, s)
		}
		d.pool.Sweep()
	})
}

// refuseWork marks the stream closed and frees its buffers, which the pool
// withholds until their uses are complete. It returns the number of the last
// submission, and the children.
func (s *stream) refuseWork() (last uint64, children []*stream) {
	d := s.device
	d.mu.Lock()
	defer d.mu.Unlock()
	s.closed.Store(true)
	for len(s.owned) > 0 {
		d.release(s.owned[len(s.owned)-1])
	}
	return s.claimed, slices.Collect(maps.Keys(s.children))
}

// giveBack parts with the backend's stream, on which all work is complete.
func (s *stream) giveBack() {
	s.waiters.Lock()
	defer s.waiters.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dropProbe()
	s.track.close()
	s.awaited = nil
	if !s.foreign {
		s.check(s.device.returnStream(s.backend))
	}
	s.backend = nil
}
