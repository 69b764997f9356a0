package driver

import (
	"runtime"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/dtype"
)

// InContext runs calls to a library that works in the thread's current context.
func (d *Device) InContext(calls func() error) error {
	if err := d.loss.Err(); err != nil {
		return err
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if code := d.driver.Invoke(SetCurrent, d.context[:]...); code != Success {
		return d.fail(SetCurrent, code)
	}
	return calls()
}

// Operands are the handle and the addresses that differ between runs of a routine.
type Operands struct{ Stream, A, B, C, Workspace uintptr }

// Routine returns a routine that needs so many bytes of workspace, and makes a call in the device's context.
func (d *Device) Routine(workspace int, call func(Operands) error) backend.Routine {
	return &routine{d, workspace, call}
}

type routine struct {
	device    *Device
	workspace int
	call      func(Operands) error
}

func (r *routine) Workspace() int { return r.workspace }

func (r *routine) Run(s backend.Stream, a, b, c, workspace backend.Span) (err error) {
	address := func(span backend.Span) (at uintptr) {
		if err == nil && span.Size > 0 {
			at, err = r.device.address(span)
		}
		return at
	}
	operands := Operands{r.device.Handle(s), address(a), address(b), address(c), address(workspace)}
	if err != nil {
		return err
	}
	return r.device.InContext(func() error { return r.call(operands) })
}

// Scales returns the addresses of BLAS's alpha and beta for a bare product, 1 and 0,
// in the type that factors of type t are summed in.
func Scales(t dtype.Type) (alpha, beta uintptr) {
	switch t {
	case dtype.Float64:
		alpha = uintptr(unsafe.Pointer(&scales.float64))
	case dtype.Int8:
		alpha = uintptr(unsafe.Pointer(&scales.int32))
	default:
		alpha = uintptr(unsafe.Pointer(&scales.float32))
	}
	return alpha, uintptr(unsafe.Pointer(&scales.zero))
}

// Being global, these never move.
var scales = struct {
	zero, float64 float64
	float32       float32
	int32         int32
}{0, 1, 1, 1}
