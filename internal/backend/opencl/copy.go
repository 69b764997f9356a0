package opencl

import (
	"cmp"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/driver"
)

func (s *stream) Write(dst backend.Span, src []byte) error {
	return s.transfer(clEnqueueWriteBuffer, dst, src, driver.SameSize(dst.Size, len(src)))
}

func (s *stream) Read(dst []byte, src backend.Span) error {
	return s.transfer(clEnqueueReadBuffer, src, dst, driver.SameSize(len(dst), src.Size))
}

func (s *stream) transfer(f function, span backend.Span, host []byte, mismatch error) error {
	if span.Size == 0 && len(host) == 0 {
		return nil
	}
	buffer, err := s.device.buffer(span)
	if err := cmp.Or(err, mismatch); err != nil {
		return prefixed(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.device.loans.Lend(host, func(address uintptr) (backend.Event, error) {
		return s.observe(false, func(done *uintptr) error {
			return s.device.call(f, s.queue, buffer, nonBlocking, uintptr(span.Offset), uintptr(span.Size), address, 0, 0, uintptr(unsafe.Pointer(done)))
		})
	})
}

func (s *stream) Copy(dst, src backend.Span) error {
	if dst.Size == 0 && src.Size == 0 {
		return nil
	}
	to, dstErr := s.device.buffer(dst)
	from, srcErr := s.device.buffer(src)
	if err := cmp.Or(dstErr, srcErr, driver.SameSize(dst.Size, src.Size)); err != nil {
		return prefixed(err)
	}
	return s.submit(func() error {
		return s.device.call(clEnqueueCopyBuffer, s.queue, from, to, uintptr(src.Offset), uintptr(dst.Offset), uintptr(dst.Size), 0, 0, 0)
	})
}

func (s *stream) Zero(dst backend.Span) error {
	if dst.Size == 0 {
		return nil
	}
	buffer, err := s.device.buffer(dst)
	if err != nil {
		return prefixed(err)
	}
	return s.submit(func() error { return s.device.zero(s.queue, buffer, dst.Offset, dst.Size) })
}

// zero fills with the longest pattern that fits, as a driver may store one at a
// time, and in pieces, as it may count them in 32 bits.
func (d *device) zero(queue, buffer uintptr, offset, size int) error {
	const piece = 1 << 30
	var zeros [16]byte
	bits := offset | size | len(zeros)
	pattern := bits & -bits
	for done := 0; done < size; done += piece {
		err := d.call(clEnqueueFillBuffer, queue, buffer, uintptr(unsafe.Pointer(&zeros)), uintptr(pattern),
			uintptr(offset+done), uintptr(min(piece, size-done)), 0, 0, 0)
		if err != nil {
			return err
		}
	}
	return nil
}
