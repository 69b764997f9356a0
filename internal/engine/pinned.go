package engine

import (
	"fmt"
	"os"
	"runtime"
	"sync"
	"unsafe"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/backend/worker"
)

// Pinned is host memory that a device can copy to and from asynchronously. It
// lies on Go's heap, so its bytes stay valid for as long as anything refers to
// them: Free only unpins them.
type Pinned struct{ memory *hostMemory }

// hostMemory is Go memory that queued copies use.
type hostMemory struct {
	bytes []byte

	mu     sync.Mutex
	unpin  func() error // nil if it is not pinned
	copies int
	freed  bool
}

// Pin returns zeroed host memory, pinned for the queue's device.
func (q *Queue) Pin(bytes int) (*Pinned, error) {
	if err := q.Err(); err != nil {
		return nil, err
	}
	d := q.Device()
	if bytes < 0 {
		return nil, fmt.Errorf("cannot pin %d bytes: the size is negative", bytes)
	}
	if int64(bytes) > d.total() { // no buffer could match it
		return nil, fmt.Errorf("%w: cannot pin %s for %s, which has only %s", ErrOutOfMemory, FormatBytes(int64(bytes)), d, FormatBytes(d.total()))
	}
	if err := FitsHost(bytes); err != nil {
		return nil, err
	}
	m := new(hostMemory)
	if bytes > 0 {
		pages := wholePages(bytes)
		unpin, err := d.backend.Pin(pages)
		if err != nil {
			return nil, fmt.Errorf("pinning %s for %s: %w", FormatBytes(int64(bytes)), d, err)
		}
		m.bytes, m.unpin = pages[:bytes:bytes], unpin
	}
	p := &Pinned{m}
	// Unpinning may wait for the device, which a cleanup must not do.
	runtime.AddCleanup(p, func(m *hostMemory) { go m.free() }, m)
	return p, nil
}

// FitsHost returns an error for a size beyond the host's memory, which a GPU's
// may be. Go would die of the attempt to allocate it.
func FitsHost(bytes int) error {
	if total := worker.TotalMemory(); int64(bytes) > total {
		return fmt.Errorf("%w on the host: %s do not fit in its %s; copy the array in slices", ErrOutOfMemory, FormatBytes(int64(bytes)), FormatBytes(total))
	}
	return nil
}

// wholePages returns at least that many bytes, on pages that hold nothing else:
// drivers pin by the page, and refuse to pin one twice.
func wholePages(bytes int) []byte {
	page := os.Getpagesize()
	size := arith.RoundUp(bytes, page)
	room := make([]byte, size+page)
	start := int(-uintptr(unsafe.Pointer(&room[0])) % uintptr(page))
	return room[start : start+size]
}

// Bytes returns the memory.
func (p *Pinned) Bytes() []byte {
	if p == nil || p.memory == nil {
		return nil
	}
	return p.memory.bytes
}

// Free unpins the memory, once the copies already queued are complete. Later
// copies fail with ErrFreed, and a later Free does nothing.
func (p *Pinned) Free() {
	if p != nil && p.memory != nil {
		p.memory.free()
	}
}

// lend keeps the memory pinned for the copy that submit queues.
func (p *Pinned) lend(k kind, submit func(o *outcome, bytes []byte) error) error {
	if p == nil || p.memory == nil {
		return errNoPinned
	}
	if err := outsideCapture("copy to or from pinned memory"); err != nil {
		return err
	}
	m := p.memory
	held := m.hold()
	runtime.KeepAlive(p)
	if !held {
		return ErrFreed
	}
	o := &outcome{kind: k, held: m}
	err := submit(o, m.bytes)
	if o.number == 0 { // refused outright, so it will never be resolved
		m.release()
	}
	return err
}

func (m *hostMemory) hold() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.freed {
		m.copies++
	}
	return !m.freed
}

// release ends a copy. It does not block, since a stream calls it under lock.
func (m *hostMemory) release() {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.copies--; m.freed && m.copies == 0 {
		go m.free()
	}
}

func (m *hostMemory) free() {
	var unpin func() error
	m.mu.Lock()
	if m.freed = true; m.copies == 0 {
		unpin, m.unpin = m.unpin, nil
	}
	m.mu.Unlock()
	if unpin != nil {
		_ = unpin() // fails only on a lost device, which its queues report
		runtime.KeepAlive(m.bytes)
	}
}
