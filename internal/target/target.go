// Package target knows GPU architectures by name: who makes them, how wide
// their warps are, and which code runs on which device.
package target

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/lazy"
)

// A Mode is the setting of a feature. Code built for Either runs both ways.
type Mode string

// The modes, as a target spells them.
const (
	Either Mode = ""
	Off    Mode = "-"
	On     Mode = "+"
)

// An ID is a processor and the settings of its features.
type ID struct {
	Processor      string // "sm_90", "gfx90a"
	SRAMECC, XNACK Mode
}

// String returns the canonical spelling: "gfx90a:sramecc+:xnack-".
func (id ID) String() string {
	text := id.Processor
	if id.SRAMECC != Either {
		text += ":" + sramecc + string(id.SRAMECC)
	}
	if id.XNACK != Either {
		text += ":" + xnack + string(id.XNACK)
	}
	return text
}

// Vendor returns who makes the processor, or "" if it is not in our table.
func (id ID) Vendor() Vendor {
	p, _ := lookUp(id.Processor)
	return p.vendor
}

// WarpSize returns the lanes in a warp, or 0 if the processor is not in our table.
func (id ID) WarpSize() int {
	p, _ := lookUp(id.Processor)
	return p.warpSize
}

// SM returns ten times an NVIDIA processor's compute capability, or else 0.
func (id ID) SM() int {
	sm, _ := strconv.Atoi(strings.TrimPrefix(id.Processor, "sm_"))
	return sm
}

// MatrixUnits returns those of the processor's that our kernels can use. Hopper's
// groups are its own: newer GPUs lack them.
func (id ID) MatrixUnits() ir.Units {
	switch sm := id.SM(); {
	case sm == 90:
		return ir.WarpHalves | ir.WarpOthers | ir.GroupHalves
	case sm >= 80:
		return ir.WarpHalves | ir.WarpOthers
	case id.Processor == "gfx90a", id.Processor == "gfx942":
		return ir.WarpHalves
	}
	return 0
}

// MatrixOptIn reports whether our code for those units is yet to be seen working, if only in an emulator.
// None that we have knows gfx90a's instruction for BFloat16.
func (id ID) MatrixOptIn() bool { return id.Processor == "gfx90a" }

// SharedBytes returns the shared memory that a block has without asking for more.
func (id ID) SharedBytes() int {
	switch {
	case id.Vendor() == NVIDIA:
		return 48 << 10
	case id.Processor == "gfx950":
		return 160 << 10
	case id.Generic() == "gfx12-5-generic":
		return 320 << 10
	}
	return 64 << 10
}

// RunsOn reports whether a code object built for id loads on an AMD or Hygon device.
func (id ID) RunsOn(device ID) bool {
	agree := func(built, running Mode) bool { return built == Either || built == running }
	return id.Processor == device.Processor && agree(id.SRAMECC, device.SRAMECC) && agree(id.XNACK, device.XNACK)
}

var processorName = lazy.Regexp(`^(gfx[0-9a-f]{3,5}|sm_\d{2,3})$`)

// Parse reads one target as a device or a compiler spells it. The processor may
// be newer than our table.
func Parse(text string) (ID, error) {
	parts := strings.Split(strings.ToLower(strings.TrimSpace(text)), ":")
	id := ID{Processor: parts[0]}
	if !processorName().MatchString(id.Processor) {
		return ID{}, fmt.Errorf("%q is not an architecture, such as sm_90 or gfx90a:xnack-", text)
	}
	p, known := lookUp(id.Processor)
	for _, part := range parts[1:] {
		feature := strings.TrimRight(part, "+-")
		setting, mode := map[string]*Mode{xnack: &id.XNACK, sramecc: &id.SRAMECC}[feature], Mode(part[len(feature):])
		switch {
		case setting == nil || mode != On && mode != Off:
			return ID{}, fmt.Errorf("%s: %q is not one of xnack+, xnack-, sramecc+ and sramecc-", text, part)
		case known && !strings.Contains(p.features, feature):
			return ID{}, fmt.Errorf("%s: %s has no %s setting", text, id.Processor, feature)
		case *setting != Either:
			return ID{}, fmt.Errorf("%s: %s is set twice", text, feature)
		}
		*setting = mode
	}
	return id, nil
}

// ParseList reads what a user asks to build for: targets in our table and
// families, separated by commas, semicolons or spaces. It drops repeats.
func ParseList(list string) ([]ID, error) {
	var all []ID
	for item := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) }) {
		ids, err := expand(item)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			if !slices.Contains(all, id) {
				all = append(all, id)
			}
		}
	}
	if all == nil {
		return nil, errors.New("the list of architectures is empty; " + choices())
	}
	return all, nil
}

func expand(item string) ([]ID, error) {
	name, features := item, ""
	if i := strings.IndexByte(item, ':'); i >= 0 {
		name, features = item[:i], item[i:]
	}
	name = strings.ToLower(name)
	var ids []ID
	for _, p := range processors {
		if p.name == name || p.inFamily(name) {
			id, err := Parse(p.name + features)
			if err != nil {
				return nil, err
			}
			ids = append(ids, id)
		}
	}
	if ids == nil {
		return nil, fmt.Errorf("unknown architecture %q; %s", item, choices())
	}
	return ids, nil
}

func choices() string {
	var names, families []string
	for _, p := range processors {
		names = append(names, p.name)
		if p.family != "" && !slices.Contains(families, p.family) {
			families = append(families, p.family)
		}
	}
	return fmt.Sprintf("the architectures are %s, and the families are %s, dcgpu-all, dgpu-all and igpu-all",
		strings.Join(names, ", "), strings.Join(families, ", "))
}
