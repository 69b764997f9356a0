//go:build !nogpu && (linux || windows) && (amd64 || arm64)

package cuda

import (
	"errors"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/anywarp/anywarp/internal/backend"
)

func pci(vendor, class string) fstest.MapFS {
	return fstest.MapFS{
		"sys/bus/pci/devices/0000:01:00.0/vendor": {Data: []byte(vendor + "\n")},
		"sys/bus/pci/devices/0000:01:00.0/class":  {Data: []byte(class + "\n")},
	}
}

// locked is a machine whose user may not open the driver's control file.
type locked struct{ fs.FS }

func (l locked) Open(name string) (fs.File, error) {
	if name == "dev/nvidiactl" {
		return nil, fs.ErrPermission
	}
	return l.FS.Open(name)
}

func TestDiagnosis(t *testing.T) {
	var (
		withGPU   = pci("0x10de", "0x030200")
		audioOnly = pci("0x10de", "0x040300")
		otherGPU  = pci("0x1002", "0x030000")
		sandbox   = fstest.MapFS{"dev/nvidia3": {}}
		opaque    = fstest.MapFS{}
		wsl       = pci("0x1414", "0x030200")
	)
	wsl["dev/dxg"] = &fstest.MapFile{}
	_, missing := loadDriver([]string{"no-such-driver"})
	initFails := func(code result) error { return &callError{cuInit, code, "failed"} }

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
		{machine{root: wsl}, initFails(noDevice), true, "found no NVIDIA GPU"},
		{machine{withGPU, "", true}, missing, true, `CUDA_VISIBLE_DEVICES="" hides`},
		{machine{withGPU, "-1", true}, missing, true, `CUDA_VISIBLE_DEVICES="-1" hides`},
		{machine{withGPU, "7", true}, initFails(noDevice), true, `CUDA_VISIBLE_DEVICES="7" hides`},

		{machine{root: withGPU}, missing, false, "install NVIDIA's driver"},
		{machine{withGPU, "0", true}, missing, false, "PCI 0000:01:00.0"},
		{machine{root: sandbox}, missing, false, "/dev/nvidia3"},
		{machine{root: withGPU}, initFails(stubLibrary), false, "stubs folder"},
		{machine{root: withGPU}, initFails(driverMismatch), false, "reboot"},
		{machine{root: withGPU}, initFails(noDevice), false, "modprobe"},
		{machine{locked{withGPU}, "0", true}, initFails(noDevice), false, "may not open /dev/nvidiactl"},
		{machine{root: wsl}, initFails(999), false, "nvidia-smi"},
		{machine{root: opaque}, initFails(999), false, "cuInit: failed"},
	}
	for _, test := range tests {
		_, err := test.machine.devices(func() (*driver, error) { return nil, test.failure })
		wantError(t, err, test.want)
		if errors.Is(err, backend.ErrAbsent) != test.absent {
			t.Errorf("%v: want absent to be %v", err, test.absent)
		}
	}
}
