//go:build !nogpu && (linux || windows) && (amd64 || arm64)

package cuda

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
)

func (s *stream) Write(dst backend.Span, src []byte) error {
	if dst.Size == 0 && len(src) == 0 {
		return nil
	}
	to, err := s.device.address(dst)
	if err := cmp.Or(err, sameSize(dst.Size, len(src))); err != nil {
		return err
	}
	return s.lend(src, func(from uintptr) error {
		return s.device.call(cuMemcpyHtoDAsync, to, from, uintptr(len(src)), s.handle)
	})
}

func (s *stream) Read(dst []byte, src backend.Span) error {
	if len(dst) == 0 && src.Size == 0 {
		return nil
	}
	from, err := s.device.address(src)
	if err := cmp.Or(err, sameSize(len(dst), src.Size)); err != nil {
		return err
	}
	return s.lend(dst, func(to uintptr) error {
		return s.device.call(cuMemcpyDtoHAsync, to, from, uintptr(len(dst)), s.handle)
	})
}

func (s *stream) Copy(dst, src backend.Span) error {
	if dst.Size == 0 && src.Size == 0 {
		return nil
	}
	to, dstErr := s.device.address(dst)
	from, srcErr := s.device.address(src)
	if err := cmp.Or(dstErr, srcErr, sameSize(dst.Size, src.Size)); err != nil {
		return err
	}
	return s.device.call(cuMemcpyDtoDAsync, to, from, uintptr(dst.Size), s.handle)
}

func (s *stream) Zero(dst backend.Span) error {
	if dst.Size == 0 {
		return nil
	}
	to, err := s.device.address(dst)
	if err != nil {
		return err
	}
	return s.device.call(cuMemsetD8Async, to, 0, uintptr(dst.Size), s.handle)
}

func sameSize(dst, src int) error {
	if dst != src {
		return fmt.Errorf("cuda: cannot copy %d bytes into %d", src, dst)
	}
	return nil
}

// lend keeps Go memory in place for a copy, which the driver may go on with
// after the call returns, whether or not the memory is page-locked.
func (s *stream) lend(host []byte, enqueue func(address uintptr) error) error {
	l := new(loan)
	l.pinner.Pin(&host[0])
	err := enqueue(uintptr(unsafe.Pointer(&host[0])))
	if err != nil {
		l.pinner.Unpin()
		return err
	}
	if l.until, err = s.record(false); err != nil {
		// With no event to go by, the loan must end here.
		defer l.pinner.Unpin()
		return s.Wait()
	}
	s.device.loans.add(l)
	return nil
}

// A loan is Go memory that the driver may use until an event.
type loan struct {
	pinner runtime.Pinner
	until  *event
}

// settle ends the loan if it is over, as it also is when the context is lost.
func (l *loan) settle() (over bool) {
	if occurred, err := l.until.Occurred(); !occurred && err == nil {
		return false
	}
	l.pinner.Unpin()
	_ = l.until.Close() // which cannot fail
	return true
}

// loans are settled by a goroutine that exists while there are any. It polls,
// as waiting in the driver would spin on a core, and only the collector waits
// for the outcome.
type loans struct {
	mu       sync.Mutex
	fresh    []*loan
	settling bool
}

const settleEvery = 5 * time.Millisecond

func (ls *loans) add(l *loan) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	ls.fresh = append(ls.fresh, l)
	if !ls.settling {
		ls.settling = true
		go ls.settleAll()
	}
}

func (ls *loans) settleAll() {
	for open := ls.gather(nil); len(open) > 0; open = ls.gather(open) {
		time.Sleep(settleEvery)
		open = slices.DeleteFunc(open, (*loan).settle)
	}
}

// gather adds the fresh loans to those still open.
func (ls *loans) gather(open []*loan) []*loan {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	open, ls.fresh = append(open, ls.fresh...), nil
	ls.settling = len(open) > 0
	return open
}
