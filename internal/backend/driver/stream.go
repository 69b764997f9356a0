package driver

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
)

type stream struct {
	device *Device
	handle uintptr
	frame  launchFrame
}

// NewStream returns a stream that does not synchronise with the default one,
// which other libraries in the process may be using.
func (d *Device) NewStream() (backend.Stream, error) {
	if handle, ok := d.closedStreams.Take(); ok {
		return &stream{device: d, handle: handle}, nil
	}
	s := &stream{device: d}
	if err := d.Call(StreamCreate, uintptr(unsafe.Pointer(&s.handle)), streamNonBlocking); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *stream) Wait() error { return s.device.Call(StreamSynchronize, s.handle) }

func (s *stream) Close() error {
	if s.device.driver.api.EventsNeedStreams {
		s.device.closedStreams.Put(s.handle)
		return nil
	}
	return s.device.Call(StreamDestroy, s.handle)
}

// A process can make only about 2,000 callbacks, and can never free one. So
// each API has just one, and its driver hands it the number of the function to run.
var (
	hostCalls    sync.Map // of func(), by number
	lastHostCall atomic.Uintptr
)

// RunHostCall runs the function that a callback was given the number of. It has
// a result because Windows insists on one.
func RunHostCall(id uintptr) uintptr {
	f, _ := hostCalls.LoadAndDelete(id)
	f.(func())()
	return 0
}

func (s *stream) Call(f func()) error {
	id := lastHostCall.Add(1)
	hostCalls.Store(id, f)
	// The last argument is flags, which a function that takes none never sees.
	err := s.device.Call(LaunchHostFunc, s.handle, s.device.driver.api.Callback(), id, 0)
	if err != nil {
		hostCalls.Delete(id)
	}
	return err
}
