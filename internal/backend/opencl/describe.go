package opencl

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/worker"
	"github.com/anywarp/anywarp/internal/compiler/cfamily"
)

// The PCI numbers of vendors, which their drivers also give as CL_DEVICE_VENDOR_ID.
const (
	intel  = 0x8086
	nvidia = 0x10de
	amd    = 0x1002
	hygon  = 0x1d94
)

// hasOwnBackend reports whether a vendor's GPUs have a better route than OpenCL.
func hasOwnBackend(vendor uint32) bool { return vendor == nvidia || vendor == amd || vendor == hygon }

// leastBlock is the block that arrays' kernels have. A larger one may be refused: a GPU runs out of
// registers for it, and a CPU's runtime keeps all of a block's variables on one stack.
const leastBlock = 256

// A description is what we make of a device's claims.
type description struct {
	info           backend.Info
	abilities      cfamily.OpenCLDevice
	parameterBytes int
	intelGPU       bool
	poclCPU        bool
	integrated     bool
	identity       string // all that its binaries depend on
	unfit          error  // why it cannot be opened
}

func (c *claims) describe(s Settings) description {
	warp, warpErr := c.chooseWarp(s.WarpSize)
	major, minor := versionIn(c.version, "OpenCL")
	d := description{
		info: backend.Info{
			Backend: "opencl",
			Kind:    c.kindName(),
			Name:    c.name,
			Arch:    fmt.Sprintf("OpenCL %d.%d", major, minor),
			Driver:  c.platform + " " + c.driver,

			WarpSize:     warp,
			Units:        int(c.units),
			UnitThreads:  2048, // OpenCL does not say
			BlockThreads: min(c.groupItems, 1024),
			SafeThreads:  leastBlock,
			GridBlocks:   [3]int{math.MaxInt32, math.MaxUint16, math.MaxUint16},
			SharedBytes:  int(c.shared),
			Memory:       c.memory,
			LargestAlloc: c.largestBuffer,
			Abstract:     true,
			ByName:       c.kind&typeGPU != 0 && hasOwnBackend(c.vendor),
		},
		abilities:      c.abilities(warp),
		parameterBytes: c.parameterBytes,
		intelGPU:       c.kind&typeGPU != 0 && c.vendor == intel,
		poclCPU:        c.isPoCL() && c.kind&typeCPU != 0,
		integrated:     c.kind&typeGPU != 0 && c.unified,
		identity:       fmt.Sprintf("%q", []string{c.platform, c.platformVersion, c.name, c.version, c.driver}),
		unfit:          errors.Join(c.shortfall(), warpErr),
	}
	if d.intelGPU {
		d.info.UnitThreads = 256 // its units are vector engines, with up to 8 threads of 32 lanes
	}
	if c.unified {
		d.info.Memory = min(d.info.Memory, worker.TotalMemory()) // drivers overlook a container's limit
	}
	if c.addressBits < 64 {
		d.info.GridBlocks[0] = math.MaxUint32 / d.info.BlockThreads // its size_t counts the threads
	}
	d.abilities.Float64 = d.abilities.Float64 && !s.NoFloat64
	if s.Adjust != nil {
		s.Adjust(&d.abilities)
	}
	// Unrolling is what takes barriers out of loops, for the compilers that need it.
	d.info.Compact = c.kind&typeCPU != 0 && !d.abilities.PlainBarriers
	return d
}

// shortfall says why kernels cannot run on the device at all.
func (c *claims) shortfall() error {
	switch major, minor := versionIn(c.language, "OpenCL C"); {
	case c.compiler == 0:
		return errors.New("its driver has no compiler")
	case major < 1 || major == 1 && minor < 2:
		return fmt.Errorf("its driver offers %q, and kernels need OpenCL C 1.2; update the driver", c.language)
	case c.profile != "FULL_PROFILE" && !c.has("cles_khr_int64"):
		return errors.New("it has no 64-bit integers")
	case c.groupItems < leastBlock:
		return fmt.Errorf("it allows blocks of %d threads, and arrays need %d", c.groupItems, leastBlock)
	case c.littleEndian == 0:
		return errors.New("it is big-endian")
	}
	return nil
}

func (c *claims) abilities(warp int) cfamily.OpenCLDevice {
	a := cfamily.OpenCLDevice{
		WarpsAlone:    !c.isPoCL(),
		PlainBarriers: c.isPoCL() && c.kind&typeCPU != 0 && !c.canSteerPoCL(),
		Float64:       c.has("cl_khr_fp64"),
		ExactDivide:   c.floats&exactDivide != 0,
		Atomics64:     c.has("cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"),
		InlinePTX:     c.platform == "NVIDIA CUDA",
		SkipHeaders:   c.isPoCL() && strings.HasPrefix(c.driver, "7."),
		ConstantBytes: int(c.constant),
	}
	// From OpenCL 3.0 on, a device takes OpenCL C 3.0 whatever it gives as its language.
	a.Version, _ = versionIn(c.language, "OpenCL C")
	if major, _ := versionIn(c.version, "OpenCL"); major >= 3 && !a.InlinePTX {
		a.Version = 3
	}
	if warp > 1 {
		a.SubGroups = c.subGroups()
	}
	return a
}

// subGroups does not ask for cl_khr_subgroups, which Intel's CPU runtime has and does not list.
func (c *claims) subGroups() cfamily.SubGroups {
	switch {
	case !c.has("cl_intel_required_subgroup_size"):
	case c.has("cl_khr_subgroup_shuffle", "cl_khr_subgroup_ballot"):
		return cfamily.KhronosSubGroups
	case c.has("cl_intel_subgroups"):
		return cfamily.IntelSubGroups
	}
	return cfamily.NoSubGroups
}

// warpSizes holds those that kernels can have, best first. Most were tuned for 32.
var warpSizes = []int{32, 16, 64, 8, 1}

// chooseWarp returns a size that the device can have, and an error if that is not the one wanted.
func (c *claims) chooseWarp(wanted int) (int, error) {
	// PoCL's CPU device lists no sizes, and honours any.
	anySize := c.isPoCL() && c.kind&typeCPU != 0 && len(c.subGroupSizes) == 0
	possible := slices.DeleteFunc(slices.Clone(warpSizes), func(size int) bool {
		return size > 1 && (c.subGroups() == cfamily.NoSubGroups || !anySize && !slices.Contains(c.subGroupSizes, size))
	})
	switch {
	case wanted == 0:
		return possible[0], nil
	case slices.Contains(possible, wanted):
		return wanted, nil
	}
	return possible[0], fmt.Errorf("it cannot have warps of %d threads, only of %v; change or unset %s", wanted, slices.Sorted(slices.Values(possible)), warpVariable)
}
