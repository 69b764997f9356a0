//go:build unix

package qdot

import (
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/anywarp/anywarp/internal/quant"
	"github.com/anywarp/anywarp/internal/quant/quanttest"
)

func TestKernelsStayWithinAMatrix(t *testing.T) {
	page := os.Getpagesize()
	mapped, err := unix.Mmap(-1, 0, 10*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = unix.Munmap(mapped) }()
	open := mapped[page : 9*page]
	if err := unix.Mprotect(open, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	eachKernel(t, func(t *testing.T, k Kernels, f quant.Format, r *rand.Rand) {
		for _, columns := range widths(f) {
			m, x := quanttest.Random(r, f, 3, columns), vector(columns, func(int) float64 { return r.NormFloat64() })
			want, size := product(k, m, x), len(m.Data)
			for _, offset := range []int{0, 1, len(open) - size} {
				moved := m
				moved.Data = open[offset:][:size]
				copy(moved.Data, m.Data)
				if got := product(k, moved, x); !slices.Equal(got, want) {
					t.Errorf("%d columns at offset %d: got %v, want %v", columns, offset, got, want)
				}
			}
		}
	})
}
