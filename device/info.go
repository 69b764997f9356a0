package device

import (
	"errors"

	"github.com/anywarp/anywarp/internal/catalog"
	"github.com/anywarp/anywarp/internal/engine"
)

// Info describes a device.
type Info struct {
	Filter  string // selects this device alone: "cuda:gpu:0"
	Backend string // "cuda", "hip", "opencl", "host", "sim64"
	Kind    string // "gpu", "cpu" or "accelerator"
	Name    string // the maker's name for it
	Arch    string // "sm_90", "gfx942", "OpenCL 3.0", "avx512"
	Driver  string // its version, where there is one

	WarpSize int
	Memory   int64 // in bytes
	Units    int   // multiprocessors or cores

	MaxUnitThreads  int    // threads that one unit keeps resident
	MaxBlockThreads int    // threads in one block
	MaxGridBlocks   [3]int // blocks along each axis of a grid
	MaxSharedBytes  int    // shared memory in one block
}

// String returns the filter and the name.
func (i Info) String() string {
	if i.Filter == "" {
		return "no device"
	}
	return i.Filter + " (" + i.Name + ")"
}

func infoOf(d *engine.Device) Info {
	i := d.Info()
	return Info{
		Filter: d.String(), Backend: i.Backend, Kind: i.Kind, Name: i.Name, Arch: i.Arch, Driver: i.Driver,
		WarpSize: i.WarpSize, Memory: i.Memory, Units: i.Units,
		MaxUnitThreads: i.UnitThreads, MaxBlockThreads: i.BlockThreads,
		MaxGridBlocks: i.GridBlocks, MaxSharedBytes: i.SharedBytes,
	}
}

// List returns every device, simulators included, and opens none. If a backend's
// hardware is present but unusable, List returns the reason along with the other
// devices.
func List() ([]Info, error) {
	devices, missing := catalog.Default.List()
	infos := make([]Info, len(devices))
	for i, d := range devices {
		infos[i] = infoOf(d)
	}
	var problems []error
	for _, m := range missing {
		if m.Unusable() {
			problems = append(problems, m.Err())
		}
	}
	return infos, wrap(errors.Join(problems...))
}
