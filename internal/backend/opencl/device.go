package opencl

import (
	"fmt"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/driver"
	"github.com/anywarp/anywarp/internal/cache"
	"github.com/anywarp/anywarp/internal/compiler/cfamily"
	"github.com/anywarp/anywarp/internal/dylib"
)

type device struct {
	*loader
	platform, id uintptr
	description

	cache        *cache.Cache
	context      uintptr
	chores       uintptr // a queue for our own commands, which wait for no user's
	subGroupInfo uintptr // clGetKernelSubGroupInfoKHR, if warps are sub-groups and the driver has it

	faultSlabs driver.FreeList[*faultSlab]
	loans      driver.Loans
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
	defer dylib.GuardSignals()()
	properties := [...]uintptr{contextPlatform, d.platform, 0}
	if d.context, err = d.create(clCreateContext, uintptr(unsafe.Pointer(&properties)), 1, uintptr(unsafe.Pointer(&d.id)), 0, 0); err != nil {
		return err
	}
	if d.abilities.SubGroups != cfamily.NoSubGroups {
		d.subGroupInfo = d.invoke(clGetExtensionFunctionAddressForPlatform, nil, d.platform, uintptr(unsafe.Pointer(dylib.CString("clGetKernelSubGroupInfoKHR"))))
	}
	d.cache = cache.Default()
	d.chores, err = d.newQueue(0)
	return err
}

func (d *device) newQueue(properties uintptr) (uintptr, error) {
	return d.create(clCreateCommandQueue, d.context, d.id, properties)
}
