package hip

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/driver"
	"github.com/anywarp/anywarp/internal/backend/hip/install"
	"github.com/anywarp/anywarp/internal/backend/hip/rtc"
	"github.com/anywarp/anywarp/internal/dylib"
	"github.com/anywarp/anywarp/internal/prebuilt"
	"github.com/anywarp/anywarp/internal/target"
)

// Devices lists the GPUs in the runtime's order. The error wraps
// [backend.ErrAbsent] if there is no GPU to be had, or only an integrated one for
// which nothing was installed.
//
// On Linux, no library is looked for unless the machine shows a GPU or
// HIP_VISIBLE_DEVICES names one.
func Devices() ([]backend.Device, error) {
	if err := dylib.Unavailable(); err != nil {
		return nil, fmt.Errorf("hip: %w: %w", backend.ErrAbsent, err)
	}
	return machine{os.DirFS("/"), os.LookupEnv}.devices(func() ([]backend.Device, error) {
		i, err := install.Default()
		if err != nil {
			return nil, err
		}
		devices, err := list(i)
		if err == nil {
			err = checkCompiler(i, devices)
		}
		return devices, err
	})
}

func list(i *install.Install) ([]backend.Device, error) {
	d, err := driver.Bind(i.Library.Library, api)
	if err != nil {
		return nil, err
	}
	// Versions differ on what hipInit says of no GPU, and this does its work too.
	var count int32
	if err = d.Call(hipGetDeviceCount, uintptr(unsafe.Pointer(&count))); err == nil && count == 0 {
		err = d.Failure(hipGetDeviceCount, driver.NoDevice)
	}
	if err != nil {
		return nil, fmt.Errorf("%s offers no device: %w", i, err)
	}
	devices := make([]backend.Device, count)
	for ordinal := range devices {
		if devices[ordinal], err = newDevice(i, d, ordinal); err != nil {
			return nil, fmt.Errorf("GPU %d: %w", ordinal, err)
		}
	}
	return devices, nil
}

// A noCompiler says that devices work, and that no kernel could be loaded on
// them. That is usual on Windows, whose graphics driver brings the runtime alone.
type noCompiler struct {
	error
	gpu gpu
}

func (e noCompiler) Unwrap() error { return e.error }

func checkCompiler(i *install.Install, devices []backend.Device) error {
	missing := rtc.Installed(i)
	if missing == nil {
		return nil
	}
	if _, err := prebuilt.Find("", "", target.ID{}); !errors.Is(err, prebuilt.ErrNone) {
		return nil
	}
	discrete := slices.IndexFunc(devices, func(d backend.Device) bool { return !d.(*device).integrated })
	return noCompiler{missing, gpu{evidence: devices[max(discrete, 0)].Info().Name, hygon: i.DTK, integrated: discrete < 0}}
}
