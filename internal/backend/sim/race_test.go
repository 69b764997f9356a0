package sim_test

import (
	"math/rand/v2"
	"testing"

	"github.com/anywarp/anywarp/internal/backend/sim"
	"github.com/anywarp/anywarp/internal/backend/sim/testdata/planted"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/kernel"
)

const (
	replayLanes   = 2
	replayBlock   = 3 * replayLanes
	replayThreads = 2 * replayBlock
	replayRounds  = 5
)

type move struct {
	round, thread int
	kind          int32
}

// race is the definition, with no shadow memory. b is in a's round or a later one.
func race(a, b move, masks []int32) bool {
	writes := func(m move) bool { return m.kind == planted.Write || m.kind == planted.AtomicWrite }
	if a.thread == b.thread || !writes(a) && !writes(b) || min(a.kind, b.kind) >= planted.AtomicRead {
		return false
	}
	for _, mask := range masks[a.round:b.round] {
		if mask < 0 && a.thread/replayBlock == b.thread/replayBlock ||
			a.thread/replayLanes == b.thread/replayLanes && mask>>(a.thread%replayBlock/replayLanes)&1 != 0 {
			return false
		}
	}
	return true
}

// randomScript adds moves until one races or there are enough, so that a script
// has many accesses for the checker to forget, and at most one culprit.
func randomScript(random *rand.Rand) (script []int32, racy bool) {
	const row = replayThreads + 1
	script, masks := make([]int32, replayRounds*row), make([]int32, replayRounds)
	for round := range masks {
		masks[round] = max(random.Int32N(11)-3, -1)
		script[round*row+replayThreads] = masks[round]
	}
	var moves []move
	usual, reach := 1+random.Int32N(4), 1+random.IntN(replayThreads)
	for attempt := range 30 {
		m := move{random.IntN(replayRounds), random.IntN(reach), usual}
		if attempt > 15 {
			m.kind = 1 + random.Int32N(4)
		}
		rivals := 0
		for _, other := range moves {
			if other.round <= m.round && race(other, m, masks) || other.round > m.round && race(m, other, masks) {
				rivals++
			}
		}
		if cell := &script[m.round*row+m.thread]; *cell == planted.Idle && (rivals == 0 || rivals == 1 && attempt > 20) {
			if *cell, moves = m.kind, append(moves, m); rivals > 0 {
				return script, true
			}
		}
	}
	return script, false
}

func TestRacesAreFoundInEveryOrder(t *testing.T) {
	const scripts = 600
	random, races := rand.New(rand.NewPCG(3, 4)), 0
	for range scripts {
		script, racy := randomScript(random)
		if racy {
			races++
		}
		for seed := range uint64(sim.Orders) {
			q := simulator{replayLanes, seed}.open(t)
			x := check.Upload(t, q, make([]int32, 1+replayThreads))
			if err := launch(t, q, planted.Replay, kernel.Grid(2, replayBlock), x, check.Upload(t, q, script)); (err != nil) != racy {
				t.Fatalf("seed %d, script %v: got %v, want a race: %t", seed, script, err, racy)
			}
		}
	}
	if min(races, scripts-races) < scripts/5 {
		t.Errorf("%d of %d scripts race, which proves little", races, scripts)
	}
}
