//go:build thorough

package conformance_test

import (
	"flag"
	"fmt"
	"testing"

	"github.com/anywarp/anywarp/internal/conformance"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/engine"
)

var (
	share = flag.String("share", "", "run TestSanitized, on share `I/N` of the checks, counting from 0")
	small = flag.Bool("small", false, "give TestSanitized the simulators' sizes")
)

// TestSanitized is the suite as NVIDIA's compute-sanitizer can bear it. That patches one kernel
// at a time, so several processes each take a share, and its racecheck is too slow for large arrays.
func TestSanitized(t *testing.T) {
	if *share == "" {
		t.Skip("give -share")
	}
	var own, shares int
	if _, err := fmt.Sscanf(*share, "%d/%d", &own, &shares); err != nil || own < 0 || own >= shares {
		t.Fatalf("-share is %q, and should be like 0/16", *share)
	}
	q := open(t, "cuda")
	if *small {
		(*engine.Queue)(q).Device().Info().Kind = "accelerator" // checks keep their large sizes for a "gpu"
	}
	var checks []check.Check
	for i, c := range conformance.Checks() {
		if i%shares == own {
			checks = append(checks, c)
		}
	}
	runChecks(t, q, checks)
}
