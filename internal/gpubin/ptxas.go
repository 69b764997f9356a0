package gpubin

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/anywarp/anywarp/internal/lazy"
	"github.com/anywarp/anywarp/internal/target"
)

// figure matches the numbers that ptxas -v gives for an entry, and for each function that it calls.
var figure = lazy.Regexp(`(\d+) (registers|bytes smem|bytes (?:cumulative )?stack|bytes spill stores)`)

// PTXUsage assembles a module of one kernel with the ptxas at the given path.
// The driver's own assembler may be another version, and differ a little.
func PTXUsage(ptxas, text string, id target.ID) (Usage, error) {
	dir, err := os.MkdirTemp("", "anywarp-ptxas-")
	if err != nil {
		return Usage{}, err
	}
	defer func() { _ = os.RemoveAll(dir) }() // the system clears what is left
	source := filepath.Join(dir, "kernel.ptx")
	if err := os.WriteFile(source, []byte(text), 0o600); err != nil {
		return Usage{}, err
	}
	arch := id.String()
	if strings.Contains(text, ".target "+arch+"a\n") { // it has instructions that later GPUs lack
		arch += "a"
	}
	output, err := exec.Command(ptxas, "-v", "-arch="+arch, "-o", filepath.Join(dir, "kernel.cubin"), source).CombinedOutput()
	if err != nil {
		return Usage{}, fmt.Errorf("%s: %w: %s", ptxas, err, bytes.TrimSpace(output))
	}
	var u Usage
	for _, match := range figure().FindAllStringSubmatch(string(output), -1) {
		switch n, _ := strconv.Atoi(match[1]); match[2] {
		case "registers":
			u.Registers = n
		case "bytes smem":
			u.SharedBytes = n
		case "bytes spill stores":
			u.SpillBytes += n
		default:
			u.LocalBytes = max(u.LocalBytes, n)
		}
	}
	return u, nil
}
