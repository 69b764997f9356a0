package qgemm

import (
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/anywarp/anywarp/internal/quant"
)

func (k *Kernels) accelerate(variant string, tiles bool) {
	switch {
	case variant == "generic":
	case variant == "avx2" || !cpu.X86.HasAVX512VNNI:
		k.addAVX2()
	default:
		k.addAVX512()
	}
	if tiles {
		vectors := *k
		k.addAMX()
		for _, f := range quant.Formats {
			if f.BlockValues() > 1 {
				k[f].few = &vectors[f]
			}
		}
	}
}

// copyFloats packs for the strips that hold one float in each lane of a vector.
func copyFloats(record unsafe.Pointer, x *float32) {
	*(*[128]float32)(record) = *(*[128]float32)(unsafe.Pointer(x))
}
