//go:build !linux && !darwin && !windows

package host

func cpuModel() string { return "" }
