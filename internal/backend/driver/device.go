package driver

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/anywarp/anywarp/internal/backend"
)

// A Device is a [backend.Device] but for Open and Load, which a backend adds by
// embedding it.
type Device struct {
	driver  *Driver
	info    backend.Info
	ordinal int

	context [1]uintptr // an argument list, so that setting it allocates nothing
	loss    backend.Loss

	timedEvents, untimedEvents FreeList[uintptr]
	closedStreams              FreeList[uintptr]
	faultSlots                 FreeList[*faultSlot]
	loans                      Loans
}

// NewDevice returns a device that is usable after [Device.SetContext].
func NewDevice(d *Driver, ordinal int, info backend.Info) *Device {
	return &Device{driver: d, info: info, ordinal: ordinal}
}

// SetContext gives the argument of SetCurrent that stands for this device.
func (d *Device) SetContext(context uintptr) { d.context[0] = context }

// Info is part of [backend.Device].
func (d *Device) Info() backend.Info { return d.info }

// Loss is part of [backend.Fallible].
func (d *Device) Loss() *backend.Loss { return &d.loss }

// Call calls the driver in the device's context. Pointers are passed as for
// [dylib.Call].
//
//go:uintptrescapes
func (d *Device) Call(f Function, args ...uintptr) error {
	code, err := d.invoke(f, args...)
	if code == notReady {
		return d.errorf("%w", d.driver.Failure(f, code))
	}
	return err
}

// invoke is Call for a function whose notReady is an answer, not an error.
//
//go:uintptrescapes
func (d *Device) invoke(f Function, args ...uintptr) (Result, error) {
	if err := d.loss.Err(); err != nil {
		return ResultOf(err), err
	}
	// The current context belongs to the thread, which any goroutine may have
	// had last, and which this one could otherwise lose between the two calls.
	runtime.LockOSThread()
	last, code := SetCurrent, d.driver.Invoke(SetCurrent, d.context[:]...)
	if code == Success {
		last, code = f, d.driver.Invoke(f, args...)
	}
	runtime.UnlockOSThread()

	if code == Success || code == notReady {
		return code, nil
	}
	return code, d.fail(last, code)
}

func (d *Device) fail(f Function, code Result) error {
	err := d.driver.Failure(f, code)
	if d.ruinedBy(code) {
		return d.loss.Declare(d.info, err)
	}
	return d.errorf("%w", err)
}

func (d *Device) ruinedBy(code Result) bool {
	api := &d.driver.api
	return slices.Contains(api.Sticky, code) || api.RepeatsFaults && d.driver.Invoke(SetCurrent, d.context[:]...) == code
}

func (d *Device) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", d.driver.api.Backend, fmt.Errorf(format, args...))
}
