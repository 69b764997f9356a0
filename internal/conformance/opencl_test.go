package conformance_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/backend/opencl"
	"github.com/anywarp/anywarp/internal/compiler/cfamily"
	"github.com/anywarp/anywarp/internal/tier"
	"github.com/anywarp/anywarp/internal/toolchain"
)

// TestOpenCL runs on an OpenCL GPU, or on the OpenCL device that ANYWARP_DEVICE names.
func TestOpenCL(t *testing.T) {
	filter := os.Getenv("ANYWARP_DEVICE")
	if !strings.HasPrefix(filter, "opencl") && !strings.HasPrefix(filter, "level_zero") {
		runSuite(t, open(t, "opencl:gpu"))
		return
	}
	q, err := device.Open(filter)
	if err != nil {
		t.Fatal(err)
	}
	runSuite(t, q)
}

// PoCL has sub-groups of any size, so it runs the emitted C at the widths of both
// NVIDIA's and AMD's warps on a machine with neither.
func TestPoCL32(t *testing.T) { runSuite(t, openPoCL(t, opencl.Settings{WarpSize: 32})) }
func TestPoCL64(t *testing.T) { runSuite(t, openPoCL(t, opencl.Settings{WarpSize: 64})) }

// TestPoCLAsLesserDevices covers the text that only other devices are given.
func TestPoCLAsLesserDevices(t *testing.T) {
	t.Run("OpenCL C 1.2 alone", func(t *testing.T) {
		q := openPoCL(t, opencl.Settings{WarpSize: 1, NoFloat64: true, Adjust: func(d *cfamily.OpenCLDevice) {
			d.Version, d.ExactDivide = 1, false
		}})
		runChecks(t, q, checksMatching(`^language/(floats|float-conversions|exact-math|arguments)$|`+
			`^threads/(last-block|atomic-contention|faults-in-rounds|warp-memory)$|^arrays/reductions/float32$`))
	})
	t.Run("Intel's sub-groups", func(t *testing.T) {
		q := openPoCL(t, opencl.Settings{WarpSize: 16, Adjust: func(d *cfamily.OpenCLDevice) { d.SubGroups = cfamily.IntelSubGroups }})
		runChecks(t, q, checksMatching(`^threads/(returns-in-rounds|warp-memory)$`))
	})
}

func openPoCL(t *testing.T, settings opencl.Settings) *device.Queue {
	t.Helper()
	tier.Slow(t)
	devices, err := opencl.DevicesWith(settings)
	for _, d := range devices {
		if info := d.Info(); strings.HasPrefix(info.Driver, "Portable Computing Language") && info.WarpSize == settings.WarpSize {
			return openBackend(t, d)
		}
	}
	if err == nil {
		err = fmt.Errorf("no PoCL device has warps of %d; point ANYWARP_SDK at PoCL 7 or newer", settings.WarpSize)
	}
	toolchain.Missing(t, err)
	return nil
}
