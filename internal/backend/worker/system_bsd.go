//go:build darwin || dragonfly || freebsd || netbsd || openbsd

package worker

import "golang.org/x/sys/unix"

// These systems choose their page sizes unasked.
func adviseHugePages([]byte) {}

func systemMemory() int64 {
	for _, name := range []string{"hw.memsize", "hw.physmem64", "hw.physmem"} {
		if bytes, err := unix.SysctlUint64(name); err == nil {
			return int64(bytes)
		}
	}
	return assumedMemory
}
