package fsa_test

import (
	"errors"
	"testing"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

// onEachBackend runs a subtest for each backend that has a device here.
func onEachBackend(t *testing.T, run func(*testing.T, *device.Queue)) {
	t.Helper()
	for _, filter := range []string{"host", "sim32", "sim64", "opencl", "cuda", "hip"} {
		t.Run(filter, func(t *testing.T) {
			q, err := device.Open(filter)
			if errors.Is(err, device.ErrNoDevice) {
				t.Skip(err)
			}
			check.OK(t, err)
			defer func() { check.OK(t, q.Close()) }()
			t.Log(q.Device())
			run(t, q)
		})
	}
}

// hasTimeForLarge tells the devices on which a barrier is cheap.
func hasTimeForLarge(q *device.Queue) bool {
	return q.Device().Kind == "gpu" || q.Device().Backend == "host"
}
