package converge_test

import (
	"strings"
	"testing"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/compiler"
	"github.com/anywarp/anywarp/internal/compiler/converge"
	"github.com/anywarp/anywarp/internal/compiler/converge/convergetest"
	"github.com/anywarp/anywarp/internal/compiler/converge/testdata/idioms"
	"github.com/anywarp/anywarp/internal/compiler/frontend"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/compiler/loader"
	"github.com/anywarp/anywarp/internal/compiler/opt"
)

func compile(t *testing.T, fn any, checks opt.Checks) *ir.Kernel {
	t.Helper()
	k, err := compiler.Kernel(frontend.Spec{Func: loader.Ref{Value: fn}, Block: [3]int{256, 1, 1}, WarpSize: 64}, checks)
	must(t, err)
	return k
}

// A cost is what converging adds to a kernel.
type cost struct{ barriers, ballots, loops, sharedBytes int }

func TestIdiomsPayOnlyForWhatTheyDo(t *testing.T) {
	var (
		free      = cost{}
		warpVote  = cost{ballots: 1}
		blockVote = cost{barriers: 2, ballots: 1, sharedBytes: 16} // one barrier is outside the loop
		parking   = cost{barriers: 3, ballots: 3, loops: 1, sharedBytes: 16}
	)
	for _, c := range []struct {
		fn                 any
		unchecked, checked cost
	}{
		{idioms.Tiles, free, free},
		{idioms.EarlyExit, free, free},
		{idioms.Countdown, free, free},
		{idioms.Halving, free, free},
		{idioms.RowPerBlock, free, free},
		{idioms.FirstWarp, free, free},
		{idioms.RowPerWarp, free, free},
		{idioms.Tickets, free, blockVote},
		{idioms.Ragged, blockVote, blockVote},
		{idioms.RaggedSum, parking, parking},
		{idioms.Ripples, warpVote, warpVote},
	} {
		for checks, want := range map[opt.Checks]cost{opt.NoChecks: c.unchecked, opt.UntrustedChecks: c.checked} {
			source := compile(t, c.fn, checks)
			k := converge.Kernel(source, converge.Options{WarpsAlone: true})
			added := func(op ir.Op) int {
				return convergetest.Count(k.Body.Instrs, op) - convergetest.Count(source.Body.Instrs, op)
			}
			if got := (cost{added(ir.Barrier), added(ir.Ballot), added(ir.Loop), k.SharedBytes - source.SharedBytes}); got != want {
				t.Errorf("with checks %d, %s costs %+v, want %+v\n%s", checks, k.Name, got, want, k)
			}
		}
	}
}

func TestIdleThreadsKeepNoLoopGoing(t *testing.T) {
	for _, c := range []struct {
		fn    any
		words int
		fault string
	}{
		{idioms.Endless, 1000, "with length 1000"},
		{idioms.Deserted, 1, ""},
	} {
		for _, checks := range []opt.Checks{opt.UntrustedChecks, opt.NoChecks} {
			if c.fault != "" && checks == opt.NoChecks {
				continue
			}
			for _, o := range convergetest.EveryOptions {
				k, err := convergetest.Witnessed(compile(t, c.fn, checks), o)
				must(t, err)
				err = launch(t, simulator(t, k.WarpSize), k, 1, []backend.Arg{{}, {}, {Bits: uint64(c.words)}}, map[int][]byte{1: make([]byte, 8*c.words)})
				if (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
					t.Errorf("%s with %+v gave %v, want %q", k.Name, o, err, c.fault)
				}
			}
		}
	}
}
