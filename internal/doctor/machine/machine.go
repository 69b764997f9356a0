// Package machine checks that a computer's GPUs, drivers, SDKs and variables fit together.
package machine

import (
	"slices"
	"strings"

	"golang.org/x/sys/cpu"

	"github.com/anywarp/anywarp/internal/doctor/finding"
	"github.com/anywarp/anywarp/internal/doctor/system"
	"github.com/anywarp/anywarp/internal/target"
)

// A Machine is what was found.
type Machine struct {
	Distribution system.Distribution `json:"distribution"`
	WSL          int                 `json:"wsl,omitempty"` // its version
	// CPUFeatures holds those by which libraries choose a variant of their code.
	CPUFeatures []string         `json:"cpu_features"`
	GPUs        []system.GPU     `json:"gpus"`
	Installs    []system.Install `json:"installs"`
	Trial

	sys system.System
}

// A Trial is what came of loading the drivers, and running a kernel on each device.
type Trial struct {
	Devices []Device `json:"devices"`
	// Unusable holds the backends whose hardware is there, and is not offered.
	Unusable []Backend `json:"-"`
	// Failure says why no device could be listed at all.
	Failure string `json:"-"`
}

// A Device is one that a driver offers.
type Device struct {
	Filter  string `json:"filter"`
	Name    string `json:"name"`
	Arch    string `json:"arch"`
	Driver  string `json:"driver,omitempty"`
	Failure string `json:"error,omitempty"` // "" if the kernel gave the right answer
}

// A Backend is one that has a reason for offering no device.
type Backend struct {
	Name, Reason string
	Integrated   bool // the GPU came with the processor, so its owner may not care
}

// Survey adds what the files say to a trial of the devices.
func Survey(sys system.System, trial Trial) *Machine {
	trial.Devices = append([]Device{}, trial.Devices...) // so that JSON has lists, and no nulls
	return &Machine{
		Distribution: sys.Distribution(), WSL: wslVersion(sys), CPUFeatures: cpuFeatures(),
		GPUs: append([]system.GPU{}, sys.GPUs()...), Installs: append([]system.Install{}, sys.Installs()...),
		Trial: trial, sys: sys,
	}
}

// Check returns what is wrong.
func (m *Machine) Check() []finding.Finding {
	return slices.Concat(m.checkWSL(), m.checkDevices(), m.checkChoices(), m.checkCUDA(), m.checkHIP(), m.checkVariables())
}

// Targets returns the architecture of each GPU that has told it, once. Those
// within the processor count only if there is no other.
func (m *Machine) Targets() (targets []target.ID) {
	var integrated []target.ID
	add := func(to *[]target.ID, id target.ID) {
		same := func(other target.ID) bool { return other.Processor == id.Processor }
		if id.Processor != "" && !slices.ContainsFunc(targets, same) && !slices.ContainsFunc(integrated, same) {
			*to = append(*to, id)
		}
	}
	for _, g := range m.GPUs {
		if g.Integrated {
			add(&integrated, g.Target)
		}
	}
	for _, d := range m.Devices { // before the bus, which knows no features
		id, _ := target.Parse(d.Arch)
		add(&targets, id)
	}
	for _, g := range m.GPUs {
		add(&targets, g.Target)
	}
	if targets == nil {
		return integrated
	}
	return targets
}

func (m *Machine) hasGPU(vendor string) bool {
	return slices.ContainsFunc(m.GPUs, func(g system.GPU) bool { return g.Vendor == vendor })
}

// device returns a backend's first.
func (m *Machine) device(backend string) (Device, bool) {
	for _, d := range m.Devices {
		if strings.HasPrefix(d.Filter, backend+":") {
			return d, true
		}
	}
	return Device{}, false
}

func cpuFeatures() []string {
	features := []string{}
	for _, f := range []struct {
		name    string
		present bool
	}{
		{"AVX2", cpu.X86.HasAVX2}, {"AVX-512", cpu.X86.HasAVX512F}, {"VNNI", cpu.X86.HasAVX512VNNI},
		{"BF16", cpu.X86.HasAVX512BF16}, {"AMX", cpu.X86.HasAMXTile},
		{"NEON", cpu.ARM64.HasASIMD}, {"SVE", cpu.ARM64.HasSVE},
	} {
		if f.present {
			features = append(features, f.name)
		}
	}
	return features
}

func seen(texts ...string) (evidence []finding.Evidence) {
	for _, text := range texts {
		evidence = append(evidence, finding.Evidence{Text: text})
	}
	return evidence
}
