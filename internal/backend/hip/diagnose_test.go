package hip

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/driver"
	"github.com/anywarp/anywarp/internal/backend/driver/drivertest"
	"github.com/anywarp/anywarp/internal/sdk"
)

func linux(files string, bus ...driver.PCIDevice) fstest.MapFS {
	root := fstest.MapFS{"proc/self": {}}
	maps.Copy(root, drivertest.Bus(bus...))
	for name := range strings.FieldsSeq(files) {
		root[name] = &fstest.MapFile{}
	}
	return root
}

func TestDiagnosis(t *testing.T) {
	const nodes = "dev/kfd dev/dri/renderD128"
	pci := func(slot string, vendor, class uint32) driver.PCIDevice {
		return driver.PCIDevice{Slot: "0000:" + slot, Vendor: vendor, Class: class}
	}
	var (
		radeon   = pci("03:00.0", 0x1002, 0x030000)
		instinct = pci("c1:00.0", 0x1002, 0x120000)
		dcu      = pci("05:00.0", 0x1d94, 0x0b4000)
		apu, usb = pci("04:00.0", 0x1002, 0x030000), pci("04:00.3", 0x1022, 0x0c0330)
		others   = []driver.PCIDevice{usb, pci("00:00.0", 0x1d94, 0x060000), pci("01:00.0", 0x10de, 0x030000), pci("06:00.1", 0x1002, 0x040300)}
		windows  = fstest.MapFS{}

		notCalled error
		missing   = fmt.Errorf("the runtime %w", sdk.ErrNotFound)
		seesNone  = &driver.Error{Symbol: "count", Code: driver.NoDevice, Meaning: "none"}
		broken    = errors.New("libnuma is missing")

		absent, mild, unusable = backend.ErrAbsent, backend.ErrIntegrated, error(nil)
	)
	for _, test := range []struct {
		root          fs.FS
		env           string
		failure, kind error
		want          string
	}{
		{linux("", others...), "", notCalled, absent, "found no AMD or Hygon GPU"},
		{linux(""), "CUDA_VISIBLE_DEVICES=0", notCalled, absent, "found no AMD or Hygon GPU"},
		{linux(""), "HIP_VISIBLE_DEVICES=0", missing, absent, "the runtime was not found"},
		{linux("dev/kfd", others...), "", seesNone, absent, "found no AMD or Hygon GPU"},
		{linux("dev/dxg"), "", missing, absent, "the runtime was not found"},
		{windows, "", seesNone, absent, "count: none"},
		{windows, "", broken, unusable, "an AMD GPU is present but unusable: libnuma"},
		{windows, "", noCompiler{missing, gpu{evidence: "780M", integrated: true}}, absent, "(780M) within the processor"},

		{linux(nodes, radeon), "HIP_VISIBLE_DEVICES=", notCalled, absent, `HIP_VISIBLE_DEVICES="" hides`},
		{linux(nodes, radeon), "CUDA_VISIBLE_DEVICES=-1", notCalled, absent, `CUDA_VISIBLE_DEVICES="-1" hides`},
		{linux(nodes, radeon), "ROCR_VISIBLE_DEVICES=-1 HIP_VISIBLE_DEVICES=0", notCalled, absent, `ROCR_VISIBLE_DEVICES="-1" hides`},
		{linux(nodes, radeon), "HIP_VISIBLE_DEVICES=7", seesNone, absent, `HIP_VISIBLE_DEVICES="7" hides`},
		{linux(nodes, radeon), "CUDA_VISIBLE_DEVICES=-1 HIP_VISIBLE_DEVICES=0", missing, unusable, "install ROCm"},

		{linux(nodes, apu, usb), "", missing, absent, "(PCI 0000:04:00.0) within the processor, but the runtime was not found; install ROCm"},
		{linux(nodes, apu, usb), "", seesNone, mild, "rocminfo"},
		{linux(nodes, radeon, apu, usb), "", missing, unusable, "PCI 0000:03:00.0"},
		{linux(nodes, apu, usb, instinct), "", missing, unusable, "PCI 0000:c1:00.0"},
		{linux(nodes), "", missing, unusable, "(/dev/kfd)"},
		{linux(nodes, dcu), "", missing, unusable, "install Hygon's DTK"},
		{linux(nodes, dcu), "", broken, unusable, "hy-smi"},
		{linux("", instinct), "", seesNone, unusable, "there is no /dev/kfd: load the amdgpu"},
		{linux("dev/kfd", instinct), "", seesNone, unusable, "--device /dev/dri"},
		{drivertest.Lock(linux(nodes, instinct), "dev/kfd"), "HIP_VISIBLE_DEVICES=0", seesNone, unusable, "may not open /dev/kfd"},
		{drivertest.Lock(linux(nodes, radeon), "dev/dri/renderD128"), "", seesNone, unusable, "may not open /dev/dri/renderD128"},
	} {
		m := machine{test.root, func(name string) (string, bool) {
			_, rest, set := strings.Cut(test.env, name+"=")
			value, _, _ := strings.Cut(rest, " ")
			return value, set
		}}
		_, err := m.devices(func() ([]backend.Device, error) {
			if test.failure == nil {
				t.Errorf("a runtime was looked for, where %q is plain", test.want)
			}
			return nil, test.failure
		})
		wantError(t, err, test.want)
		for _, kind := range []error{absent, mild} {
			if errors.Is(err, kind) != errors.Is(test.kind, kind) {
				t.Errorf("%v: want it to wrap %v", err, test.kind)
			}
		}
	}
}
