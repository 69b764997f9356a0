package sim_test

import (
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"testing"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/sim"
	"github.com/anywarp/anywarp/internal/backend/sim/testdata/planted"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/kernel"
)

// A simulator is one warp size and one seed.
type simulator struct {
	lanes int
	seed  uint64
}

var devices sync.Map // so that each simulator compiles a kernel once

// everywhere runs a test at both widths, under each kind of schedule.
func everywhere(t *testing.T, test func(t *testing.T, s simulator)) {
	t.Helper()
	for _, lanes := range []int{32, 64} {
		for seed := range uint64(sim.Orders) {
			t.Run(fmt.Sprintf("sim%d,seed=%d", lanes, seed), func(t *testing.T) { test(t, simulator{lanes, seed}) })
		}
	}
}

func (s simulator) open(t testing.TB) *device.Queue {
	t.Helper()
	d, _ := devices.LoadOrStore(s, engine.NewDevice(sim.New(s.lanes, s.seed), "sim"))
	own, err := d.(*engine.Device).NewQueue()
	check.OK(t, err)
	q := (*device.Queue)(own)
	t.Cleanup(func() { check.OK(t, q.Close()) })
	return q
}

func launch(t testing.TB, q *device.Queue, fn any, g kernel.Geometry, args ...any) error {
	t.Helper()
	k, err := kernel.New(fn, kernel.Unchecked())
	check.OK(t, err)
	check.OK(t, k.Launch(q, g, args...))
	return q.Wait()
}

// run passes 512 zeros and one more argument, and returns what is left of the zeros.
func (s simulator) run(t *testing.T, fn any, g kernel.Geometry, last ...any) ([]int32, error) {
	t.Helper()
	q := s.open(t)
	x := check.Upload(t, q, make([]int32, 512))
	if err := launch(t, q, fn, g, append([]any{x}, last...)...); err != nil {
		return nil, err
	}
	return x.ToSlice()
}

// at returns how a report names the planted line that ends with a comment.
func at(t *testing.T, comment string) string {
	t.Helper()
	files, err := fs.Glob(planted.Sources, "*.go")
	check.OK(t, err)
	for _, file := range files {
		text, err := planted.Sources.ReadFile(file)
		check.OK(t, err)
		if before, _, found := strings.Cut(string(text), "// "+comment+"\n"); found {
			return fmt.Sprintf("at %s:%d", file, 1+strings.Count(before, "\n"))
		}
	}
	t.Fatalf("no line is named %s", comment)
	return ""
}

func TestSeedComesFromTheEnvironment(t *testing.T) {
	t.Setenv("ANYWARP_SIM_SEED", "41")
	if seed, err := sim.Seed(); seed != 41 || err != nil {
		t.Errorf("got %d, %v; want 41", seed, err)
	}
	for _, bad := range []string{"random", "-1", "1e3", "9223372036854775808"} {
		t.Setenv("ANYWARP_SIM_SEED", bad)
		_, err := sim.Devices()
		check.Fails(t, err, "ANYWARP_SIM_SEED", bad, "whole number")
	}
}

// No Go source makes these accesses, but a fault in the compiler could.
func TestFaultsOnStrayAccesses(t *testing.T) {
	d := sim.New(32, 0)
	stream, err := d.NewStream()
	check.OK(t, err)
	t.Cleanup(func() { check.OK(t, stream.Close()) })
	for offset, want := range map[int]string{-8: "lies outside", 28: "lies outside", 4: "misaligned by 4"} {
		k := &ir.Kernel{Block: [3]int{1, 1, 1}}
		b := ir.NewBuilder(&k.Func)
		pointer := b.Offset(b.Append(&ir.Instr{Op: ir.Local, Imm: 32}, ir.Ptr)[0], offset)
		b.Append(&ir.Instr{Op: ir.Load, Args: []*ir.Value{pointer}}, ir.F32, ir.F32)
		b.Return()

		loaded, err := d.Load(backend.Program{IR: k})
		check.OK(t, err)
		report, err := stream.Launch(&backend.Launch{Kernel: loaded, Grid: [3]int{1, 1, 1}})
		check.OK(t, err)
		check.OK(t, stream.Wait())
		check.Fails(t, report(), "load of 8 bytes", want)
	}
}
