package qdot

import "golang.org/x/sys/cpu"

// fetchesInOrder is whether the streams should make one. Intel's cores read memory a
// tenth faster from several pages at once, and AMD's, from which Hygon's come, from one.
var fetchesInOrder = vendor() != 'G'|'e'<<8|'n'<<16|'u'<<24 // "GenuineIntel"

// vendor returns the first four bytes of the maker's name.
func vendor() uint32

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
