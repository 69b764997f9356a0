// Package sim is the backend that interprets IR, with warps of 32 or 64 lanes.
//
// It runs the very code that a GPU would be given, with every check kept, and
// also faults on what hardware leaves undefined: stray and misaligned accesses,
// and threads that wait for each other in different places.
package sim

import (
	"fmt"
	"math"
	"slices"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/worker"
	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// Devices returns sim32 and sim64.
func Devices() ([]backend.Device, error) { return []backend.Device{device{32}, device{64}}, nil }

type device struct{ warpSize int }

func (d device) Info() backend.Info {
	return backend.Info{
		Backend: fmt.Sprintf("sim%d", d.warpSize),
		Kind:    "accelerator",
		Name:    fmt.Sprintf("Simulator with %d-lane warps", d.warpSize),
		Arch:    "ir",

		WarpSize: d.warpSize,
		// A small device, so that small tests reach the paths that fill a large one.
		Units:        4,
		UnitThreads:  512,
		BlockThreads: ir.MaxThreads,
		GridBlocks:   [3]int{math.MaxInt32, math.MaxUint16, math.MaxUint16},
		SharedBytes:  48 << 10,
		Memory:       worker.TotalMemory(),

		Checker: true,
	}
}

func (device) Open() error { return nil }

func (device) Alloc(bytes int) (backend.Memory, error) { return worker.Alloc(bytes) }

func (device) Pin([]byte) (unpin func() error, err error) { return func() error { return nil }, nil }

func (device) Load(p backend.Program) (backend.Kernel, error) { return assemble(p.IR), nil }

func (d device) NewStream() (backend.Stream, error) {
	return worker.NewStream(func(l *backend.Launch) (func() error, error) {
		m := &machine{program: l.Kernel.(*program), warpSize: d.warpSize, grid: l.Grid, args: slices.Clone(l.Args)}
		return m.run, nil
	}), nil
}
