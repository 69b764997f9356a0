package gpubin

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/anywarp/anywarp/internal/lazy"
)

// intelDevices gives ocloc's names for the major and minor numbers of a GPU's IP version.
var intelDevices = map[Version]string{
	{12, 0}: "tgllp", {12, 1}: "rkl", {12, 2}: "adl-s", {12, 3}: "adl-p", {12, 4}: "adl-n", {12, 10}: "dg1",
	{12, 55}: "dg2-g10", {12, 56}: "dg2-g11", {12, 57}: "dg2-g12", {12, 60}: "pvc", {12, 61}: "pvc-vg",
	{12, 70}: "mtl-u", {12, 71}: "mtl-h", {12, 74}: "arl-h",
	{20, 1}: "bmg-g21", {20, 2}: "bmg-g31", {20, 4}: "lnl-m", {30, 0}: "ptl-h", {30, 1}: "ptl-u", {30, 3}: "wcl",
}

// intelProducts are for binaries from before IP versions.
var intelProducts = map[uint32]string{29: "tgllp", 1210: "dg1", 1270: "dg2", 1271: "pvc"}

func intelDevice(v Version) string {
	return cmp.Or(intelDevices[v], fmt.Sprintf("%d.%d", v.Major, v.Minor))
}

// intelBinary reads a zebin. The format before it does not say which device it is for.
func (f *elfFile) intelBinary() (Image, error) {
	const productFamily, productConfig = 1, 6
	var product, device string
	err := f.eachNote(func(n note) error {
		if n.owner != "IntelGT" || n.size != 4 {
			return nil
		}
		data, err := n.head(4)
		if err != nil {
			return err
		}
		switch value := le.Uint32(data); {
		case n.kind == productFamily:
			product = intelProducts[value]
		case n.kind == productConfig && value != 0:
			device = intelDevice(Version{int(value >> 22), int(value >> 14 & 0xff)})
		}
		return nil
	})
	image := Image{Kind: IntelGPU}
	image.Target.Processor = cmp.Or(device, product)
	return image, err
}

// For several devices, ocloc makes an ar archive. Its members are named "64.12.60.7" or "64.dg2",
// after the size of a pointer and the device, with padding before each and SPIR-V in "generic_ir".
var intelMember = lazy.Regexp(`^(?:32|64)\.(?:(\d+)\.(\d+)\.\d+|([\w-]+))`)

func isIntelArchive(head []byte) bool { return begins(head, archiveMagic+"pad_0/ ") }

func (s *scanner) intelArchive(in span) (piece, error) {
	p := piece{Unit: Unit{Format: Bare}}
	size, err := eachMember(in, func(name string, contents span) error {
		match := intelMember().FindStringSubmatch(name)
		switch {
		case match != nil:
			image := Image{Kind: IntelGPU, Size: int64(contents.size)}
			major, _ := strconv.Atoi(match[1])
			minor, _ := strconv.Atoi(match[2])
			image.Target.Processor = cmp.Or(match[3], intelDevice(Version{major, minor}))
			p.Images = append(p.Images, image)
		case name == "generic_ir":
			p.Images = append(p.Images, Image{Kind: SPIRV, Size: int64(contents.size)})
		default:
			return nil
		}
		return s.count(1)
	})
	p.size = size
	return p, err
}
