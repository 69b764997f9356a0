package opencl

import (
	"errors"

	"github.com/anywarp/anywarp/internal/backend"
)

func (d *device) Loss() *backend.Loss { return &d.loss }

// lose gives up the device if asking after an event failed, which is the first
// news of a failure in the work before it.
func (d *device) lose(err error) error {
	if err == nil {
		return nil
	}
	return d.loss.Declare(d.info, err)
}

// drive calls clFlush or clFinish. Those add no command that could be at fault, so
// unless memory has run out, a failure is news of one in the work before.
func (d *device) drive(f function, queue uintptr) error {
	err := d.call(f, queue)
	if errors.Is(err, backend.ErrOutOfMemory) || statusOf(err) == outOfResources {
		return err
	}
	return d.lose(err)
}
