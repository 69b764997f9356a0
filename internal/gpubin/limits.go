package gpubin

import (
	"fmt"
	"io"
)

// What a file may ask of us. docs/reference/inspect.md sends readers here.
const (
	maxTable   = 32 << 20 // bytes of one table that is held in memory
	maxName    = 256      // bytes of a section's or a target's name
	maxPath    = 4 << 10  // bytes of a library's or a member's name
	maxRunPath = 64 << 10 // bytes of a search path
	maxEntries = 4096     // in a bundle, an offload binary or the dynamic segment
	maxImages  = 100_000  // in a file; cuFFT has 29,000
	maxDepth   = 6        // containers within containers
	maxPacked  = 2        // compressed streams within compressed streams

	// maxPeek is how far into a compressed bundle we go to look at its code objects.
	// The decoder's memory grows with the distance.
	maxPeek = 32 << 20

	// Compressed data may claim to be larger than bombSize, or to have shrunk by more than bombRatio, but not both.
	bombSize, bombRatio = 1 << 30, 1000

	// For a file of n bytes, we read at most freeBytes + readRatio*n, and decompress freeBytes + expandRatio*n.
	freeBytes, readRatio, expandRatio = 256 << 20, 16, 256
	// leastRead is what the smallest read counts as, since it takes time too.
	leastRead = 256
)

// An allowance bounds the work on a file whose tables point at the same bytes again and again.
type allowance struct {
	verb         string
	limit, spent uint64
}

func (a *allowance) spend(n uint64) error {
	a.spent += n
	return a.overdrawn()
}

func (a *allowance) overdrawn() error {
	if a.spent > a.limit {
		return fmt.Errorf("it asks us to %s more than %d bytes, the limit for a file of its size", a.verb, a.limit)
	}
	return nil
}

type metered struct {
	r         io.ReaderAt
	allowance *allowance
}

func (m metered) ReadAt(p []byte, offset int64) (int, error) {
	if err := m.allowance.spend(uint64(max(len(p), leastRead))); err != nil {
		return 0, err
	}
	return m.r.ReadAt(p, offset)
}

func checkExpansion(what string, packed, plain uint64) error {
	if plain > bombSize && plain/bombRatio > packed {
		return fmt.Errorf("%s of %d bytes claims to decompress to %d; past %d bytes, the limit is %d to 1",
			what, packed, plain, bombSize, bombRatio)
	}
	return nil
}

func checkCount(what string, count uint64) error {
	if count > maxEntries {
		return fmt.Errorf("%s has %d entries, and the limit is %d", what, count, maxEntries)
	}
	return nil
}
