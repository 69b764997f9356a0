//go:build thorough

package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/toolchain"

	// The round's imports are the test's too, so that a change to them ends a cached pass.
	_ "github.com/anywarp/anywarp/internal/fuzz/harness"
)

// seedVariable moves the quick round to other programs.
const seedVariable = "ANYWARP_FUZZ_SEED"

func TestQuickRound(t *testing.T) {
	seed, err := strconv.ParseUint(cmp.Or(os.Getenv(seedVariable), "1"), 10, 63)
	if err != nil {
		t.Fatalf("%s: %v", seedVariable, err)
	}
	const programs = 32
	round := filepath.Join(t.TempDir(), "round.exe")
	if err := run(seed, programs, nil, round, ""); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		filter   string
		programs int
	}{{"sim32", programs}, {"sim64", programs}, {"opencl", 3}} {
		t.Run(c.filter, func(t *testing.T) {
			q, err := device.Open(c.filter)
			if errors.Is(err, device.ErrNoDevice) {
				toolchain.Missing(t, err)
			} else if err != nil {
				t.Fatal(err)
			}
			defer q.Close()
			output, err := exec.Command(round, "-programs", strconv.Itoa(c.programs), c.filter).CombinedOutput()
			if err != nil || !strings.Contains(string(output), fmt.Sprintf(": %d programs from seed %d ", c.programs, seed)) {
				t.Fatalf("%v\n%s", err, output)
			}
			t.Logf("%s", output)
		})
	}
}
