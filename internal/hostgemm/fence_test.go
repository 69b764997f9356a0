//go:build unix

package hostgemm

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/anywarp/anywarp/internal/arith"
)

// Each operand touches a page that cannot be read, so a load past its edge is fatal.
func TestLoadsStayInBounds(t *testing.T) {
	page := os.Getpagesize()
	eachType(t, factorTypes, func(c *checker) {
		ok := func(err error) {
			if err != nil {
				c.Fatal(err)
			}
		}
		c.allocate = func(bytes int) []byte {
			room := arith.RoundUp(bytes, page)
			region, err := unix.Mmap(-1, 0, room+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
			ok(err)
			c.Cleanup(func() { ok(unix.Munmap(region)) })
			ok(unix.Mprotect(region[page:][:room], unix.PROT_READ|unix.PROT_WRITE))
			if c.IntN(4) == 0 {
				return region[page:][:bytes]
			}
			return region[page+room-bytes:][:bytes]
		}
		for _, shape := range [][]int{{3, 3, 3}, {5, 2, 3, 7}, {7, 1, 37}, {1, 75, 37}, {1, 128, 5}, {13, 83, 141}} {
			for a := range orders {
				for b := range orders {
					c.check(a, b, shape...)
				}
			}
		}
	})
}
