package engine

import (
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/pool"
)

// CounterCount is how many uint32s Counters returns.
const CounterCount = 4096

const maxSpareTethers = 1024

var errOwnerClosed = fmt.Errorf("%w, which came with closing the queue that owned it", ErrFreed)

// A Buffer is memory on a device. Its contents start undefined.
type Buffer struct {
	queue    *Queue
	size     int
	tether   *tether // guarded by Device.mu; nil after Free
	freed    atomic.Bool
	internal bool // the queue's counters: never spoiled, counted or freed early
	borrowed bool // from another library: never pooled or counted
	readOnly bool
	shielded bool // never spoiled
}

// Shield keeps faults out of a new buffer, such as one of statistics that many
// requests add to. They would otherwise pass through it from one request to the next.
func (b *Buffer) Shield() { b.shielded = true }

// A tether bears the cleanup of the one Buffer that points to it. Adding and
// stopping a cleanup cost more than all the rest of Alloc and Free, so Free
// passes the tether on to a later buffer, cleanup and all.
type tether struct{ allocation *allocation }

// An allocation is the engine's record of a buffer, guarded by Device.mu. It
// does not keep the Buffer alive.
type allocation struct {
	owner   *stream // nil once released
	index   int     // in owner.owned
	block   *pool.Block
	counted int64 // its part of Stats.InUse
	write   use
	reads   []use    // since write, the last on each stream
	outcome *outcome // of write, unless that is known to be good
	lease   *lease   // once it is lent or borrowed
}

func (a *allocation) span(offset, size int) backend.Span {
	if a.block == nil {
		return backend.Span{}
	}
	return backend.Span{Memory: a.block.Memory, Offset: a.block.Offset + offset, Size: size}
}

// Alloc returns a buffer, aligned to 256 bytes, that lasts until it is freed or
// forgotten, or the queue is closed.
func (q *Queue) Alloc(bytes int) (*Buffer, error) {
	if captures.count.Load() > 0 { // which spares a small operation a call
		if r := q.ownCapture(); r != nil {
			return r.alloc(q, bytes)
		}
	}
	return q.alloc(bytes, false)
}

// CheckSize returns Alloc's error for a buffer that would not fit even if it were the only one.
// The queue is not nil.
func (q *Queue) CheckSize(bytes int) error {
	if d := q.stream.device; int64(bytes) > d.capacity() {
		return d.outOfMemory(bytes)
	}
	return nil
}

func (q *Queue) alloc(bytes int, internal bool) (*Buffer, error) {
	if err := q.Err(); err != nil {
		return nil, err
	}
	s, d := q.stream, q.stream.device
	if bytes < 0 {
		return nil, fmt.Errorf("cannot allocate %d bytes: the size is negative", bytes)
	}
	if err := q.CheckSize(bytes); err != nil {
		return nil, err
	}
	b := &Buffer{queue: q, size: bytes, internal: internal}

	d.mu.Lock()
	var block *pool.Block
	if bytes > 0 {
		if block = d.pool.Take(&s.timeline, bytes); block == nil {
			d.mu.Unlock()
			var err error
			if block, err = d.obtain(s, bytes); err != nil {
				return nil, err
			}
			d.mu.Lock()
		}
	}
	defer d.mu.Unlock()
	d.attach(b, block)
	if s.closed.Load() {
		d.release(b.tether.allocation)
		return nil, ErrClosed
	}
	return b, nil
}

// attach enters a new buffer in the books. The caller holds d.mu.
func (d *Device) attach(b *Buffer, block *pool.Block) {
	t, ok := pop(&d.tethers)
	if !ok {
		t = &tether{new(allocation)}
		runtime.AddCleanup(t, d.releaseForgotten, t.allocation)
	}
	b.tether = t

	s, a := b.queue.stream, t.allocation
	a.owner, a.index, a.block = s, len(s.owned), block
	s.owned = append(s.owned, a)
	if block == nil {
		return
	}
	a.write = use{s, block.Inherited.Number}
	if !b.internal && !b.borrowed {
		a.counted = int64(block.Size)
		d.count(a.counted)
		d.stats.Allocations++
	}
}

// release returns a's block to the pool, unless it has been already. The caller
// holds d.mu.
func (d *Device) release(a *allocation) {
	if a.owner == nil {
		return
	}
	if last, _ := pop(&a.owner.owned); last != a {
		a.owner.owned[a.index], last.index = last, a.index
	}
	if a.lease != nil {
		d.letGo(a.lease, a.before(writes)...)
	} else if a.block != nil {
		d.put(a.block, a.counted, a.write, a.reads)
	}
	clear(a.reads)
	*a = allocation{reads: a.reads[:0]}
}

// put gives a block to the pool, with its last uses. The caller holds d.mu.
func (d *Device) put(block *pool.Block, counted int64, write use, reads []use) {
	uses := make([]pool.Use, 0, 4)
	if write.stream != nil {
		uses = append(uses, pool.Use{Timeline: &write.stream.timeline, Number: write.number})
	}
	for _, u := range reads {
		uses = append(uses, pool.Use{Timeline: &u.stream.timeline, Number: u.number})
	}
	d.pool.Put(block, uses)
	d.count(-counted)
}

func (d *Device) releaseForgotten(a *allocation) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.stats.Collected += a.counted
	d.release(a)
}

// Free gives the memory back, without waiting: work already queued still sees
// it. Later uses fail with ErrFreed, and a later Free does nothing.
func (b *Buffer) Free() {
	d := b.Device()
	if d == nil || b.internal {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if b.tether == nil {
		return
	}
	b.freed.Store(true)
	if r := b.queue.stream.recorder; r == nil || !r.keep(b) {
		d.release(b.tether.allocation)
		if len(d.tethers) < maxSpareTethers {
			d.tethers = append(d.tethers, b.tether)
		}
	}
	b.tether = nil
}

// Size returns the bytes that were asked for.
func (b *Buffer) Size() int {
	if b == nil {
		return 0
	}
	return b.size
}

// Queue returns the queue that owns the buffer.
func (b *Buffer) Queue() *Queue {
	if b == nil {
		return nil
	}
	return b.queue
}

// Device returns the device that holds the buffer.
func (b *Buffer) Device() *Device { return b.Queue().Device() }

// Err returns an ErrFreed once the buffer is freed, by itself or with its queue.
func (b *Buffer) Err() error {
	switch {
	case b.Queue() == nil:
		return errNoBuffer
	case b.freed.Load():
		return ErrFreed
	case b.queue.stream.closed.Load():
		return errOwnerClosed
	}
	return nil
}

// Counters returns zeroed memory that the queue owns, for kernels whose blocks
// count each other. They must leave it zeroed, so it is not for kernels that can
// fault. It carries no faults, is not counted as in use, and ignores Free.
func (q *Queue) Counters() (*Buffer, error) {
	if err := q.Err(); err != nil {
		return nil, err
	}
	q = q.unbound()
	q.countersMu.Lock()
	defer q.countersMu.Unlock()
	if q.counters == nil {
		b, err := q.alloc(4*CounterCount, true)
		if err != nil {
			return nil, err
		}
		if err := q.Zero(b, 0, b.size); err != nil {
			return nil, err
		}
		q.counters = b
	}
	return q.counters, nil
}
