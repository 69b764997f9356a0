package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/anywarp/anywarp/internal/gpubin"
	"github.com/anywarp/anywarp/internal/target"
)

// A fit is how an image, a unit or a file fares on a device.
type fit struct {
	outcome Outcome
	reason  string  // for Fails, only where the targets' names do not make it plain
	driver  release // for Fails, the one that would do
}

var misfit = fit{outcome: Fails}

func fitOf(outcome Outcome, format string, args ...any) fit {
	return fit{outcome: outcome, reason: fmt.Sprintf(format, args...)}
}

// ranking lists the outcomes of code, best first.
var ranking = []Outcome{Native, JIT, Partial, Unknown, Fails}

// compareFits prefers a failure that has a reason, which is the nearer miss.
func compareFits(a, b fit) int {
	if a.outcome == Fails && b.outcome == Fails {
		return min(len(b.reason), 1) - min(len(a.reason), 1)
	}
	return slices.Index(ranking, a.outcome) - slices.Index(ranking, b.outcome)
}

// unitFit chooses an image as a runtime does: the newest of those that fit best.
func (d Device) unitFit(u gpubin.Unit, linked bool) fit {
	if d.Target.SRAMECC == target.Either && slices.ContainsFunc(u.Images, setsSRAMECC) {
		return d.sramECCFit(u, linked)
	}
	best, newest := misfit, 0
	for _, image := range u.Images {
		f := d.imageFit(image, linked)
		if order := compareFits(f, best); order < 0 || order == 0 && image.Target.SM() > newest {
			best, newest = f, image.Target.SM()
		}
	}
	return best
}

func setsSRAMECC(image gpubin.Image) bool { return image.Target.SRAMECC != target.Either }

// sramECCFit is for a target that leaves the mode out. It is on in the cards of every
// processor that has one, but for gfx906, which is sold both ways and so needs code for both.
func (d Device) sramECCFit(u gpubin.Unit, linked bool) fit {
	in := func(mode target.Mode) fit {
		d.Target.SRAMECC = mode
		return d.unitFit(u, linked)
	}
	on, off := in(target.On), in(target.Off)
	const advice = "; if rocminfo shows that mode, name it in the target"
	switch {
	case on.outcome == Fails && off.outcome != Fails:
		return fitOf(Fails, "it runs only with sramecc-"+advice)
	case on.outcome != Fails && off.outcome == Fails && d.Target.Processor == "gfx906":
		return fitOf(Fails, "it runs only with sramecc+"+advice)
	case on.outcome != Fails && off.outcome == Fails:
		on.reason += ", and sramecc is on by default"
	}
	return on
}

// imageFit is told whether the image is in a finished program or library, which no linker will see again.
func (d Device) imageFit(image gpubin.Image, linked bool) fit {
	switch maker := vendorOf(image); {
	case image.Kind == gpubin.Shader:
		return fitOf(JIT, "any vendor's graphics driver compiles its shaders")
	case maker == "" || maker == d.maker() && image.Target.Processor == "" && maker != target.Intel:
		return fitOf(Unknown, "its %s image does not say what it is for", image.Kind)
	case maker != d.maker():
		return misfit
	case maker == target.NVIDIA:
		return d.nvidiaFit(image, linked)
	case maker == target.AMD:
		return d.amdFit(image)
	}
	return d.intelFit(image)
}

// maker returns the vendor whose formats the device takes.
func (d Device) maker() target.Vendor {
	switch d.Vendor {
	case target.Hygon:
		return target.AMD
	case "":
		return target.Intel
	}
	return d.Vendor
}

// vendorOf returns the vendor in whose format an image is, or "".
func vendorOf(image gpubin.Image) target.Vendor {
	is := func(prefix string) bool {
		return strings.HasPrefix(image.Target.Processor, prefix) || strings.HasPrefix(image.Triple, prefix)
	}
	switch kind := image.Kind; {
	case kind == gpubin.Cubin, kind == gpubin.PTX, kind == gpubin.LTOIR, is("sm_"), is("nvptx"):
		return target.NVIDIA
	case kind == gpubin.CodeObject, is("gfx"), is("amdgcn"):
		return target.AMD
	case kind == gpubin.SPIRV, kind == gpubin.IntelGPU, kind == gpubin.CPU, is("spir"):
		return target.Intel
	}
	return ""
}
