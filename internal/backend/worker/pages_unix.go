//go:build unix

package worker

import "golang.org/x/sys/unix"

const hugePage = 2 << 20

// mapPages maps a huge page more than it needs, so that the data can start on
// one. Pages that are never touched cost nothing.
func mapPages(bytes int) (data []byte, release func() error, err error) {
	region, err := unix.Mmap(-1, 0, bytes+hugePage, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, nil, err
	}
	data = aligned(region, hugePage, bytes)
	if bytes >= hugePage {
		adviseHugePages(data)
	}
	return data, func() error { return unix.Munmap(region) }, nil
}
