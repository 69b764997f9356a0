package conformance_test

import (
	"errors"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/conformance"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/engine"
)

func TestHost(t *testing.T)  { runSuite(t, open(t, "host")) }
func TestSim32(t *testing.T) { runSuite(t, open(t, "sim32")) }
func TestSim64(t *testing.T) { runSuite(t, open(t, "sim64")) }

// toolkitLibrary matches NVIDIA's libraries that do not come with the driver.
var toolkitLibrary = regexp.MustCompile(`lib(cudart|nvrtc|nvJitLink|cublas|cudnn|curand|cusparse|cufft)\S*`)

func TestCUDA(t *testing.T) {
	q := open(t, "cuda")
	runChecks(t, q, without(suiteFor(q), vendorChecks))
	t.Cleanup(func() { // which runs after the checks
		if loaded, err := os.ReadFile("/proc/self/maps"); err == nil && toolkitLibrary.Match(loaded) {
			t.Errorf("%s is loaded, but the driver alone should do", toolkitLibrary.Find(loaded))
		}
	})
}

// TestCUDALibrary loads cuBLASLt, so it has to follow TestCUDA.
func TestCUDALibrary(t *testing.T) { runChecks(t, open(t, "cuda"), checksMatching(vendorChecks)) }

const vendorChecks = "^products/plans/vendor/"

func TestHIP(t *testing.T) { runSuite(t, open(t, "hip")) }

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

// openBackend opens a device that the catalogue does not list.
func openBackend(t *testing.T, d backend.Device) *device.Queue {
	t.Helper()
	q, err := engine.NewDevice(d, d.Info().Backend).NewQueue()
	if err != nil {
		t.Fatal(err)
	}
	return (*device.Queue)(q)
}

func runSuite(t *testing.T, parent *device.Queue) {
	t.Helper()
	runChecks(t, parent, suiteFor(parent))
}

func checksMatching(pattern string) []check.Check {
	wanted := regexp.MustCompile(pattern)
	return slices.DeleteFunc(conformance.Checks(), func(c check.Check) bool { return !wanted.MatchString(c.Name) })
}

func without(checks []check.Check, pattern string) []check.Check {
	unwanted := regexp.MustCompile(pattern)
	return slices.DeleteFunc(checks, func(c check.Check) bool { return unwanted.MatchString(c.Name) })
}

func runChecks(t *testing.T, parent *device.Queue, checks []check.Check) {
	t.Helper()
	t.Log(parent.Device())
	t.Cleanup(func() { closeQueue(t, parent) })
	for _, c := range checks {
		t.Run(c.Name, func(t *testing.T) {
			if !c.Alone {
				t.Parallel()
			}
			q, err := parent.Child()
			if err != nil {
				t.Fatal(err)
			}
			defer closeQueue(t, q)
			c.Run(t, q)
		})
	}
}

func closeQueue(t *testing.T, q *device.Queue) {
	t.Helper()
	if err := q.Close(); err != nil {
		t.Errorf("a fault went unnoticed: %v", err)
	}
}
