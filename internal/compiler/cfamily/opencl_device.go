package cfamily

import "fmt"

// An OpenCLDevice tells what a device can do. The zero value asks for nothing
// beyond OpenCL C 1.2.
type OpenCLDevice struct {
	// Version is the major version of OpenCL C to build as. Sub-groups may need
	// 2 or 3, and so does a fence that is sure to cover the whole device.
	Version   int
	SubGroups SubGroups
	// WarpsAlone says that a sub-group's operations wait for no other sub-group,
	// as the standard has it. PoCL makes them barriers for the whole work-group.
	WarpsAlone bool
	// PlainBarriers marks a compiler that is to be trusted only with barriers
	// outside every branch and loop. Kernels with others are refused.
	PlainBarriers bool

	Float64     bool // cl_khr_fp64
	ExactDivide bool // CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
	Atomics64   bool // both cl_khr_int64_base_atomics and cl_khr_int64_extended_atomics
	// InlinePTX marks NVIDIA's compiler, which needs assembly for fences and for some arithmetic.
	InlinePTX bool
	// SkipHeaders makes PoCL build several times faster. It relies on how PoCL's
	// headers are laid out, so it is for releases that it is known to work with.
	SkipHeaders bool
	// ConstantBytes is CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, which limits a
	// kernel's tables. Every device has 64 KiB.
	ConstantBytes int

	// WordsInBuffer passes the kernel's words in a buffer instead of by value.
	WordsInBuffer bool
}

// SubGroups names a family of built-in functions. With either, the device must
// honour intel_reqd_sub_group_size, or have just the one size.
type SubGroups uint8

// The families.
const (
	NoSubGroups      SubGroups = iota
	KhronosSubGroups           // cl_khr_subgroup_shuffle and cl_khr_subgroup_ballot
	IntelSubGroups             // cl_intel_subgroups
)

// Options returns the options to build the device's programs with.
func (d OpenCLDevice) Options() string {
	options := "-w -cl-std=CL1.2"
	if d.Version > 1 {
		options = fmt.Sprintf("-w -cl-std=CL%d.0", d.Version)
	}
	if d.ExactDivide {
		options += " -cl-fp32-correctly-rounded-divide-sqrt"
	}
	if d.SkipHeaders {
		options += skipHeaders
	}
	return options
}
