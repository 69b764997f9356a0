package host

import "syscall"

func cpuModel() string {
	model, _ := syscall.Sysctl("machdep.cpu.brand_string")
	return model
}
