package opencl

import (
	"errors"
	"fmt"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/driver"
)

type memory struct {
	device *device
	handle uintptr // zero once freed
	size   int
}

func (d *device) Alloc(bytes int) (backend.Memory, error) {
	if bytes < 0 {
		return nil, fmt.Errorf("opencl: cannot allocate %d bytes", bytes)
	}
	if err := d.loss.Err(); err != nil { // the driver's answer might pass for a want of memory
		return nil, err
	}
	handle, err := d.allocate(max(bytes, 1)) // the driver refuses to allocate nothing
	if code := statusOf(err); code == invalidBufferSize || code == outOfResources {
		err = fmt.Errorf("%w (%w)", backend.ErrOutOfMemory, err)
	}
	if err != nil {
		return nil, fmt.Errorf("opencl: allocating %d bytes of the %d on %s: %w", bytes, d.info.Memory, d.info.Name, err)
	}
	return &memory{d, handle, bytes}, nil
}

// allocate returns a buffer that really has its memory. A driver may put off
// finding any until the first use, when it is too late to make room.
//
// It is left to the driver to enforce its limit on one buffer, since one that
// states a quarter of the device, as NVIDIA's does, may grant more.
func (d *device) allocate(bytes int) (uintptr, error) {
	if int64(bytes) > d.info.Memory {
		return 0, backend.ErrOutOfMemory
	}
	handle, err := d.create(clCreateBuffer, d.context, readWrite, uintptr(bytes), 0)
	if err != nil {
		return 0, err
	}
	if err = d.zero(d.chores, handle, 0, 1); err == nil {
		err = d.drive(clFinish, d.chores)
	}
	if err != nil {
		d.release(clReleaseMemObject, handle)
		return 0, err
	}
	return handle, nil
}

func (m *memory) Bytes() []byte { return nil }

func (m *memory) Free() error {
	handle := m.handle
	if handle == 0 {
		return errors.New("opencl: the memory was already freed")
	}
	m.handle = 0
	return prefixed(m.device.call(clReleaseMemObject, handle))
}

// buffer returns the handle of a span's memory, once it has checked the span.
func (d *device) buffer(s backend.Span) (uintptr, error) {
	m, ok := s.Memory.(*memory)
	switch {
	case !ok || m.device != d:
		return 0, errors.New("the memory belongs to another device")
	case m.handle == 0:
		return 0, errors.New("the memory was freed")
	}
	return m.handle, driver.CheckSpan(s, m.size)
}

// Pin has nothing to do: OpenCL cannot lock pages that it did not allocate.
func (d *device) Pin([]byte) (unpin func() error, err error) {
	return func() error { return nil }, nil
}
