package host

import (
	"bufio"
	"os"
	"strings"
)

// cpuModel stops at the first core, because the kernel can take milliseconds to
// describe each one.
func cpuModel() string {
	file, err := os.Open("/proc/cpuinfo")
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	for lines := bufio.NewScanner(file); lines.Scan(); {
		if key, value, _ := strings.Cut(lines.Text(), ":"); strings.TrimSpace(key) == "model name" {
			return value
		}
	}
	return ""
}
