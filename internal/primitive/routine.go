package primitive

import (
	"slices"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/compiler/fuse"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/record"
)

// A routine is one call of a primitive: its launches, and its scratch memory.
// After its first error it does nothing more.
//
// Which kernels it uses must not depend on the device, so that a recording made
// on one serves all. How often it launches each may.
type routine struct {
	queue   *engine.Queue
	dry     bool // it only records its kernels
	guarded bool
	scratch []*engine.Buffer
	err     error
}

// perform runs one of a primitive's two forms, given the formulas that it uses.
func perform(q *engine.Queue, onHost func() error, onDevice func(*routine), formulas ...formula.Formula) error {
	d := begin(q)
	if d.plans() {
		d.guarded = slices.ContainsFunc(formulas, fuse.CanFault)
		onDevice(&d)
	}
	return d.end(onHost)
}

// begin, plans and end are perform for where even one allocation shows.
func begin(q *engine.Queue) routine {
	err := q.Err()
	return routine{queue: q, dry: err == nil && (q.Device().Info().Native || q.IsDry()), err: err}
}

// plans reports whether the device's form is wanted, if only to be recorded.
func (d *routine) plans() bool { return d.err == nil && (!d.dry || record.On()) }

func (d *routine) end(onHost func() error) error {
	for _, b := range d.scratch {
		b.Free()
	}
	if d.dry && d.err == nil && !d.queue.IsDry() {
		return onHost()
	}
	return d.err
}

// waits reports whether a block may wait for those that started before it. One
// that has faulted would never answer.
func (d *routine) waits() bool { return d.queue.Device().Info().Progress && !d.guarded }

// resident returns about how many blocks the device runs at once.
func (d *routine) resident() int {
	info := d.queue.Device().Info()
	return max(info.Units*info.UnitThreads/blockThreads, 1)
}

// alloc returns scratch memory for elements of some size, contents undefined.
func (d *routine) alloc(length, size int) slice {
	if d.err != nil || d.dry || length == 0 {
		return slice{length: length}
	}
	b, err := d.queue.Alloc(length * size)
	d.scratch, d.err = append(d.scratch, b), err
	return slice{b, 0, length}
}

// zeroed is alloc of zeros.
func (d *routine) zeroed(length, size int) slice {
	s := d.alloc(length, size)
	if s.buffer != nil {
		d.err = d.queue.Zero(s.buffer, 0, length*size)
	}
	return s
}

// cut returns the first elements of a slice, and leaves it the rest.
func (s *slice) cut(length, size int) slice {
	first := slice{s.buffer, s.offset, length}
	s.offset, s.length = s.offset+length*size, s.length-length
	return first
}

// run launches so many blocks.
func (d *routine) run(l *launch, blocks int) { d.runGrid(l, blocks, 1) }

func (d *routine) runGrid(l *launch, across, down int) {
	defer l.release()
	if d.note(l); d.err == nil && !d.dry {
		d.err = l.submit(d.queue, [3]int{across, down, 1})
	}
}

// note completes a launch, and records its kernel if kernels are being recorded.
func (d *routine) note(l *launch) {
	l.guarded = d.guarded
	l.tag(arith.OneIf(d.guarded))
	if d.err == nil && record.On() {
		d.err = record.Add(l.key, l.compile)
	}
}

// runOver launches a kernel that shares out so many items with Each.
func (d *routine) runOver(l *launch, items int) {
	d.run(l, min(arith.CeilDiv(max(items, 1), blockThreads), 16*d.resident()))
}
