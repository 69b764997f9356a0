package opencl

import (
	"fmt"
	"sync"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/driver"
	"github.com/anywarp/anywarp/internal/cache"
	"github.com/anywarp/anywarp/internal/dylib"
)

type device struct {
	*loader
	platform, id uintptr
	description

	cache   *cache.Cache
	context uintptr
	chores  uintptr // a queue for our own commands, which wait for no user's

	verifying sync.Mutex
	verified  bool // that warps work

	faultSlabs driver.FreeList[*faultSlab]
	loans      driver.Loans
	// Once a command has ended abnormally, OpenCL promises nothing of any queue in its context.
	loss backend.Loss
}

func (d *device) Info() backend.Info { return d.info }

// Open makes a context, and keeps it until the process ends.
func (d *device) Open() error {
	err := d.open()
	switch {
	case err == nil:
		return nil
	case d.integrated:
		err = fmt.Errorf("%w: %w", backend.ErrIntegrated, err)
	}
	return fmt.Errorf("opencl: cannot open %s: %w", d.info.Name, err)
}

func (d *device) open() (err error) {
	if d.unfit != nil {
		return d.unfit
	}
	if d.poclCPU && !d.abilities.PlainBarriers {
		if err := steerPoCL(); err != nil {
			return err
		}
	}
	defer dylib.GuardSignals()()
	properties := [...]uintptr{contextPlatform, d.platform, 0}
	if d.context, err = d.create(clCreateContext, uintptr(unsafe.Pointer(&properties)), 1, uintptr(unsafe.Pointer(&d.id)), 0, 0); err != nil {
		return err
	}
	// PoCL keeps a cache of its own, and compiles a kernel again to give its binary.
	if !d.poclCPU {
		d.cache = cache.Default()
	}
	d.chores, err = d.newQueue(0)
	return err
}

func (d *device) newQueue(properties uintptr) (uintptr, error) {
	return d.create(clCreateCommandQueue, d.context, d.id, properties)
}
