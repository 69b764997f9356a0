//go:build !nogpu && (linux || windows) && (amd64 || arm64)

package cuda

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/anywarp/anywarp/internal/backend"
)

type stream struct {
	device *device
	handle uintptr
	frame  launchFrame
}

// NewStream returns a stream that does not synchronise with the default one,
// which other libraries in the process may be using.
func (d *device) NewStream() (backend.Stream, error) {
	s := &stream{device: d}
	if err := d.call(cuStreamCreate, uintptr(unsafe.Pointer(&s.handle)), streamNonBlocking); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *stream) Wait() error { return s.device.call(cuStreamSynchronize, s.handle) }

func (s *stream) Close() error { return s.device.call(cuStreamDestroy, s.handle) }

// A process can make only about 2,000 callbacks, and can never free one. So
// there is just one, and the driver hands it the number of the function to run.
var (
	hostCalls    sync.Map // of func(), by number
	lastHostCall atomic.Uintptr

	hostCallback = sync.OnceValue(func() uintptr {
		// Windows insists on a result.
		return purego.NewCallback(func(id uintptr) uintptr {
			f, _ := hostCalls.LoadAndDelete(id)
			f.(func())()
			return 0
		})
	})
)

func (s *stream) Call(f func()) error {
	id := lastHostCall.Add(1)
	hostCalls.Store(id, f)
	err := s.device.call(cuLaunchHostFunc, s.handle, hostCallback(), id)
	if err != nil {
		hostCalls.Delete(id)
	}
	return err
}
