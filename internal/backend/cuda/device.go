//go:build !nogpu && (linux || windows) && (amd64 || arm64)

package cuda

import (
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
)

// oldestSM is Volta, the first whose lanes are scheduled independently.
const oldestSM = 70

type device struct {
	driver *driver
	handle int32
	sm     int
	info   backend.Info

	context [1]uintptr            // an argument list, so that setting it allocates nothing
	lost    atomic.Pointer[error] // why the context is unusable

	timedEvents, untimedEvents freeList[uintptr]
	faultSlots                 freeList[*faultSlot]
	loans                      loans
}

func (d *device) Info() backend.Info { return d.info }

// Open takes the primary context, which other CUDA libraries in the process
// share, and keeps it until the process ends.
func (d *device) Open() error {
	if d.sm < oldestSM {
		return fmt.Errorf("cuda: %s is %s, and kernels need sm_%d (Volta) or newer; choose another device, or hide this one with %s",
			d.info.Name, d.info.Arch, oldestSM, visibleDevices)
	}
	err := d.driver.call(cuDevicePrimaryCtxRetain, uintptr(unsafe.Pointer(&d.context)), uintptr(d.handle))
	switch resultOf(err) {
	case success:
		return nil
	case outOfMemory, deviceUnavailable:
		return fmt.Errorf("cuda: cannot open %s: %w; see in nvidia-smi what else is using it", d.info.Name, err)
	}
	return fmt.Errorf("cuda: cannot open %s: %w", d.info.Name, err)
}

// call calls the driver in the device's context. Pointers are passed as for
// [driver.invoke].
//
//go:uintptrescapes
func (d *device) call(f function, args ...uintptr) error {
	code, err := d.invoke(f, args...)
	if code == notReady {
		return fmt.Errorf("cuda: %w", d.driver.failure(f, code))
	}
	return err
}

// invoke is call for a function whose notReady is an answer, not an error.
//
//go:uintptrescapes
func (d *device) invoke(f function, args ...uintptr) (result, error) {
	if lost := d.lost.Load(); lost != nil {
		return resultOf(*lost), *lost
	}
	// The current context belongs to the thread, which any goroutine may have
	// had last, and which this one could otherwise lose between the two calls.
	runtime.LockOSThread()
	last, code := cuCtxSetCurrent, d.driver.invoke(cuCtxSetCurrent, d.context[:]...)
	if code == success {
		last, code = f, d.driver.invoke(f, args...)
	}
	runtime.UnlockOSThread()

	if code == success || code == notReady {
		return code, nil
	}
	return code, d.fail(last, code)
}

func (d *device) fail(f function, code result) error {
	err := d.driver.failure(f, code)
	if !slices.Contains(sticky, code) {
		return fmt.Errorf("cuda: %w", err)
	}
	err = fmt.Errorf("cuda: %s is unusable until this process restarts, after %w; "+
		"if a kernel opted out of checks, run it on sim32 to find the line", d.info.Name, err)
	d.lost.CompareAndSwap(nil, &err)
	return *d.lost.Load()
}
