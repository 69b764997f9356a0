package inspect

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/anywarp/anywarp/internal/gpubin"
	"github.com/anywarp/anywarp/internal/target"
)

// tegraUnified is the CUDA from which Orin takes other GPUs' cubins.
var tegraUnified = release{13, 2}

func (d Device) nvidiaFit(image gpubin.Image, linked bool) fit {
	switch name, obstacle := TargetName(image), image.ObstacleOn(d.Target); {
	case obstacle == gpubin.OtherGeneration:
		return misfit
	case obstacle == gpubin.OneArchitecture:
		return fitOf(Fails, "code with the suffix a runs on that one architecture")
	case obstacle == gpubin.OneFamily:
		return fitOf(Fails, "code with the suffix f runs only on later members of its family")
	case obstacle == gpubin.ForTegra:
		return fitOf(Fails, "%s is a Tegra, whose cubins run on no other GPU", name)
	case obstacle == gpubin.OnOrin && d.driver == release{}:
		return fitOf(Unknown, "Orin takes the cubin for %s only with a driver for CUDA %s or later", name, tegraUnified)
	case obstacle == gpubin.OnTegra, obstacle == gpubin.OnOrin && d.driver.before(tegraUnified):
		return fitOf(Fails, "%s is a Tegra, which takes only its own cubins", d.Target)
	case image.Kind == gpubin.Cubin:
		return fitOf(Native, "cubin for %s", name)
	case image.Kind == gpubin.PTX:
		return d.ptxFit(name, release(image.Version))
	case image.Kind == gpubin.Unknown, image.Kind == gpubin.Index:
		return fitOf(Unknown, "its image for %s is of a kind that we do not know", name)
	case linked:
		return fitOf(Fails, "the driver does not compile %s", image.Kind)
	default:
		return fitOf(JIT, "the device linker compiles its %s for %s", image.Kind, name)
	}
}

func (d Device) ptxFit(name string, ptx release) fit {
	switch cuda := cudaFor(ptx); {
	case d.driver.before(cuda):
		return fit{Fails, fmt.Sprintf("its PTX is version %s, too new for a driver for CUDA %s", ptx, d.driver), cuda}
	case d.driver == release{} && cuda != release{}:
		return fitOf(JIT, "a driver for CUDA %s or later compiles its PTX for %s", cuda, name)
	}
	return fitOf(JIT, "the driver compiles its PTX for %s", name)
}

// The first ROCm that could take each.
var (
	rocmForV6      = release{6, 3}
	rocmForGeneric = release{6, 4}
	rocmForSPIRV   = release{6, 4}
)

func (d Device) amdFit(image gpubin.Image) fit {
	code, name := image.Target, TargetName(image)
	series, _, generic := strings.Cut(code.Processor, "-") // "gfx11" of "gfx11-generic"
	portable := code.Processor == "amdgcnspirv"
	switch {
	case (generic || portable) && d.Vendor == target.Hygon:
		return fitOf(Fails, "%s covers AMD's GPUs, and not Hygon's", code.Processor)
	case portable && d.driver.before(rocmForSPIRV):
		return fit{Fails, fmt.Sprintf("ROCm %s does not compile SPIR-V", d.driver), rocmForSPIRV}
	case portable:
		return fitOf(JIT, "ROCm %s or later compiles its SPIR-V for amdgcnspirv", rocmForSPIRV)
	case generic && d.Target.Vendor() == "" && strings.HasPrefix(d.Target.Processor, series):
		return fitOf(Unknown, "we do not know whether %s covers %s", code.Processor, d.Target.Processor)
	case code.Processor != d.Target.Processor && code.Processor != d.Target.Generic():
		return misfit
	case generic && image.Version.Major > 0 && image.GenericVersion < 1:
		return fitOf(Fails, "its code for %s has no generic version, as code object v6 requires", name)
	case generic && d.driver.before(rocmForGeneric):
		return fit{Fails, fmt.Sprintf("ROCm %s does not load code for generic targets", d.driver), rocmForGeneric}
	case image.Kind == gpubin.CodeObject && image.Version.Major >= 6 && d.Vendor == target.AMD && d.driver.before(rocmForV6):
		return fit{Fails, fmt.Sprintf("ROCm %s does not load code object v%d", d.driver, image.Version.Major), rocmForV6}
	}
	code.Processor = d.Target.Processor
	mode := d.Target
	mode.XNACK = cmp.Or(mode.XNACK, target.Off)
	switch {
	case !code.RunsOn(mode) && code.XNACK == target.On && d.Target.XNACK == target.Either:
		return fitOf(Fails, "its code for %s needs xnack, which is off by default", name)
	case !code.RunsOn(mode):
		return fitOf(Fails, "a feature that the code sets must be in that mode on the GPU")
	case image.Kind == gpubin.Bitcode:
		return fitOf(JIT, "the device linker compiles its %s for %s", image.Kind, name)
	case code.XNACK == target.Off && d.Target.XNACK == target.Either:
		return fitOf(Native, "%s for %s, and xnack is off by default", image.Kind, name)
	}
	return fitOf(Native, "%s for %s", image.Kind, name)
}

func (d Device) intelFit(image gpubin.Image) fit {
	forCPU := image.Kind == gpubin.CPU || strings.Contains(image.Triple, "x86_64")
	forSomeGPUs := image.Kind == gpubin.IntelGPU || strings.Contains(image.Triple, "_gen")
	switch {
	case forCPU && !d.cpu, forSomeGPUs && (d.cpu || d.Vendor == ""):
		return misfit
	case forSomeGPUs:
		return fitOf(Unknown, "it was compiled ahead of time, and runs only on the Intel GPUs that were named then")
	case image.Kind == gpubin.Unknown:
		return fitOf(Unknown, "its image for %s is of a kind that we do not know", TargetName(image))
	case image.Kind == gpubin.CPU:
		return fitOf(Native, "%s", image.Kind)
	case image.Kind == gpubin.Bitcode:
		return fitOf(JIT, "the device linker compiles its %s", image.Kind)
	case d.Vendor == "":
		return fitOf(Unknown, `it runs if this OpenCL driver takes SPIR-V, as clinfo shows under "IL version"`)
	}
	return fitOf(JIT, "the driver compiles its %s", image.Kind)
}
