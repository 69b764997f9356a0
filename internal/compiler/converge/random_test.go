package converge_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/opencl"
	"github.com/anywarp/anywarp/internal/backend/sim"
	"github.com/anywarp/anywarp/internal/cache"
	"github.com/anywarp/anywarp/internal/compiler/converge"
	"github.com/anywarp/anywarp/internal/compiler/converge/convergetest"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/tier"
	"github.com/anywarp/anywarp/internal/toolchain"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first random program")
	programs  = flag.Uint64("programs", tier.Pick[uint64](60, 300), "how many random programs to try")
)

// A program is a random kernel that is valid, and what it does.
type program struct {
	seed   uint64
	kernel *ir.Kernel
	want   outcome
}

func validPrograms(t *testing.T, tries uint64, warpSizes ...int) iter.Seq[program] {
	return func(yield func(program) bool) {
		for seed := *firstSeed; seed < *firstSeed+tries; seed++ {
			var variants [3]*ir.Kernel
			for f := range variants {
				var err error
				variants[f], err = generate(seed, warpSizes[seed/4%uint64(len(warpSizes))], failure(f))
				must(t, err)
			}
			// A fault would hide the simulator's word on whether the program is valid.
			p := program{seed: seed, kernel: variants[fault]}
			device := sim.New(p.kernel.WarpSize, 0)
			p.want = p.run(t, device, variants[logAndGo])
			if p.want.err == nil && p.run(t, device, variants[carryOn]).err == nil && !yield(p) {
				return
			}
		}
	}
}

func (p program) String() string {
	return fmt.Sprintf("seed %d, with block %v and warps of %d", p.seed, p.kernel.Block, p.kernel.WarpSize)
}

func TestRandomProgramsKeepTheirMeaning(t *testing.T) {
	var valid, faulty, voting uint64
	// Short warps part in all the same ways, and are far quicker to simulate.
	for p := range validPrograms(t, *programs, append(slices.Repeat([]int{4, 4, 8}, 6), 32, 64)...) {
		for _, o := range convergetest.EveryOptions {
			if o.WholeWarps != (p.seed%3 == 0) {
				continue // it matters less than the number of programs
			}
			k, err := convergetest.Witnessed(p.kernel, o)
			if err == nil {
				err = p.run(t, sim.New(k.WarpSize, p.seed), k).differsFrom(p.want)
			}
			if err != nil {
				t.Fatalf("%s, %+v: %v\n%s\n%s", p, o, err, p.kernel, converge.Kernel(p.kernel, o))
			}
		}
		valid++
		if len(p.want.faults) > 0 {
			faulty++
		}
		if converge.Kernel(p.kernel, converge.Options{}).SharedBytes > p.kernel.SharedBytes {
			voting++
		}
	}
	t.Logf("%d of %d programs were valid; of those, %d faulted and %d needed votes", valid, *programs, faulty, voting)
	if *programs >= 100 && min(valid/5, faulty, voting) < *programs/50 {
		t.Error("too few to prove much")
	}
}

// PoCL is the runtime that forgives least, and it compiles slowly.
func TestRandomProgramsOnOpenCL(t *testing.T) {
	t.Setenv(cache.DirVariable, t.TempDir())
	devices := map[int]backend.Device{}
	for _, warpSize := range []int{32, 64} {
		found, err := opencl.DevicesWith(opencl.Settings{WarpSize: warpSize})
		if len(found) == 0 || found[0].Info().WarpSize != warpSize {
			toolchain.Missing(t, errors.Join(err, fmt.Errorf("no OpenCL device has warps of %d; point ANYWARP_SDK at PoCL 7 or newer", warpSize)))
		}
		devices[warpSize] = found[0]
		must(t, found[0].Open())
	}
	for p := range validPrograms(t, *programs/100, 32, 64) {
		t.Log(p) // in case it hangs
		if err := p.run(t, devices[p.kernel.WarpSize], p.kernel).differsFrom(p.want); err != nil {
			t.Errorf("%s: %v", p, err)
		}
	}
}

// An outcome is all that a launch of a random program leaves.
type outcome struct {
	results []byte
	faults  []string // from the log
	err     error
}

func (got outcome) differsFrom(want outcome) error {
	switch {
	case got.err == nil && len(want.faults) > 0:
		return fmt.Errorf("no fault, want one such as %q", want.faults[0])
	case got.err != nil && !slices.ContainsFunc(want.faults, func(f string) bool { return strings.HasPrefix(got.err.Error()+" ", f+" ") }):
		return got.err
	case !bytes.Equal(got.results, want.results):
		return errors.New("the results differ")
	}
	return nil
}

// run launches the program in one of its forms.
func (p program) run(t *testing.T, device backend.Device, k *ir.Kernel) outcome {
	t.Helper()
	threads, setting := p.kernel.Threads(), int(p.seed%4)
	table, results, log := make([]byte, 8*tableSize), make([]byte, 8*blocks*threads), make([]byte, 8*blocks*threads*logWords)
	for i := range tableSize {
		table[8*i] = byte(3*i + setting)
	}
	args := []backend.Arg{{Bits: uint64(setting)}, {}, {}, {}}
	o := outcome{results: results, err: launch(t, device, k, blocks, args, map[int][]byte{1: table, 2: results, 3: log})}
	for entry := range slices.Chunk(log, 8*logWords) {
		word := func(i int) int64 { return int64(binary.LittleEndian.Uint64(entry[8*i:])) }
		if word(0) != 0 {
			logged := ir.Kernel{Func: k.Func, Sites: []ir.Site{{Pos: ir.Pos{File: "random", Line: int(word(0))}}}}
			o.faults = append(o.faults, logged.Fault(0, word(1), word(2)).Error())
		}
	}
	return o
}

// launch runs a kernel, and returns its fault. The arguments
// that arrays numbers point to their bytes.
func launch(t *testing.T, device backend.Device, k *ir.Kernel, blocks int, args []backend.Arg, arrays map[int][]byte) error {
	t.Helper()
	stream, err := device.NewStream()
	must(t, err)
	for i, array := range arrays {
		memory, err := device.Alloc(len(array))
		must(t, err)
		defer func() { must(t, memory.Free()) }()
		args[i].Span = backend.Span{Memory: memory, Size: len(array)}
		must(t, stream.Write(args[i].Span, array))
	}
	loaded, err := device.Load(backend.Program{IR: k})
	must(t, err)
	report, err := stream.Launch(&backend.Launch{Kernel: loaded, Grid: [3]int{blocks, 1, 1}, Args: args})
	must(t, err)
	for i, array := range arrays {
		must(t, stream.Read(array, args[i].Span))
	}
	must(t, errors.Join(stream.Wait(), stream.Close()))
	if report == nil {
		return nil
	}
	return report()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
