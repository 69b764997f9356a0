package driver

import (
	"errors"
	"io/fs"
	"path"
	"strconv"
	"strings"
)

// A PCIDevice is one function on the bus, as Linux lists it.
type PCIDevice struct {
	Slot           string // "0000:01:00.0"
	Vendor, Device uint32
	Class          uint32 // class, subclass and interface, a byte each
}

// IsGPU reports whether the device is a display controller, as most GPUs are
// even with no display.
func (d PCIDevice) IsGPU() bool { return d.Class>>16 == 0x03 }

// ScanPCI lists the bus, given the root of the file system. A driver alone cannot
// tell a computer that has no GPU from a broken installation.
func ScanPCI(root fs.FS) []PCIDevice {
	slots, _ := fs.Glob(root, "sys/bus/pci/devices/*")
	devices := make([]PCIDevice, len(slots))
	for i, slot := range slots {
		number := func(name string) uint32 {
			text, _ := fs.ReadFile(root, slot+"/"+name)
			n, _ := strconv.ParseUint(strings.TrimSpace(string(text)), 0, 32)
			return uint32(n)
		}
		devices[i] = PCIDevice{path.Base(slot), number("vendor"), number("device"), number("class")}
	}
	return devices
}

// Exists reports whether any file matches a pattern.
func Exists(root fs.FS, pattern string) bool {
	files, _ := fs.Glob(root, pattern)
	return len(files) > 0
}

// Forbidden returns the path of the first of the files that this user may not
// open, or "".
func Forbidden(root fs.FS, names ...string) string {
	for _, name := range names {
		file, err := root.Open(name)
		if err == nil {
			_ = file.Close()
		} else if errors.Is(err, fs.ErrPermission) {
			return "/" + name
		}
	}
	return ""
}

// HidesAll recognises the usual ways for a list of visible devices to name none:
// "" and "-1".
func HidesAll(visible string) bool { return visible == "" || strings.HasPrefix(visible, "-") }
