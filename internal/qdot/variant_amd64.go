package qdot

import "golang.org/x/sys/cpu"

// For returns the Kernels for one of package simd's variants, which the
// processor must support.
func For(variant string) Kernels {
	switch {
	case variant == "generic":
		return Kernels{}
	case variant == "avx2" || !cpu.X86.HasAVX512VNNI:
		return withAVX2
	default:
		return withAVX512
	}
}
