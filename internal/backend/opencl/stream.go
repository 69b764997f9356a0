package opencl

import (
	"cmp"
	"sync"

	"github.com/anywarp/anywarp/internal/backend"
)

// A stream is an in-order command queue, with a backlog of the steps that cannot
// be given to it yet.
type stream struct {
	device *device
	queue  uintptr

	mu      sync.Mutex // since Wait adds a marker, at any time
	held    bool       // a goroutine is working through the backlog, and alone uses the queue
	backlog []step
	faults  faultCursor

	draining sync.WaitGroup

	failed  chan struct{} // closed once a step of the backlog has failed, which ends the stream
	failure error
}

// A step adds commands to the queue.
type step func() error

func (d *device) NewStream() (backend.Stream, error) {
	if err := d.loss.Err(); err != nil {
		return nil, err
	}
	// A queue can time all of its commands or none, and any event may be timed.
	queue, err := d.newQueue(queueProfiling)
	if err != nil {
		return nil, prefixed(err)
	}
	return &stream{device: d, queue: queue, failed: make(chan struct{})}, nil
}

// submit is do, for a caller that does not hold s.mu.
func (s *stream) submit(next step) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.do(next)
}

// do takes a step now, or else after the backlog.
func (s *stream) do(next step) error {
	if s.held {
		return s.hold(next)
	}
	return s.take(next)
}

// take flushes after every step. A driver need not start a command before that,
// and whatever polls or awaits one would never see it end.
func (s *stream) take(next step) error {
	if err := s.device.loss.Err(); err != nil {
		return err
	}
	err, then := next(), clFlush
	if statusOf(err) == outOfResources { // which is also what NVIDIA's driver says after a kernel's fault
		then = clFinish
	}
	err = cmp.Or(err, s.device.drive(then, s.queue))
	if err == nil {
		return nil
	}
	return cmp.Or(s.device.loss.Err(), prefixed(err))
}

// hold adds a step that may block, so that later ones wait behind it.
func (s *stream) hold(next step) error {
	if err := cmp.Or(s.failure, s.device.loss.Err()); err != nil {
		return err
	}
	s.backlog = append(s.backlog, next)
	if !s.held {
		s.held = true
		s.draining.Go(s.drain)
	}
	return nil
}

func (s *stream) drain() {
	for steps := s.takeBacklog(); len(steps) > 0; steps = s.takeBacklog() {
		for i, next := range steps {
			steps[i] = nil
			if err := s.take(next); err != nil {
				s.fail(err)
				return
			}
		}
	}
}

func (s *stream) takeBacklog() (steps []step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	steps, s.backlog = s.backlog, nil
	s.held = len(steps) > 0
	return steps
}

// fail leaves the stream held for good. Its caller was told that the step was
// accepted, so no later one may run without it.
func (s *stream) fail(err error) {
	_ = s.device.call(clFinish, s.queue) // so that nothing still runs when the failure is seen
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failure, s.backlog = err, nil
	close(s.failed)
}

func (s *stream) Call(f func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.fetchFaults(); err != nil {
		return err
	}
	return s.hold(func() error {
		err := s.device.drive(clFinish, s.queue)
		if err == nil {
			f()
		}
		return err
	})
}

// Wait goes by a marker, since clFinish may also wait for work added meanwhile.
func (s *stream) Wait() error {
	e, err := s.Record(false)
	if err != nil {
		return err
	}
	return cmp.Or(e.Wait(), e.Close())
}

func (s *stream) Close() error {
	s.draining.Wait()
	s.faults.leave()
	return prefixed(s.device.call(clReleaseCommandQueue, s.queue))
}
