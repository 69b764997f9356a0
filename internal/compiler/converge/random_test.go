package converge_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/sim"
	"github.com/anywarp/anywarp/internal/compiler/converge"
	"github.com/anywarp/anywarp/internal/compiler/ir"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first random program")
	programs  = flag.Uint64("programs", 150, "how many random programs to try")
)

func TestRandomProgramsKeepTheirMeaning(t *testing.T) {
	var valid, faulty, voting uint64
	for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
		var variants [3]*ir.Kernel
		for f := range variants {
			var err error
			variants[f], err = generate(seed, failure(f))
			must(t, err)
		}
		source, setting := variants[fault], int(seed%4)
		// A fault would hide the simulator's word on whether the program is valid.
		want := simulate(t, variants[logAndGo], source.Threads(), setting)
		if want.err != nil || simulate(t, variants[carryOn], source.Threads(), setting).err != nil {
			continue
		}
		for _, o := range everyOptions {
			k, err := witnessed(source, o)
			if err == nil {
				err = simulate(t, k, source.Threads(), setting).differsFrom(want)
			}
			if err != nil {
				t.Fatalf("seed %d with %+v, block %v, warps of %d: %v\n%s\n%s", seed, o, source.Block, source.WarpSize, err, source, converge.Kernel(source, o))
			}
		}
		valid++
		if len(want.faults) > 0 {
			faulty++
		}
		if converge.Kernel(source, converge.Options{}).SharedBytes > source.SharedBytes {
			voting++
		}
	}
	t.Logf("%d of %d programs were valid; of those, %d faulted and %d needed votes", valid, *programs, faulty, voting)
	if *programs >= 100 && min(valid/5, faulty, voting) < *programs/20 {
		t.Error("too few to prove much")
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
	case got.err != nil && !slices.Contains(want.faults, got.err.Error()):
		return got.err
	case !bytes.Equal(got.results, want.results):
		return errors.New("the results differ")
	}
	return nil
}

func simulate(t *testing.T, k *ir.Kernel, threads, setting int) outcome {
	t.Helper()
	device := simulator(t, k.WarpSize)
	stream, err := device.NewStream()
	must(t, err)
	args := []backend.Arg{{Bits: uint64(setting)}}
	contents := [][]byte{make([]byte, 8*tableSize), make([]byte, 8*blocks*threads), make([]byte, 8*blocks*threads*logWords)}
	for i := range tableSize {
		contents[0][8*i] = byte(3*i + setting)
	}
	for _, content := range contents {
		memory, err := device.Alloc(len(content))
		must(t, err)
		defer func() { must(t, memory.Free()) }()
		span := backend.Span{Memory: memory, Size: len(content)}
		must(t, stream.Write(span, content))
		args = append(args, backend.Arg{Span: span})
	}
	loaded, err := device.Load(backend.Program{IR: k})
	must(t, err)
	report, err := stream.Launch(&backend.Launch{Kernel: loaded, Grid: [3]int{blocks, 1, 1}, Args: args})
	must(t, err)
	for i, content := range contents {
		must(t, stream.Read(content, args[1+i].Span))
	}
	must(t, errors.Join(stream.Wait(), stream.Close()))

	o := outcome{results: contents[1], err: report()}
	for entry := range slices.Chunk(contents[2], 8*logWords) {
		word := func(i int) int64 { return int64(binary.LittleEndian.Uint64(entry[8*i:])) }
		if word(0) != 0 {
			logged := ir.Kernel{Func: k.Func, Sites: []ir.Site{{Pos: ir.Pos{File: "random", Line: int(word(0))}}}}
			o.faults = append(o.faults, logged.Fault(0, word(1), word(2)).Error())
		}
	}
	return o
}

func simulator(t *testing.T, warpSize int) backend.Device {
	t.Helper()
	devices, err := sim.Devices()
	must(t, err)
	return devices[slices.IndexFunc(devices, func(d backend.Device) bool { return d.Info().WarpSize == warpSize })]
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
