package drivertest

import (
	"fmt"
	"io/fs"
	"testing/fstest"

	"github.com/anywarp/anywarp/internal/backend/driver"
)

// Bus returns the root of a machine that has the given devices.
func Bus(devices ...driver.PCIDevice) fstest.MapFS {
	root := fstest.MapFS{}
	for _, d := range devices {
		for name, value := range map[string]uint32{"vendor": d.Vendor, "device": d.Device, "class": d.Class} {
			root["sys/bus/pci/devices/"+d.Slot+"/"+name] = &fstest.MapFile{Data: fmt.Appendf(nil, "0x%04x\n", value)}
		}
	}
	return root
}

// Lock returns a machine whose user may not open a file.
func Lock(root fs.FS, name string) fs.FS { return locked{root, name} }

type locked struct {
	root fs.FS
	name string
}

func (l locked) Open(name string) (fs.File, error) {
	if name == l.name {
		return nil, fs.ErrPermission
	}
	return l.root.Open(name)
}

func (l locked) Stat(name string) (fs.FileInfo, error) { return fs.Stat(l.root, name) }
