//go:build thorough

package conformance_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/sim"
	"github.com/anywarp/anywarp/internal/backend/worker"
	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// An inspector is a simulator that is given kernels as a GPU is, without the
// checks that a GPU goes without, and that may refuse them.
type inspector struct {
	backend.Device
	worker.Sharer
	inspect func(*ir.Kernel) error
}

func openInspector(t *testing.T, inspect func(*ir.Kernel) error) *device.Queue {
	t.Helper()
	simulators, err := sim.Devices()
	if err != nil {
		t.Fatal(err)
	}
	return openBackend(t, &inspector{Device: simulators[0], inspect: inspect})
}

func (i *inspector) Info() backend.Info {
	info := i.Device.Info()
	info.Checker = false
	return info
}

func (i *inspector) Load(p backend.Program) (backend.Kernel, error) {
	if err := i.inspect(p.IR); err != nil {
		return nil, err
	}
	return i.Device.Load(p)
}

// TestFloat32NeedsNoFloat64 keeps narrow floats fast on the many devices whose
// float64 is slow, or done in software.
func TestFloat32NeedsNoFloat64(t *testing.T) {
	checks := checksMatching(`^language/simt\.|^arrays/(operations|reductions|geometry/\w+)/(float32|Float16|BFloat16)$`)
	runChecks(t, openInspector(t, func(k *ir.Kernel) error {
		for _, f := range append(ir.Outlined(&k.Func), &k.Func) {
			for in := range f.Body.All() {
				if slices.Contains(ir.TypesOf(slices.Concat(in.Args, in.Results)), ir.F64) {
					return fmt.Errorf("%s at %s uses float64", in.Op, in.Pos)
				}
			}
		}
		return nil
	}), checks)
}
