// Package worker holds what the backends that run on the CPU have in common:
// memory that Go can address, and streams that a goroutine works through.
package worker

import (
	"sync"

	"github.com/anywarp/anywarp/internal/backend"
)

// backlog is how many tasks may wait in a stream before adding one blocks. It
// stops a loop that never waits from queueing without bound.
const backlog = 1024

// NewStream returns a stream for a device whose Memory has Bytes.
//
// Launch calls prepare, which must copy whatever it keeps of its argument. The
// stream calls run when the launch's turn comes, and run's error is the
// launch's Report.
func NewStream(prepare func(l *backend.Launch) (run func() error, err error)) backend.Stream {
	s := &stream{prepare: prepare}
	s.room.L = &s.mu
	return s
}

type stream struct {
	prepare func(*backend.Launch) (func() error, error)

	mu      sync.Mutex
	room    sync.Cond // signalled when waiting is emptied
	waiting []func()
	busy    bool // whether a goroutine is in drain
}

func (s *stream) add(task func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.waiting) >= backlog {
		s.room.Wait()
	}
	s.waiting = append(s.waiting, task)
	if !s.busy {
		s.busy = true
		go s.drain()
	}
}

// drain runs tasks until there are none, so an idle stream has no goroutine.
func (s *stream) drain() {
	for batch := s.take(nil); len(batch) > 0; batch = s.take(batch[:0]) {
		for i, task := range batch {
			batch[i] = nil // what the task holds is garbage once it has run
			task()
		}
	}
}

// take exchanges the waiting tasks for an empty buffer. If there are none, the
// stream becomes idle.
func (s *stream) take(empty []func()) (batch []func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.busy = len(s.waiting) > 0; s.busy {
		batch, s.waiting = s.waiting, empty
		s.room.Broadcast()
	}
	return batch
}

func (s *stream) idle() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.busy
}

func (s *stream) Launch(l *backend.Launch) (backend.Report, error) {
	run, err := s.prepare(l)
	if err != nil {
		return nil, err
	}
	var fault error
	s.add(func() { fault = run() })
	return func() error { return fault }, nil
}

func (s *stream) Call(f func()) error {
	s.add(f)
	return nil
}

func (s *stream) Wait() error { return s.record(false).Wait() }

func (s *stream) Close() error { return nil }
