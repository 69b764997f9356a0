// Command fuzz tests the kernel compiler against Go's. It writes random kernels,
// builds them with the go command, and compares what they compute natively and
// on devices, with their checks and without. Run it within this module:
//
//	go run ./internal/fuzz -seed 1 -programs 500 -devices sim32,sim64,opencl
//
// Program number N comes from seed N alone. With -o FILE it only builds, and
// FILE runs on a machine with no Go:
//
//	FILE [-seed N] [-programs M] [-jobs J] [-for TIME] DEVICE...
//
// With -keep DIR the generated module stays in DIR, where a program that fails
// can be cut down and run again with go run.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	seed := flag.Uint64("seed", 1, "the seed of the first program; the others count on from it")
	count := flag.Int("programs", 100, "how many programs to write")
	devices := flag.String("devices", "sim32,sim64", "device filters, with commas between them")
	output := flag.String("o", "", "only build, into this `file`")
	keep := flag.String("keep", "", "write the module into this new `directory`, and keep it")
	flag.Parse()
	if flag.NArg() > 0 || *count < 1 || *seed > math.MaxUint64-uint64(*count) {
		flag.Usage()
		os.Exit(2)
	}
	err := run(*seed, *count, strings.Split(*devices, ","), *output, *keep)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		os.Exit(max(exit.ExitCode(), 1)) // it has said why
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "fuzz:", err)
		os.Exit(2)
	}
}

func run(seed uint64, count int, devices []string, output, module string) error {
	scratch, err := os.MkdirTemp("", "anywarp-fuzz")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if module == "" {
		module = filepath.Join(scratch, "module")
	}
	if err := writeModule(module, seed, count); err != nil {
		return err
	}
	if output != "" {
		return build(module, output)
	}
	program := filepath.Join(scratch, "round.exe")
	if err := build(module, program); err != nil {
		return err
	}
	round := exec.Command(program, append([]string{"--"}, devices...)...)
	round.Stdout, round.Stderr = os.Stdout, os.Stderr
	return round.Run()
}
