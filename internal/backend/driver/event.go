package driver

import (
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
)

type event struct {
	device *Device
	handle atomic.Uintptr     // zero once closed, which the driver refuses
	home   *FreeList[uintptr] // where the handle goes then
}

func (s *stream) Record(timed bool) (backend.Event, error) {
	d := s.device
	home, flags := &d.untimedEvents, uintptr(eventUntimed)
	if timed {
		home, flags = &d.timedEvents, eventTimed
	}
	handle, ok := home.Take()
	if !ok {
		var created uintptr
		if err := d.Call(EventCreate, uintptr(unsafe.Pointer(&created)), flags); err != nil {
			return nil, err
		}
		handle = created
	}
	if err := d.Call(EventRecord, handle, s.handle); err != nil {
		home.Put(handle)
		return nil, err
	}
	e := &event{device: d, home: home}
	e.handle.Store(handle)
	return e, nil
}

func (s *stream) Await(other backend.Event) error {
	e, ok := other.(*event)
	if !ok {
		return s.device.errorf("cannot await an event of another backend")
	}
	return s.device.Call(StreamWaitEvent, s.handle, e.handle.Load(), 0)
}

func (e *event) Occurred() (bool, error) {
	code, err := e.device.invoke(EventQuery, e.handle.Load())
	return code == Success, err
}

func (e *event) Wait() error { return e.device.Call(EventSynchronize, e.handle.Load()) }

func (e *event) Since(other backend.Event) (time.Duration, error) {
	start, ok := other.(*event)
	if !ok || start.device != e.device {
		return 0, e.device.errorf("cannot measure from an event of another device")
	}
	if timed := &e.device.timedEvents; start.home != timed || e.home != timed {
		return 0, e.device.errorf("cannot measure between events unless both are timed")
	}
	var ms float32
	err := e.device.Call(EventElapsedTime, uintptr(unsafe.Pointer(&ms)), start.handle.Load(), e.handle.Load())
	return time.Duration(float64(ms) * float64(time.Millisecond)), err
}

// Close recycles the handle at once. A stream that awaits it is unaffected by
// its being recorded again.
func (e *event) Close() error {
	if handle := e.handle.Swap(0); handle != 0 {
		e.home.Put(handle)
	}
	return nil
}
