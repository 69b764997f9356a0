//go:build thorough

package differential

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/toolchain"
)

var (
	everything = budget{layouts: 1, edges: 2, perPair: true, together: 1}
	onGPU      = budget{layouts: 16, edges: 6, together: 3}
	simulated  = budget{layouts: 12, edges: 6, together: 3}
	thrifty    = budget{layouts: 4, edges: 2, together: 6}
)

func TestHost(t *testing.T)  { compare(t, open(t, "host"), everything) }
func TestSim32(t *testing.T) { compare(t, open(t, "sim32"), simulated) }
func TestSim64(t *testing.T) { compare(t, open(t, "sim64"), simulated) }
func TestCUDA(t *testing.T)  { compare(t, open(t, "cuda"), onGPU) }
func TestHIP(t *testing.T)   { compare(t, open(t, "hip"), onGPU) }

// TestOpenCL runs on the OpenCL device that ANYWARP_DEVICE names, or else on the best one.
func TestOpenCL(t *testing.T) {
	filter := os.Getenv("ANYWARP_DEVICE")
	if !strings.HasPrefix(filter, "opencl") {
		filter = "opencl"
	}
	q, err := device.Open(filter)
	toolchain.Missing(t, err)
	if q.Device().Kind == "gpu" {
		compare(t, q, onGPU)
	} else {
		compare(t, q, thrifty)
	}
}

func open(t *testing.T, filter string) *device.Queue {
	t.Helper()
	q, err := device.Open(filter)
	if errors.Is(err, device.ErrNoDevice) {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	return q
}
