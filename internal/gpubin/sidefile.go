package gpubin

import (
	"path/filepath"
	"regexp"

	"github.com/anywarp/anywarp/internal/lazy"
	"github.com/anywarp/anywarp/internal/target"
)

// An index is a kind of file that a library keeps for each architecture, and that we know by its name.
type index struct {
	library string
	// name matches a path. Its groups are the processor and, if it has a second, xnack's mode.
	name func() *regexp.Regexp
	// optional says that the library works without the file, if more slowly.
	optional bool
}

// amdName is a processor in a file's name, where a count of compute units may follow with no gap.
const amdName = `(gfx(?:\d+(?:-\d)?-generic|[6-9][0-9a-f]{2}|1[0-9a-fxX]{3}))`

var indexes = []index{
	{"Tensile", lazy.Regexp(`(?:^|/)TensileLibrary[^/]*[_-]` + amdName + `(?:[-:]xnack([+-]))?\.(?:dat|dat\.zlib|yaml)$`), false},
	{"MIOpen", lazy.Regexp(`(?:^|/)` + amdName + `_?[0-9a-f]*\.(?:kdb|db|db\.txt|(?:HIP|OpenCL)\.fdb\.txt)$`), true},
	{"AOTriton", lazy.Regexp(`(?:^|/)amd-` + amdName + `/.*\.(?:aks2|zip)$`), true},
}

func indexFor(name string) *index {
	for i := range indexes {
		if indexes[i].name().MatchString(filepath.ToSlash(name)) {
			return &indexes[i]
		}
	}
	return nil
}

func (s *scanner) indexFile(in span, name string) (*File, error) {
	index := indexFor(name)
	match := append(index.name().FindStringSubmatch(filepath.ToSlash(name)), "")
	image := Image{Kind: Index, Target: target.ID{Processor: match[1], XNACK: target.Mode(match[2])}, Size: int64(in.size)}
	unit := Unit{Format: SideFile, Embedded: index.optional, Images: []Image{image}}
	return &File{Format: SideFile, Units: []Unit{unit}}, s.count(1)
}

var tensileCode = lazy.Regexp(`^(?:TensileLibrary|Kernels\.so).*gfx.*\.(?:co|hsaco)$`)

// setOf names the library that a side file belongs to.
func setOf(name string, format Format) string {
	switch {
	case format == SideFile:
		return indexFor(name).library
	case format != "" && tensileCode().MatchString(filepath.Base(name)):
		return "Tensile"
	}
	return ""
}
