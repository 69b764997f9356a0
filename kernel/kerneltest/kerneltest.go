// Package kerneltest tests kernels with no GPU.
//
// [Run] runs a kernel on simulators with warps of 32 and of 64 lanes, which
// report races, undefined values, divergence and deadlock, and compares their
// results with those of the same function as native Go:
//
//	func TestSaxpy(t *testing.T) {
//		x, y := []float32{1, 2}, []float32{10, 20}
//		kerneltest.Run(t, Saxpy, kernel.Over(2), float32(3), x, y)
//		if y[1] != 26 { ... }
//	}
//
// Each simulator runs under three schedules. Setting ANYWARP_SIM_SEED to a
// number chooses three others.
package kerneltest

import (
	"fmt"
	"sync"
	"testing"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/backend/sim"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/kernel"
)

// Run launches a kernel on each device, and stops the test at the first fault or
// difference. Its arguments are as for [kernel.Kernel.Launch], with slices in
// place of arrays. Every launch starts from their present contents, and they end
// up holding the results of native Go.
//
// Integers and bools must be equal. Floats may differ as fused multiply-adds and
// the order of atomics make them: by 1e-12 for float64, 1e-5 for float32, 2e-3
// for Float16 and 2e-2 for BFloat16. That is relative to the value, or to the
// median size of its slice's values if that is larger. Any NaN matches any other.
func Run(t testing.TB, fn any, g kernel.Geometry, args ...any) {
	t.Helper()
	if err := run(nil, fn, g, args); err != nil {
		t.Fatal(err)
	}
}

// A Tolerance lets a float differ from native Go's x by Absolute + Relative*|x|.
// The zero Tolerance demands equal values.
type Tolerance struct{ Relative, Absolute float64 }

// Run is the package's [Run] with this tolerance.
func (tolerance Tolerance) Run(t testing.TB, fn any, g kernel.Geometry, args ...any) {
	t.Helper()
	if err := run(&tolerance, fn, g, args); err != nil {
		t.Fatal(err)
	}
}

// Scratch marks a slice argument whose results are not to be compared, because
// they rightly depend on the warp size or on the order of threads.
func Scratch[S ~[]E, E any](slice S) any { return scratch{slice} }

type scratch struct{ slice any }

func run(tolerance *Tolerance, fn any, g kernel.Geometry, args []any) error {
	if tolerance != nil && !(tolerance.Relative >= 0 && tolerance.Absolute >= 0) {
		return fmt.Errorf("kerneltest: the tolerance is %+v, and neither part may be negative or NaN", *tolerance)
	}
	k, err := kernel.New(fn)
	if err != nil {
		return err
	}
	c, err := newCall(fn, args)
	if err != nil {
		return fmt.Errorf("kerneltest: %w", err)
	}
	targets, err := targets()
	if err != nil {
		return fmt.Errorf("kerneltest: %w", err)
	}
	results := make([][][]byte, len(targets))
	for i, target := range targets {
		if results[i], err = c.launch(target, k, g); err != nil {
			return fmt.Errorf("kerneltest: on %s: %w", target.name, err)
		}
	}
	native := results[len(targets)-1]
	for i, target := range targets[:len(targets)-1] {
		for j, s := range c.slices {
			if err := s.compare(target.name, results[i][j], native[j], tolerance); err != nil {
				return fmt.Errorf("kerneltest: %w%s", err, target.suspicion())
			}
		}
	}
	for j, s := range c.slices {
		copy(s.bytes, native[j])
	}
	return nil
}

type target struct {
	name  string
	lanes int
	open  func() (*device.Queue, error)
}

// suspicion ends the report of a difference. The same schedule has by then passed with 32 lanes.
func (t target) suspicion() string {
	if t.lanes == 64 {
		return "; sim32 agrees with native Go, so the kernel may assume 32 lanes where it should ask WarpSize"
	}
	return ""
}

// targets puts the host last: a kernel that races or deadlocks must not get there.
var targets = sync.OnceValues(func() ([]target, error) {
	first, err := sim.Seed()
	var all []target
	for seed := first; seed < first+sim.Orders; seed++ {
		for _, lanes := range []int{32, 64} {
			simulator := sim.New(lanes, seed)
			d := engine.NewDevice(simulator, simulator.Info().Backend)
			all = append(all, target{fmt.Sprintf("%s with seed %d", d, seed), lanes, func() (*device.Queue, error) {
				q, err := d.NewQueue()
				return (*device.Queue)(q), err
			}})
		}
	}
	return append(all, target{"host", 32, func() (*device.Queue, error) { return device.Open("host") }}), err
})
