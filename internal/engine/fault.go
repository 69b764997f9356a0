package engine

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/anywarp/anywarp/internal/backend"
)

// A fault is one failure of a launch, shared by its queue and by every buffer
// that it spoiled. Device.mu guards all but err and origin.
type fault struct {
	err      error
	origin   use
	reported bool   // the user has been given err
	waited   bool   // and by the queue, which thereby spoke for later faults too
	hiddenBy *fault // the earlier fault that the queue holds instead of this one
}

func (f *fault) known() bool { return f.reported || f.hiddenBy != nil && f.hiddenBy.waited }

func (f *fault) error() error {
	if f == nil {
		return nil
	}
	return f.err
}

// An outcome is how a submission ended, or will.
type outcome struct {
	use
	report backend.Report
	inputs []*outcome // of the buffers that it reads, where those may be spoiled
	held   *hostMemory
	kind   kind

	resolved  atomic.Bool
	resolving sync.Once
	own       *fault // from report
	fault     *fault // the first of its inputs', else own
}

type kind uint8

const (
	moving      kind = iota
	launching        // counts in the statistics
	observing        // changes nothing, so it leaves the queue's fault for Wait
	downloading      // has no buffer to spoil, so its queue takes the fault
)

func (k kind) changesMemory() bool { return k == moving || k == launching }

// join makes o depend on the outcomes that its buffers carry, and then has
// those that it writes carry o. The caller holds Device.mu.
func (o *outcome) join(accesses []access) {
	// Writing a buffer whose fault the user has seen starts it afresh, unless it
	// is also an input: the result is then computed from what was spoiled.
	for i := range accesses {
		prior, effect := accesses[i].buffer.tether.allocation.outcome, accesses[i].effect
		if prior != nil && effect != replaces && !prior.succeeded() && (effect == reads || !prior.knownToFail()) {
			o.inherit(prior)
		}
	}
	for i := range accesses {
		if b := accesses[i].buffer; accesses[i].effect != reads && !b.internal && !b.shielded {
			b.tether.allocation.outcome = o
		}
	}
}

func (o *outcome) inherit(input *outcome) {
	if input.knownToFail() {
		// The user knows about the input, but not about what is now made from it.
		input = &outcome{fault: &fault{err: input.fault.err}}
		input.resolved.Store(true)
	}
	o.inputs = append(o.inputs, input)
}

func (o *outcome) succeeded() bool { return o.resolved.Load() && o.fault == nil }

func (o *outcome) knownToFail() bool { return o.resolved.Load() && o.fault != nil && o.fault.known() }

// resolve settles an outcome whose work is complete. The work of its inputs is
// then complete too, even if their streams have yet to notice.
func (o *outcome) resolve() {
	if o.resolved.Load() {
		return
	}
	o.resolving.Do(func() {
		if o.report != nil {
			if err := o.report(); err != nil {
				if !errors.Is(err, ErrDeviceLost) {
					err = backend.Mark(err, ErrFault)
				}
				o.own = &fault{err: err, origin: o.use}
			}
		}
		for _, input := range o.inputs {
			if input.resolve(); o.fault == nil {
				o.fault = input.fault
			}
		}
		if o.fault == nil {
			o.fault = o.own
		}
		o.held.release()
		o.report, o.inputs, o.held = nil, nil, nil
		o.resolved.Store(true)
	})
}

// conclude resolves the stream's oldest outcome, and keeps its fault for Wait.
func (s *stream) conclude(o *outcome) {
	o.resolve()
	f := o.own
	if o.kind == downloading {
		f = o.fault
	}
	if f == nil {
		return
	}
	s.device.mu.Lock()
	defer s.device.mu.Unlock()
	switch {
	case f != o.fault && o.fault.origin.stream == s:
		// It follows from an earlier fault of this queue, which speaks for both.
	case s.fault == nil || s.fault.reported && !f.reported:
		s.fault = f
	case f == o.own:
		f.hiddenBy = s.fault
	}
}

// takeFault removes the queue's fault, if it has one, to report it.
func (s *stream) takeFault() *fault {
	s.device.mu.Lock()
	defer s.device.mu.Unlock()
	f := s.fault
	if f != nil {
		s.fault, f.reported, f.waited = nil, true, true
	}
	return f
}

// takeUnreportedFault is takeFault, but returns nil for one the user has seen.
func (s *stream) takeUnreportedFault() *fault {
	s.device.mu.Lock()
	if s.fault != nil && s.fault.reported {
		s.fault = nil
	}
	s.device.mu.Unlock()
	return s.takeFault()
}

// report returns the error of a fault, or nil, on its way to the user.
func (d *Device) report(f *fault) error {
	if f == nil {
		return nil
	}
	// The queue that faulted may be another, which must learn of the fault now
	// for its next submission to clear it.
	if !f.origin.complete() {
		f.origin.stream.retire(f.origin.number)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	f.reported = true
	return f.err
}
