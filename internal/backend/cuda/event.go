//go:build !nogpu && (linux || windows) && (amd64 || arm64)

package cuda

import (
	"errors"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
)

type event struct {
	device *device
	handle atomic.Uintptr     // zero once closed, which the driver refuses
	home   *freeList[uintptr] // where the handle goes then
}

func (s *stream) Record(timed bool) (backend.Event, error) {
	e, err := s.record(timed)
	if err != nil {
		return nil, err
	}
	return e, nil
}

func (s *stream) record(timed bool) (*event, error) {
	d := s.device
	home, flags := &d.untimedEvents, uintptr(eventUntimed)
	if timed {
		home, flags = &d.timedEvents, eventTimed
	}
	handle, ok := home.take()
	if !ok {
		var created uintptr
		if err := d.call(cuEventCreate, uintptr(unsafe.Pointer(&created)), flags); err != nil {
			return nil, err
		}
		handle = created
	}
	if err := d.call(cuEventRecord, handle, s.handle); err != nil {
		home.put(handle)
		return nil, err
	}
	e := &event{device: d, home: home}
	e.handle.Store(handle)
	return e, nil
}

func (s *stream) Await(other backend.Event) error {
	e, ok := other.(*event)
	if !ok {
		return errors.New("cuda: cannot await an event of another backend")
	}
	return s.device.call(cuStreamWaitEvent, s.handle, e.handle.Load(), 0)
}

func (e *event) Occurred() (bool, error) {
	code, err := e.device.invoke(cuEventQuery, e.handle.Load())
	return code == success, err
}

func (e *event) Wait() error { return e.device.call(cuEventSynchronize, e.handle.Load()) }

func (e *event) Since(other backend.Event) (time.Duration, error) {
	start, ok := other.(*event)
	if !ok || start.device != e.device {
		return 0, errors.New("cuda: cannot measure from an event of another device")
	}
	if timed := &e.device.timedEvents; start.home != timed || e.home != timed {
		return 0, errors.New("cuda: cannot measure between events unless both are timed")
	}
	var ms float32
	err := e.device.call(cuEventElapsedTime, uintptr(unsafe.Pointer(&ms)), start.handle.Load(), e.handle.Load())
	return time.Duration(float64(ms) * float64(time.Millisecond)), err
}

// Close recycles the handle at once. A stream that awaits it is unaffected by
// its being recorded again.
func (e *event) Close() error {
	if handle := e.handle.Swap(0); handle != 0 {
		e.home.put(handle)
	}
	return nil
}
