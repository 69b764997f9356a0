package driver

import (
	"cmp"
	"fmt"

	"github.com/anywarp/anywarp/internal/backend"
)

func (s *stream) Write(dst backend.Span, src []byte) error {
	if dst.Size == 0 && len(src) == 0 {
		return nil
	}
	to, err := s.device.address(dst)
	if err := cmp.Or(err, s.sameSize(dst.Size, len(src))); err != nil {
		return err
	}
	return s.lend(src, func(from uintptr) error {
		return s.device.Call(CopyToDevice, to, from, uintptr(len(src)), s.handle)
	})
}

func (s *stream) Read(dst []byte, src backend.Span) error {
	if len(dst) == 0 && src.Size == 0 {
		return nil
	}
	from, err := s.device.address(src)
	if err := cmp.Or(err, s.sameSize(len(dst), src.Size)); err != nil {
		return err
	}
	return s.lend(dst, func(to uintptr) error {
		return s.device.Call(CopyToHost, to, from, uintptr(len(dst)), s.handle)
	})
}

func (s *stream) Copy(dst, src backend.Span) error {
	if dst.Size == 0 && src.Size == 0 {
		return nil
	}
	to, dstErr := s.device.address(dst)
	from, srcErr := s.device.address(src)
	if err := cmp.Or(dstErr, srcErr, s.sameSize(dst.Size, src.Size)); err != nil {
		return err
	}
	return s.device.Call(CopyOnDevice, to, from, uintptr(dst.Size), s.handle)
}

func (s *stream) Zero(dst backend.Span) error {
	if dst.Size == 0 {
		return nil
	}
	to, err := s.device.address(dst)
	if err != nil {
		return err
	}
	return s.device.Call(SetBytes, to, 0, uintptr(dst.Size), s.handle)
}

func (s *stream) sameSize(dst, src int) error {
	if err := SameSize(dst, src); err != nil {
		return s.device.errorf("%w", err)
	}
	return nil
}

// SameSize checks the two ends of a copy.
func SameSize(dst, src int) error {
	if dst != src {
		return fmt.Errorf("cannot copy %d bytes into %d", src, dst)
	}
	return nil
}

// lend makes a copy to or from Go memory, which the driver may go on with after
// the call returns, whether or not the memory is page-locked.
func (s *stream) lend(host []byte, enqueue func(address uintptr) error) error {
	return s.device.loans.Lend(host, func(address uintptr) (backend.Event, error) {
		if err := enqueue(address); err != nil {
			return nil, err
		}
		if done, err := s.Record(false); err == nil {
			return done, nil
		}
		// With no event to go by, the loan must end here.
		return nil, s.Wait()
	})
}
