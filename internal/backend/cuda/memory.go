//go:build !nogpu && (linux || windows) && (amd64 || arm64)

package cuda

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
)

type memory struct {
	device  *device
	address uintptr // zero once freed
	size    int
}

func (d *device) Alloc(bytes int) (backend.Memory, error) {
	if bytes < 0 {
		return nil, fmt.Errorf("cuda: cannot allocate %d bytes", bytes)
	}
	m := &memory{device: d, size: bytes}
	// The driver refuses to allocate nothing.
	if err := d.call(cuMemAlloc, uintptr(unsafe.Pointer(&m.address)), uintptr(max(bytes, 1))); err != nil {
		return nil, fmt.Errorf("allocating %d bytes of the %d on %s: %w", bytes, d.info.Memory, d.info.Name, err)
	}
	return m, nil
}

func (m *memory) Bytes() []byte { return nil }

func (m *memory) Free() error {
	address := m.address
	if address == 0 {
		return errors.New("cuda: the memory was already freed")
	}
	m.address = 0
	return m.device.call(cuMemFree, address)
}

// address returns where a span starts. It checks the span because a stray
// address would cost the whole process its context.
func (d *device) address(s backend.Span) (uintptr, error) {
	m, ok := s.Memory.(*memory)
	switch {
	case !ok || m.device != d:
		return 0, errors.New("cuda: the memory belongs to another device")
	case m.address == 0:
		return 0, errors.New("cuda: the memory was freed")
	case s.Offset < 0 || s.Size < 0 || s.Size > m.size-s.Offset:
		return 0, fmt.Errorf("cuda: %d bytes at offset %d lie outside an allocation of %d", s.Size, s.Offset, m.size)
	}
	return m.address + uintptr(s.Offset), nil
}

func (d *device) Pin(host []byte) (unpin func() error, err error) {
	if len(host) == 0 {
		return func() error { return nil }, nil
	}
	start := unsafe.Pointer(&host[0])
	if err := d.call(cuMemHostRegister, uintptr(start), uintptr(len(host)), registerPortable); err != nil {
		return nil, fmt.Errorf("pinning %d bytes: %w", len(host), err)
	}
	registered.Store(start, nil)
	return sync.OnceValue(func() error {
		defer registered.Delete(start)
		return d.call(cuMemHostUnregister, uintptr(start))
	}), nil
}

// registered keeps pinned memory from being collected and reused while the
// driver still knows its addresses, even if unpin is dropped uncalled. Go's heap
// does not move, so a reference is enough.
var registered sync.Map
