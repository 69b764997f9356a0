//go:build unix

package hostmoe

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/anywarp/anywarp/internal/quant"
)

// A mapped file that has been cut short faults in the middle of a kernel.
func TestDecodeRecoversFromUnreadableWeights(t *testing.T) {
	eachVariant(t, func(t *testing.T, l *Layer, r *rand.Rand) {
		unreadable, err := unix.Mmap(-1, 0, l.experts[0].Bytes(), unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = unix.Munmap(unreadable) }()
		b := anyRouting(r, l, 1, 2)
		b.ids = []int32{0, 1}
		want := decoded(t, l, b)
		for _, m := range []*quant.Matrix{&l.experts[0].Gate, &l.experts[1].Up, &l.experts[1].Down} {
			readable := m.Data
			m.Data = unreadable[:len(readable)]
			if err := l.decode(b); err == nil || !strings.Contains(err.Error(), "memory fault") {
				t.Errorf("got %v, want a memory fault", err)
			}
			m.Data = readable
			if !slices.Equal(decoded(t, l, b), want) {
				t.Error("the run after a fault differs")
			}
		}
	})
}
