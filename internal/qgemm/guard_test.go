//go:build unix

package qgemm

import (
	"os"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/anywarp/anywarp/internal/quant"
)

func TestNothingIsReadPastAMatrix(t *testing.T) {
	const size = 1 << 20
	memory, err := unix.Mmap(-1, 0, size+os.Getpagesize(), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = unix.Munmap(memory) }()
	if err := unix.Mprotect(memory[size:], unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	eachTrial(t, func(t trial) {
		t.eachShape(func(w quant.Matrix) {
			tokens := normalTokens(t.Rand, 1, w.Columns)
			want := t.multiply(w, tokens)[0]
			guarded := memory[size-len(w.Data) : size]
			copy(guarded, w.Data)
			if w.Data = guarded; !slices.Equal(t.multiply(w, tokens)[0], want) {
				t.Errorf("%d by %d: the product depends on where the matrix is", w.Rows, w.Columns)
			}
		})
	})
}
