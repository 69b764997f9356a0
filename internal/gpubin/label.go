package gpubin

import (
	"cmp"
	"strings"

	"github.com/anywarp/anywarp/internal/lazy"
	"github.com/anywarp/anywarp/internal/target"
)

// A label is what a container says of an image.
type label struct {
	triple, suffix string
	target         target.ID
}

// A triple has three parts or four, and a generic target has hyphens too, so the target is known by its start.
var labelTarget = lazy.Regexp(`(?:^|-)(?:(sm_\d+)([af]?)|(gfx\w+(?:-\w+)*|amdgcnspirv))([:+].*)?$`)

// parseLabel reads "amdgcn-amd-amdhsa--gfx90a:xnack-", of which either half may be missing.
func parseLabel(text string) label {
	match := labelTarget().FindStringSubmatch(text)
	if match == nil {
		return label{triple: strings.TrimRight(text, "-")}
	}
	mode := func(feature string) target.Mode {
		for _, mode := range []target.Mode{target.On, target.Off} {
			if strings.Contains(match[4], ":"+feature+string(mode)) {
				return mode
			}
		}
		return target.Either
	}
	return label{
		triple: strings.TrimRight(strings.TrimSuffix(text, match[0]), "-"),
		suffix: match[2],
		target: target.ID{Processor: match[1] + match[3], SRAMECC: mode("sramecc"), XNACK: mode("xnack")},
	}
}

// parseBundleID reads "hipv4-amdgcn-amd-amdhsa--gfx90a".
func parseBundleID(id string) (producer string, _ label) {
	producer, rest, _ := strings.Cut(id, "-")
	return producer, parseLabel(rest)
}

// apply puts the label on images. Runtimes choose by the label, so it overrides what an image
// says of itself, except among NVIDIA's, where a fatbin holds more than its label says.
func (l label) apply(images []Image) []Image {
	for i := range images {
		image := &images[i]
		image.Triple = cmp.Or(image.Triple, l.triple)
		if image.Target.SM() > 0 {
			continue
		}
		image.Suffix = l.suffix
		image.Target = target.ID{
			Processor: cmp.Or(l.target.Processor, image.Target.Processor),
			SRAMECC:   cmp.Or(l.target.SRAMECC, image.Target.SRAMECC),
			XNACK:     cmp.Or(l.target.XNACK, image.Target.XNACK),
		}
	}
	return images
}

// unread describes an image that we do not look at, from its label and the kind of the bundle's first.
func (l label) unread(size uint64, first Kind) []Image {
	image := Image{Kind: Unknown, Size: int64(size)}
	switch {
	case first == Bitcode:
		image.Kind = Bitcode
	case strings.HasPrefix(l.target.Processor, "gfx"):
		image.Kind = CodeObject
	case strings.HasPrefix(l.triple, "spirv"):
		image.Kind = SPIRV
	}
	return []Image{image}
}
