package simd

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// accelerate returns generic and each faster Set that the processor can run.
// A Set falls back on the one before it, so a row that is too short for the
// widest vectors can still use narrower ones.
func accelerate(generic *Set) []*Set {
	sets := []*Set{generic}
	extend := func(add func(*Set)) {
		s := *sets[len(sets)-1]
		s.Name = variants[len(sets)]
		add(&s)
		sets = append(sets, &s)
	}
	// Package cpu does not report F16C, which came before AVX2 in every family.
	if x := &cpu.X86; x.HasAVX2 && x.HasFMA {
		extend(addAVX2)
		if x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VL {
			extend(addAVX512)
			if x.HasAVX512VNNI && x.HasAMXTile && x.HasAMXBF16 && systemHasTiles() {
				extend(func(*Set) {}) // no loop here uses the tiles: see ClaimTiles
			}
		}
	}
	return sets
}

// A vectorKernel is a Kernel for at least one block of elements. It returns how
// many it computed: all of them, unless it is a float32 function that has met a
// block in which some element needs the function's slow path.
type vectorKernel func(out unsafe.Pointer, x, y, z Source, n int) int

// Each prefer puts a loop in assembly in front of the one that was there, which
// keeps what is too short for it.

func (k *Kernel) prefer(fast vectorKernel, block int) {
	slow := *k
	*k = func(out unsafe.Pointer, x, y, z Source, n int) {
		if n >= block {
			fast(out, x, y, z, n)
		} else {
			slow(out, x, y, z, n)
		}
	}
}

func (f *Fold) prefer(fast Fold, lanes int) {
	slow := *f
	*f = func(out, x unsafe.Pointer, rows, n int) {
		if n >= lanes {
			fast(out, x, rows, n)
		} else {
			slow(out, x, rows, n)
		}
	}
}

func (f *Find) prefer(fast Find, lanes int) {
	slow := *f
	*f = func(at, want, x unsafe.Pointer, rows, n int) {
		if n >= lanes {
			fast(at, want, x, rows, n)
		} else {
			slow(at, want, x, rows, n)
		}
	}
}
