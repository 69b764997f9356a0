package screening

import (
	"testing"

	"github.com/anywarp/anywarp/internal/compiler"
	"github.com/anywarp/anywarp/internal/compiler/frontend"
	"github.com/anywarp/anywarp/internal/compiler/loader"
)

// The host and the simulators check trusted code too, so no run on them would show the loss.
func TestGPUsKeepTheChecks(t *testing.T) {
	spec := frontend.Spec{Func: loader.Ref{Value: Screen}, Block: [3]int{256, 1, 1}, WarpSize: 32}
	sites := func(checker bool) int {
		k, err := compiler.Kernel(spec, compiler.ChecksFor(checker, false))
		if err != nil {
			t.Fatal(err)
		}
		return len(k.Sites)
	}
	if onGPU, simulated := sites(false), sites(true); onGPU == 0 || onGPU != simulated {
		t.Errorf("a GPU has %d checks, and a simulator %d", onGPU, simulated)
	}
}
