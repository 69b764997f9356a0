package driver

import (
	"fmt"
	"sync"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
)

type memory struct {
	device  *Device
	address uintptr // zero once freed
	size    int
}

// Alloc is part of [backend.Device].
func (d *Device) Alloc(bytes int) (backend.Memory, error) {
	if bytes < 0 {
		return nil, d.errorf("cannot allocate %d bytes", bytes)
	}
	m := &memory{device: d, size: bytes}
	// The driver refuses to allocate nothing.
	if err := d.Call(MemAlloc, uintptr(unsafe.Pointer(&m.address)), uintptr(max(bytes, 1))); err != nil {
		return nil, fmt.Errorf("allocating %d bytes of the %d on %s: %w", bytes, d.info.Memory, d.info.Name, err)
	}
	return m, nil
}

func (m *memory) Bytes() []byte { return nil }

func (m *memory) Free() error {
	address := m.address
	if address == 0 {
		return m.device.errorf("the memory was already freed")
	}
	m.address = 0
	return m.device.Call(MemFree, address)
}

// address returns where a span starts. It checks the span because a stray
// address would cost the whole process its context.
func (d *Device) address(s backend.Span) (uintptr, error) {
	m, ok := s.Memory.(*memory)
	switch {
	case !ok || m.device != d:
		return 0, d.errorf("the memory belongs to another device")
	case m.address == 0:
		return 0, d.errorf("the memory was freed")
	case !within(s, m.size):
		return 0, d.errorf("%w", CheckSpan(s, m.size))
	}
	return m.address + uintptr(s.Offset), nil
}

// within is apart from CheckSpan so that launches have it inlined.
func within(s backend.Span, size int) bool {
	return s.Offset >= 0 && s.Size >= 0 && s.Size <= size-s.Offset
}

// CheckSpan refuses a span that strays from an allocation of the given size.
func CheckSpan(s backend.Span, size int) error {
	if !within(s, size) {
		return fmt.Errorf("%d bytes at offset %d lie outside an allocation of %d", s.Size, s.Offset, size)
	}
	return nil
}

// Pin is part of [backend.Device].
func (d *Device) Pin(host []byte) (unpin func() error, err error) {
	if len(host) == 0 {
		return func() error { return nil }, nil
	}
	start := unsafe.Pointer(&host[0])
	if err := d.Call(HostRegister, uintptr(start), uintptr(len(host)), registerPortable); err != nil {
		return nil, fmt.Errorf("pinning %d bytes: %w", len(host), err)
	}
	registered.Store(start, nil)
	return sync.OnceValue(func() error {
		defer registered.Delete(start)
		return d.Call(HostUnregister, uintptr(start))
	}), nil
}

// registered keeps pinned memory from being collected and reused while the
// driver still knows its addresses, even if unpin is dropped uncalled. Go's heap
// does not move, so a reference is enough.
var registered sync.Map
