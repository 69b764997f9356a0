package engine

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/pool"
)

// A stream is the state of a queue. Each of its submissions is first claimed,
// then submitted to the backend, and at last known to be complete.
type stream struct {
	device    *Device
	parent    *stream
	timeline  pool.Timeline
	submitted atomic.Uint64
	closed    atomic.Bool
	failed    atomic.Pointer[error]
	closing   sync.Once
	foreign   bool                          // the backend's stream belongs to another library
	shared    atomic.Bool                   // another library may add work to it
	track     *track                        // nil without a trace
	hostWork  atomic.Pointer[chan struct{}] // closed by the last exchange that it follows

	mu       sync.Mutex
	turn     sync.Cond // signals the end of a detour
	detour   bool      // a submission has let go of mu, to visit other streams
	backend  backend.Stream
	waiters  sync.RWMutex // read-locked while using backend without mu
	probe    backend.Event
	probed   uint64 // the last submission before probe
	awaited  []use  // points of other streams that this one already follows
	needs    []use  // and those that the current submission must follow
	spans    []backend.Span
	launch   backend.Launch
	label    label     // of the current submission
	recorder *recorder // set under device.mu too, and read under either
	retiring sync.Mutex
	pending  []*outcome // in order

	// Guarded by device.mu.
	claimed  uint64
	fault    *fault
	owned    []*allocation
	children map[*stream]struct{}
}

// A use is a submission that touches a buffer. The zero use is none.
type use struct {
	stream *stream
	number uint64
}

func (u use) complete() bool { return u.stream == nil || u.stream.reached(u.number) }

// withUse adds u to a list that has the latest use on each stream, and drops
// those that are complete.
func withUse(uses []use, u use) []use {
	for i := range uses {
		if uses[i].stream == u.stream {
			uses[i].number = max(uses[i].number, u.number)
			return uses
		}
	}
	return append(slices.DeleteFunc(uses, use.complete), u)
}

func (s *stream) reached(number uint64) bool { return s.timeline.Completed.Load() >= number }

// check marks the stream as failed if err is not nil, and reports whether it is
// still sound. Nothing on a failed stream ever counts as complete, so memory
// that its work might yet touch is not used again.
func (s *stream) check(err error) bool {
	if err != nil {
		failure := backend.Mark(fmt.Errorf("the queue on %s has failed: %w", s.device, err), ErrDeviceLost)
		s.failed.CompareAndSwap(nil, &failure)
	}
	return s.failed.Load() == nil
}

// failure is that of the stream, or else of its device, which even an idle stream shares.
func (s *stream) failure() error {
	if err := s.failed.Load(); err != nil {
		return *err
	}
	return s.device.loss.Err()
}

// awaitSubmission blocks until a claimed number has been submitted. The caller
// holds s.mu.
func (s *stream) awaitSubmission(number uint64) {
	for s.submitted.Load() < number {
		s.turn.Wait()
	}
}

// lockBetweenSubmissions takes s.mu at a moment when none is under way.
func (s *stream) lockBetweenSubmissions() {
	s.mu.Lock()
	for s.detour {
		s.turn.Wait()
	}
}

// await blocks until all the uses, which need only have been claimed, are complete.
func await(uses []use) error {
	for _, u := range uses {
		if u.complete() {
			continue
		}
		u.stream.mu.Lock()
		u.stream.awaitSubmission(u.number)
		u.stream.mu.Unlock()
		if err := u.stream.wait(u.number); err != nil {
			return err
		}
	}
	return nil
}

// afterwards calls f on a goroutine of its own once the uses are complete, which
// on a failed stream they never are.
func afterwards(uses []use, f func()) {
	go func() {
		if await(uses) == nil {
			f()
		}
	}()
}

// wait blocks until a submitted number is complete.
func (s *stream) wait(number uint64) error {
	if !s.reached(number) {
		s.sleepThroughHostWork()
	}
	s.waiters.RLock()
	defer s.waiters.RUnlock()
	if !s.reached(number) && s.failure() == nil {
		last := s.submitted.Load()
		if s.check(s.backend.Wait()) {
			s.retire(last)
		}
	}
	return s.failure()
}

// poll learns what it can of the stream's progress without blocking. It keeps
// one event in flight, the probe, and replaces it once it has occurred.
func (s *stream) poll() {
	if s.reached(s.submitted.Load()) || !s.mu.TryLock() {
		return
	}
	defer s.mu.Unlock()
	for last := s.submitted.Load(); !s.reached(last) && s.failure() == nil; {
		if s.probe == nil {
			probe, err := s.backend.Record(false)
			if s.check(err); err != nil {
				return
			}
			s.probe, s.probed = probe, last
		}
		if occurred, err := s.probe.Occurred(); !s.check(err) || !occurred {
			return
		}
		s.dropProbe()
		s.retire(s.probed)
	}
}

func (s *stream) dropProbe() {
	if s.probe != nil {
		s.check(s.probe.Close())
		s.probe = nil
	}
}

// retire notes that all work up to a number is complete, and resolves its
// outcomes.
func (s *stream) retire(number uint64) {
	s.retiring.Lock()
	defer s.retiring.Unlock()
	if s.reached(number) {
		return
	}
	done := 0
	for ; done < len(s.pending) && s.pending[done].number <= number; done++ {
		s.conclude(s.pending[done])
	}
	s.pending = slices.Delete(s.pending, 0, done)
	s.track.flush(number)
	// Published last, so that whoever sees it also sees the faults.
	s.timeline.Completed.Store(number)
}
