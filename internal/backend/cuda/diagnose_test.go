package cuda

import (
	"errors"
	"testing"
	"testing/fstest"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/driver"
	"github.com/anywarp/anywarp/internal/backend/driver/drivertest"
)

func pci(vendor, class uint32) fstest.MapFS {
	return drivertest.Bus(driver.PCIDevice{Slot: "0000:01:00.0", Vendor: vendor, Class: class})
}

func TestDiagnosis(t *testing.T) {
	drivertest.NeedLibraries(t)
	var (
		withGPU   = pci(0x10de, 0x030200)
		audioOnly = pci(0x10de, 0x040300)
		otherGPU  = pci(0x1002, 0x030000)
		sandbox   = fstest.MapFS{"dev/nvidia3": {}}
		opaque    = fstest.MapFS{}
		wsl       = pci(0x1414, 0x030200)
	)
	wsl["dev/dxg"] = &fstest.MapFile{}
	_, missing := loadDriver([]string{"no-such-driver"})
	initFails := func(code driver.Result) error { return &driver.Error{Symbol: "cuInit", Code: code, Meaning: "failed"} }

	tests := []struct {
		machine machine
		failure error
		absent  bool
		want    string
	}{
		{machine{root: otherGPU}, missing, true, "no-such-driver"},
		{machine{root: opaque}, missing, true, "found no NVIDIA GPU"},
		{machine{root: audioOnly}, initFails(stubLibrary), true, "found no NVIDIA GPU"},
		{machine{root: otherGPU}, initFails(driverMismatch), true, "found no NVIDIA GPU"},
		{machine{root: wsl}, initFails(driver.NoDevice), true, "found no NVIDIA GPU"},
		{machine{withGPU, "", true}, missing, true, `CUDA_VISIBLE_DEVICES="" hides`},
		{machine{withGPU, "-1", true}, missing, true, `CUDA_VISIBLE_DEVICES="-1" hides`},
		{machine{withGPU, "7", true}, initFails(driver.NoDevice), true, `CUDA_VISIBLE_DEVICES="7" hides`},

		{machine{root: withGPU}, missing, false, "install NVIDIA's driver"},
		{machine{withGPU, "0", true}, missing, false, "PCI 0000:01:00.0"},
		{machine{root: sandbox}, missing, false, "/dev/nvidia3"},
		{machine{root: withGPU}, initFails(stubLibrary), false, "stubs folder"},
		{machine{root: withGPU}, initFails(driverMismatch), false, "reboot"},
		{machine{root: withGPU}, initFails(driver.NoDevice), false, "modprobe"},
		{machine{drivertest.Lock(withGPU, "dev/nvidiactl"), "0", true}, initFails(driver.NoDevice), false, "may not open /dev/nvidiactl"},
		{machine{root: wsl}, initFails(999), false, "nvidia-smi"},
		{machine{root: opaque}, initFails(999), false, "cuInit: failed"},
	}
	for _, test := range tests {
		_, err := test.machine.devices(func() (*driver.Driver, error) { return nil, test.failure })
		wantError(t, err, test.want)
		if errors.Is(err, backend.ErrAbsent) != test.absent {
			t.Errorf("%v: want absent to be %v", err, test.absent)
		}
	}
}
