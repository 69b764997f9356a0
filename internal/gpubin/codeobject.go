package gpubin

import (
	"cmp"
	"debug/elf"
	"slices"
	"strconv"

	"github.com/anywarp/anywarp/internal/lazy"
	"github.com/anywarp/anywarp/internal/target"
)

const osABIHSA = elf.OSABI(64) // PAL's and Mesa's code objects have no versions

// amdMachines are the values of EF_AMDGPU_MACH.
var amdMachines = map[uint32]string{
	0x20: "gfx600", 0x21: "gfx601", 0x3a: "gfx602",
	0x22: "gfx700", 0x23: "gfx701", 0x24: "gfx702", 0x25: "gfx703", 0x26: "gfx704", 0x3b: "gfx705",
	0x28: "gfx801", 0x29: "gfx802", 0x2a: "gfx803", 0x3c: "gfx805", 0x2b: "gfx810",
	0x2c: "gfx900", 0x2d: "gfx902", 0x2e: "gfx904", 0x2f: "gfx906", 0x30: "gfx908", 0x31: "gfx909",
	0x3f: "gfx90a", 0x32: "gfx90c", 0x40: "gfx940", 0x4b: "gfx941", 0x4c: "gfx942", 0x4f: "gfx950",
	0x33: "gfx1010", 0x34: "gfx1011", 0x35: "gfx1012", 0x42: "gfx1013",
	0x36: "gfx1030", 0x37: "gfx1031", 0x38: "gfx1032", 0x39: "gfx1033", 0x3e: "gfx1034", 0x3d: "gfx1035", 0x45: "gfx1036",
	0x41: "gfx1100", 0x46: "gfx1101", 0x47: "gfx1102", 0x44: "gfx1103",
	0x43: "gfx1150", 0x4a: "gfx1151", 0x55: "gfx1152", 0x58: "gfx1153",
	0x48: "gfx1200", 0x4e: "gfx1201", 0x49: "gfx1250", 0x5a: "gfx1251",
	0x51: "gfx9-generic", 0x5f: "gfx9-4-generic", 0x52: "gfx10-1-generic", 0x53: "gfx10-3-generic",
	0x54: "gfx11-generic", 0x59: "gfx12-generic", 0x5b: "gfx12-5-generic",
}

// yamlWarpSize finds what version 2 says in YAML.
var yamlWarpSize = lazy.Regexp(`\n\s+WavefrontSize:\s+(\d+)`)

func (f *elfFile) codeObject() (Image, error) {
	image := Image{Kind: CodeObject, Target: target.ID{Processor: amdMachines[f.flags&0xff]}}
	addWarpSize := func(size int) {
		if (size == 32 || size == 64) && !slices.Contains(image.WarpSizes, size) {
			image.WarpSizes = append(image.WarpSizes, size)
			slices.Sort(image.WarpSizes)
		}
	}
	err := f.eachNote(func(n note) error {
		const yamlMetadata = 10
		switch {
		case n.isMetadata():
			// The name is surer than the number, which Hygon and newer compilers assign without us.
			name, err := readMetadata(n.span, func(k *kernel) { addWarpSize(k.warpSize) })
			image.Target.Processor = cmp.Or(parseLabel(name).target.Processor, image.Target.Processor)
			return err
		case n.owner == "AMD" && n.kind == yamlMetadata:
			text, err := n.head(maxTable)
			for _, match := range yamlWarpSize().FindAllSubmatch(text, maxEntries) {
				size, _ := strconv.Atoi(string(match[1]))
				addWarpSize(size)
			}
			return err
		}
		return nil
	})
	if f.osABI == osABIHSA {
		image.Version.Major = f.abi + 2
	}
	if image.Version.Major >= 4 {
		modes := [...]target.Mode{2: target.Off, 3: target.On}
		image.Target.XNACK, image.Target.SRAMECC = modes[f.flags>>8&3], modes[f.flags>>10&3]
		image.GenericVersion = int(f.flags >> 24)
	} else {
		image.Target.XNACK = oldMode(image.Target, "xnack", f.flags&0x100 != 0)
		image.Target.SRAMECC = oldMode(image.Target, "sramecc", f.flags&0x200 != 0)
	}
	return image, err
}

// oldMode reads a flag from before version 4, when no code ran both ways:
// a feature that the processor has is off unless it is on.
func oldMode(id target.ID, feature string, on bool) target.Mode {
	if on {
		return target.On
	}
	if _, err := target.Parse(id.Processor + ":" + feature + "-"); err != nil || id.Vendor() == "" {
		return target.Either
	}
	return target.Off
}
