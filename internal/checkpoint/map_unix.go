//go:build unix

package checkpoint

import (
	"os"

	"golang.org/x/sys/unix"
)

func mapFile(file *os.File, size int) ([]byte, error) {
	return unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED)
}

func unmapFile(mapping []byte) error { return unix.Munmap(mapping) }

func dropPages(pages []byte) {
	_ = unix.Madvise(pages, unix.MADV_DONTNEED) // only a hint
}
