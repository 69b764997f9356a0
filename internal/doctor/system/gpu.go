package system

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/anywarp/anywarp/internal/backend/driver"
	"github.com/anywarp/anywarp/internal/sdk"
	"github.com/anywarp/anywarp/internal/target"
)

// A GPU is one on the PCI bus, whether or not it works.
type GPU struct {
	Address       string `json:"address"` // "0000:01:00.0"
	Vendor        string `json:"vendor"`  // "NVIDIA", "AMD", "Hygon" or "Intel"
	Name          string `json:"name"`
	Integrated    bool   `json:"integrated"`
	Driver        string `json:"kernel_module,omitempty"` // the kernel module that has it
	DriverVersion string `json:"driver_version,omitempty"`
	// Target is known only for a GPU that AMD's or Hygon's driver has.
	Target target.ID `json:"-"`
}

var vendors = map[uint32]string{driver.NVIDIA: "NVIDIA", driver.AMD: "AMD", driver.Hygon: "Hygon", driver.Intel: "Intel"}

// GPUs returns those that Linux lists, leaving out a server's console and the like.
func (s System) GPUs() (gpus []GPU) {
	bus := driver.ScanPCI(os.DirFS(s.At("/")))
	targets := s.computeTargets()
	for _, d := range bus {
		if vendors[d.Vendor] == "" || !d.IsGPU() {
			continue
		}
		g := GPU{Address: d.Slot, Vendor: vendors[d.Vendor], Name: s.name(d), Integrated: d.IsIntegrated(bus), Target: targets[d.Slot]}
		if link, err := os.Readlink(s.At("/sys/bus/pci/devices/" + d.Slot + "/driver")); err == nil {
			g.Driver = filepath.Base(link)
			g.DriverVersion = s.Read("/sys/module/" + g.Driver + "/version")
		}
		gpus = append(gpus, g)
	}
	return gpus
}

var nvidiaModel = regexp.MustCompile(`(?m)^Model:\s*(?:NVIDIA )?(.+)`)

// name asks the driver, and then the list that lspci uses.
func (s System) name(d driver.PCIDevice) string {
	if model := nvidiaModel.FindStringSubmatch(s.Read("/proc/driver/nvidia/gpus/" + d.Slot + "/information")); model != nil {
		return model[1]
	}
	if product := s.Read("/sys/bus/pci/devices/" + d.Slot + "/product_name"); product != "" {
		return product
	}
	list := cmp.Or(s.Read("/usr/share/misc/pci.ids"), s.Read("/usr/share/hwdata/pci.ids"))
	entry := regexp.MustCompile(fmt.Sprintf(`(?m)^%04x  .*\n(?:[\t#].*\n)*?\t%04x  (.+)`, d.Vendor, d.Device))
	if listed := entry.FindStringSubmatch(list); listed != nil {
		return listed[1]
	}
	return fmt.Sprintf("device %04x", d.Device)
}

// computeTargets reads the architectures that the kernel's compute driver gives, by address.
func (s System) computeTargets() map[string]target.ID {
	targets := map[string]target.ID{}
	for _, file := range sdk.Within(s.At("/sys/class/kfd/kfd/topology/nodes"), "*/properties") {
		properties := map[string]int{}
		for line := range strings.Lines(contents(file)) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), " ")
			properties[name], _ = strconv.Atoi(value)
		}
		// gfx90a is 90010, and a CPU's node has 0.
		version, location := properties["gfx_target_version"], properties["location_id"]
		if id, ok := target.FromVersion(version/10000, version/100%100, version%100); ok {
			targets[fmt.Sprintf("%04x:%02x:%02x.%d", properties["domain"], location>>8, location>>3&31, location&7)] = id
		}
	}
	return targets
}
