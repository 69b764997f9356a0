//go:build !nogpu && (linux || windows) && (amd64 || arm64)

package cuda

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/anywarp/anywarp/internal/backend"
)

const visibleDevices = "CUDA_VISIBLE_DEVICES"

// A machine is the evidence for why the driver offers no GPU. The driver alone
// cannot tell a computer without one from a broken installation.
type machine struct {
	root     fs.FS
	visible  string // the value of visibleDevices
	filtered bool   // whether it is set
}

// hidesAll recognises the usual ways to ask for no GPU: "" and "-1".
func (m machine) hidesAll() bool {
	return m.filtered && (m.visible == "" || strings.HasPrefix(m.visible, "-"))
}

func (m machine) hidden() error {
	return fmt.Errorf("cuda: %w: %s=%q hides every GPU", backend.ErrAbsent, visibleDevices, m.visible)
}

// diagnose explains a failure to load the driver or to list its devices.
func (m machine) diagnose(failure error) error {
	code := resultOf(failure)
	gpu, searched := m.findGPU()
	// A real driver that fails in some other way suggests a GPU that we cannot see.
	driverSeesNone := errors.Is(failure, errNoLibrary) || code == stubLibrary || code == noDevice
	forbidden := m.forbiddenFile()
	switch {
	case code == noDevice && m.filtered && forbidden == "":
		return m.hidden()
	case gpu == "" && (searched || driverSeesNone):
		return fmt.Errorf("cuda: %w: found no NVIDIA GPU, and %w", backend.ErrAbsent, failure)
	}

	var remedy string
	switch {
	case errors.Is(failure, errNoLibrary):
		remedy = "install NVIDIA's driver, or start this container with the GPU (docker run --gpus all)"
	case code == stubLibrary:
		remedy = "the library that loaded is the CUDA toolkit's stub: take its stubs folder out of LD_LIBRARY_PATH"
	case forbidden != "":
		remedy = "this user may not open " + forbidden + ": join the group that owns it, or grant the device to this container"
	case code == driverMismatch:
		remedy = "the driver's library and its kernel module are of different versions: reboot if it was just updated, or else reinstall it"
	case code == compatUnsupported:
		remedy = "this GPU cannot use CUDA's forward-compatibility library: take the compat folder off the library path, or update the driver"
	case code == systemNotReady:
		remedy = "start nvidia-fabricmanager, at the same version as the driver"
	case code == noDevice:
		remedy = "load NVIDIA's kernel module in place of any other (modprobe nvidia), or grant /dev/nvidia* to this container"
	default:
		remedy = "see whether nvidia-smi works, and reinstall or update the driver"
	}
	if gpu != "" {
		gpu = " (" + gpu + ")"
	}
	return fmt.Errorf("cuda: an NVIDIA GPU%s is present but unusable: %w; %s; to run without it, set %s=-1", gpu, failure, remedy, visibleDevices)
}

// findGPU names some evidence of an NVIDIA GPU. If there is none, searched tells
// whether a GPU would have left any, which it does not on Windows or under WSL.
func (m machine) findGPU() (evidence string, searched bool) {
	const nvidia, displayController = "0x10de", "0x03"
	slots, _ := fs.Glob(m.root, "sys/bus/pci/devices/*")
	for _, slot := range slots {
		if m.fileStarts(slot+"/vendor", nvidia) && m.fileStarts(slot+"/class", displayController) {
			return "PCI " + path.Base(slot), true
		}
	}
	// The control files exist wherever the driver is installed, GPU or not.
	if files, _ := fs.Glob(m.root, "dev/nvidia[0-9]*"); len(files) > 0 {
		return "/" + files[0], true
	}
	_, err := fs.Stat(m.root, "dev/dxg")
	underWSL := err == nil
	return "", len(slots) > 0 && !underWSL
}

func (m machine) fileStarts(name, prefix string) bool {
	text, _ := fs.ReadFile(m.root, name)
	return strings.HasPrefix(string(text), prefix)
}

// forbiddenFile names a file that the driver needs and this user may not open.
func (m machine) forbiddenFile() string {
	for _, name := range []string{"dev/nvidiactl", "dev/nvidia-uvm"} {
		file, err := m.root.Open(name)
		if err == nil {
			_ = file.Close()
		} else if errors.Is(err, fs.ErrPermission) {
			return "/" + name
		}
	}
	return ""
}
