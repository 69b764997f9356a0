package engine

import (
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/anywarp/anywarp/internal/backend"
)

const (
	// A stream polls each time that this many more outcomes are unresolved.
	pollInterval = 128
	// With this many it waits, so that a program that outruns its device uses
	// bounded memory.
	maxPending = 4096
)

// An access is what a submission does to a range of a buffer.
type access struct {
	buffer       *Buffer
	offset, size int
	effect       effect
}

type effect uint8

const (
	reads    effect = iota
	writes          // and perhaps reads, or leaves some bytes as they were
	replaces        // nothing that the buffer held survives
)

// overwrite returns the access that sets a range of b without reading it.
func overwrite(b *Buffer, offset, size int) access {
	if offset == 0 && size == b.Size() {
		return access{b, offset, size, replaces}
	}
	return access{b, offset, size, writes}
}

// validate checks all that cannot change before the access is claimed.
func (a *access) validate(d *Device) error {
	b := a.buffer
	if err := b.Err(); err != nil {
		return err
	}
	if b.Device() != d {
		return fmt.Errorf("an array on %s cannot be used by a queue on %s; copy it there first, with Array.CopyTo(q)", b.Device(), d)
	}
	if b.readOnly && a.effect != reads {
		return errReadOnly
	}
	if a.offset < 0 || a.size < 0 || a.size > b.size-a.offset {
		return fmt.Errorf("%d bytes at offset %d are not within a buffer of %d bytes", a.size, a.offset, b.size)
	}
	return nil
}

// Usable returns the error that work on the queue would get for using b, if any.
func (q *Queue) Usable(b *Buffer) error {
	return q.validate([]access{{buffer: b}})
}

func (q *Queue) validate(accesses []access) error {
	if err := q.Err(); err != nil {
		return err
	}
	for i := range accesses {
		if err := accesses[i].validate(q.stream.device); err != nil {
			return err
		}
	}
	return nil
}

// A task adds work to s.backend, given the span of each access. It runs with
// s.mu held.
type task func(s *stream, spans []backend.Span) (backend.Report, error)

// submit runs a task in the queue's order, after all conflicting uses of its
// buffers. It fills in o, which is new.
//
// An error from the task means that the backend refused this work, and leaves
// the queue usable, unless it is ErrDeviceLost.
func (q *Queue) submit(o *outcome, accesses []access, t task) error {
	if err := q.validate(accesses); err != nil {
		return err
	}
	s := q.stream
	backlog, err := s.submit(o, accesses, t)
	runtime.KeepAlive(q)
	switch {
	case err != nil:
		return err
	case backlog >= maxPending:
		return s.wait(o.number)
	case backlog > 0 && backlog%pollInterval == 0:
		s.poll()
	}
	return nil
}

// submit returns the number of unresolved outcomes, if o is one of them.
func (s *stream) submit(o *outcome, accesses []access, t task) (backlog int, err error) {
	s.lockBetweenSubmissions()
	defer s.mu.Unlock()
	if captures.count.Load() > 0 {
		if err := s.admit(o.kind); err != nil {
			return 0, err
		}
	}
	if err := s.claim(o, accesses); err != nil {
		return 0, err
	}
	// From here on others may depend on o.number, so it is submitted come what may.
	switch err = s.followNeeds(); {
	case err != nil:
	case s.track != nil:
		o.report, err = s.track.time(s, o.number, t)
	default:
		o.report, err = t(s, s.spans)
	}
	if err != nil && errors.Is(err, ErrDeviceLost) {
		s.check(err)
	}
	// Traced work stays pending, so that the backlog has it written out in time.
	if o.report == nil && o.inputs == nil && o.held == nil && s.track == nil {
		o.resolved.Store(true)
	} else {
		s.retiring.Lock()
		s.pending = append(s.pending, o)
		backlog = len(s.pending)
		s.retiring.Unlock()
	}
	s.submitted.Store(o.number)
	return backlog, err
}

// claim numbers a submission and enters it in the books of its buffers, all at
// once or not at all. It sets s.spans and s.needs.
//
// Since claims are made one at a time on a device, a submission only ever needs
// earlier ones, and streams cannot wait for each other in a circle.
func (s *stream) claim(o *outcome, accesses []access) error {
	d := s.device
	d.mu.Lock()
	defer d.mu.Unlock()
	if s.closed.Load() {
		return ErrClosed
	}
	for i := range accesses {
		if err := accesses[i].buffer.Err(); err != nil {
			return err
		}
	}

	s.claimed++
	o.use = use{s, s.claimed}
	if o.kind == launching {
		d.stats.Launches++
	}
	if o.kind != observing && s.fault != nil && s.fault.reported {
		s.fault = nil
	}
	o.join(accesses)
	if s.recorder != nil && o.kind.changesMemory() {
		s.recorder.note(accesses)
	}

	s.spans, s.needs = s.spans[:0], s.needs[:0]
	for i := range accesses {
		access := &accesses[i]
		a := access.buffer.tether.allocation
		s.spans = append(s.spans, a.span(access.offset, access.size))
		s.need(a.write)
		if access.effect == reads {
			a.reads = withUse(a.reads, o.use)
			continue
		}
		for _, read := range a.reads {
			s.need(read)
		}
		a.write, a.reads = o.use, a.reads[:0]
	}
	return nil
}

// need notes that the current submission must follow u, unless it is bound to.
func (s *stream) need(u use) {
	if u.stream == s || u.complete() {
		return
	}
	covers := func(awaited use) bool { return awaited.stream == u.stream && awaited.number >= u.number }
	if !slices.ContainsFunc(s.awaited, covers) {
		s.needs = withUse(s.needs, u)
	}
}

// followNeeds makes the stream wait for each of s.needs. It lets go of s.mu to
// take the other streams' locks, while s.detour keeps later submissions out.
func (s *stream) followNeeds() error {
	if len(s.needs) == 0 {
		return nil
	}
	s.detour = true
	for _, u := range s.needs {
		s.mu.Unlock()
		hostWork := u.stream.hostWork.Load() // first, so that the fence is after it
		event, number, err := u.stream.fence(u.number)
		s.mu.Lock()
		if s.check(err); event != nil {
			if hostWork != nil {
				s.hostWork.Store(hostWork)
			}
			s.check(s.backend.Await(event))
			s.check(event.Close())
			s.awaited = withUse(s.awaited, use{u.stream, number})
		}
	}
	s.detour = false
	s.turn.Broadcast()
	return s.failure()
}

// fence returns an event that follows a claimed number, with the last number
// that it covers. The event is nil if that work is already complete.
func (s *stream) fence(number uint64) (backend.Event, uint64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.awaitSubmission(number)
	if s.reached(number) {
		return nil, 0, nil
	}
	if err := s.failure(); err != nil {
		return nil, 0, err
	}
	event, err := s.backend.Record(false)
	if err != nil {
		return nil, 0, err
	}
	return event, s.submitted.Load(), nil
}
