package converge_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/backend/sim"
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

func TestTrapsKeepTheirMeaning(t *testing.T) {
	run := func(k *ir.Kernel) (x []byte, line int) {
		const words = 1024
		x = make([]byte, 8*words)
		err := launch(t, sim.New(k.WarpSize, 0), k, 1, []backend.Arg{{}, {}, {Bits: words}}, map[int][]byte{1: x})
		if fault, ok := errors.AsType[*ir.Fault](err); ok && strings.HasPrefix(fault.Message, "index") && strings.HasSuffix(fault.Pos.File, "traps.go") {
			return x, fault.Pos.Line
		}
		if err != nil {
			t.Error(err)
		}
		return x, 0
	}
	for checks, traps := range map[opt.Checks][]any{
		opt.UntrustedChecks: {idioms.Endless, idioms.Unreadable},
		opt.NoChecks: {
			idioms.Deserted, idioms.Unreached, idioms.Unread, idioms.Stranded, idioms.Dropout, idioms.Uninformed, idioms.Straggler,
		},
	} {
		for _, fn := range traps {
			source := compile(t, fn, checks)
			want, wantLine := run(source)
			for _, o := range convergetest.EveryOptions {
				k, err := convergetest.Witnessed(source, o)
				must(t, err)
				if got, line := run(k); line != wantLine || !bytes.Equal(got, want) {
					t.Errorf("%s with %+v has other results, or faults at line %d and not %d", k.Name, o, line, wantLine)
				}
			}
		}
	}
}
