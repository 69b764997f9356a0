//go:build !linux && !windows && !darwin && !dragonfly && !freebsd && !netbsd && !openbsd

package worker

func adviseHugePages([]byte) {}

func systemMemory() int64 { return assumedMemory }
