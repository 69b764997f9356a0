package sim_test

import (
	"math"
	"testing"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/sim"
	"github.com/anywarp/anywarp/internal/backend/sim/testdata/undefined"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/simt"
)

func run(t *testing.T, filter string, fn func(simt.Thread, []float32)) ([]float32, error) {
	t.Helper()
	const threads = 128
	q, err := device.Open(filter)
	check.OK(t, err)
	t.Cleanup(func() { check.OK(t, q.Close()) })
	k, err := kernel.New(fn, kernel.Unchecked())
	check.OK(t, err)
	x := check.Upload(t, q, make([]float32, threads))
	check.OK(t, k.Launch(q, kernel.Grid(2, threads), x))
	return x.ToSlice()
}

func TestFaultsWhereHardwareMightHangOrCorrupt(t *testing.T) {
	for _, filter := range []string{"sim32", "sim64"} {
		_, err := run(t, filter, undefined.TwoBarriers)
		check.Fails(t, err, "undefined.go:18", "thread 0 waits at this barrier", "thread 64 at another barrier at undefined.go:21")
		_, err = run(t, filter, undefined.ShuffleInBranch)
		check.Fails(t, err, "undefined.go:27", "this shuffle", "thread 5 at another barrier at undefined.go:29")
		_, err = run(t, filter, undefined.Overrun)
		check.Fails(t, err, "undefined.go:32", "index out of range [128] with length 128")
	}
}

func TestUndefinedValuesShow(t *testing.T) {
	for name, fn := range map[string]func(simt.Thread, []float32){
		"shared memory that another block wrote": undefined.UnwrittenShared,
		"a shuffle from a lane that returned":    undefined.ShuffleFromReturned,
		"an exchange with no barrier":            undefined.AssumesLockstep,
	} {
		if x, err := run(t, "sim64", fn); err != nil || !math.IsNaN(float64(x[0])) {
			t.Errorf("%s: got %v, %v; want NaN first", name, x, err)
		}
	}
}

// No Go source makes these accesses, but a fault in the compiler could.
func TestFaultsOnStrayAccesses(t *testing.T) {
	devices, err := sim.Devices()
	check.OK(t, err)
	stream, err := devices[0].NewStream()
	check.OK(t, err)
	t.Cleanup(func() { check.OK(t, stream.Close()) })
	for offset, want := range map[int]string{-8: "lies outside", 28: "lies outside", 4: "misaligned by 4"} {
		k := &ir.Kernel{Block: [3]int{1, 1, 1}}
		b := ir.NewBuilder(&k.Func)
		pointer := b.Offset(b.Append(&ir.Instr{Op: ir.Local, Imm: 32}, ir.Ptr)[0], offset)
		b.Append(&ir.Instr{Op: ir.Load, Args: []*ir.Value{pointer}}, ir.F32, ir.F32)
		b.Return()

		loaded, err := devices[0].Load(backend.Program{IR: k})
		check.OK(t, err)
		report, err := stream.Launch(&backend.Launch{Kernel: loaded, Grid: [3]int{1, 1, 1}})
		check.OK(t, err)
		check.OK(t, stream.Wait())
		check.Fails(t, report(), "load of 8 bytes", want)
	}
}
