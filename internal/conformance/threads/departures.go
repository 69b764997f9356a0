package threads

import (
	"math/bits"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/simt"
)

// A round has two steps at which a thread can depart: one before a barrier, and
// one before a ballot.
const rounds = 3

// A sighting is what a thread did and saw in one round.
type sighting struct{ began, nextNote, lanes, lastRunning int }

const sightingInts = 4

// dwindle has each thread depart at a step of its own, by returning or by faulting.
func dwindle(t simt.Thread, n int, returns bool, departures []int, seen [][rounds * sightingInts]int, finishes []int32) {
	notes, i := simt.Shared[int](t, t.BlockSize()), t.Index()
	departure := departures[t.Global()]
	for round := range n {
		own := seen[t.Global()][round*sightingInts:]
		notes[i], own[0] = round+1, 1
		if returns && departure == 2*round {
			return
		}
		_ = 1 / (departure - 2*round)
		t.Sync()
		own[1] = notes[(i+1)%len(notes)]
		if returns && departure == 2*round+1 {
			return
		}
		_ = 1 / (departure - 2*round - 1)
		lanes := t.Ballot(true)
		own[2], own[3] = int(lanes), simt.Shuffle(t, i, bits.Len64(lanes)-1)
		simt.AtomicAdd(&finishes[round], 1)
		t.Sync()
	}
}

// wantSighting returns thread i's round, given the departures of its block.
func wantSighting(departures []int, i, round, warpSize int) (s sighting) {
	s.began = oneIf(departures[i] >= 2*round)
	if departures[i] > 2*round {
		s.nextNote = min(round, departures[(i+1)%len(departures)]/2) + 1
	}
	for other, departure := range departures {
		if other/warpSize == i/warpSize && min(departure, departures[i]) > 2*round+1 {
			s.lanes, s.lastRunning = s.lanes|1<<(other%warpSize), other
		}
	}
	return s
}

func tryDepartures(t check.T, q *device.Queue, returns bool) {
	const size = 150
	var departures, want []int
	wantFinishes := make([]int32, rounds)
	for _, pattern := range []func(i int) int{
		func(i int) int { return i * 5 % 7 },             // scattered lanes; at 6, never
		func(i int) int { return i / 64 * 3 },            // whole warps, the first of them at once
		func(i int) int { return 2 + 4*oneIf(i == 101) }, // all but one
		func(int) int { return 3 },                       // everyone
	} {
		block := tabulate(size, pattern)
		departures = append(departures, block...)
		for i := range size {
			for round := range rounds {
				s := wantSighting(block, i, round, q.Device().WarpSize)
				want = append(want, s.began, s.nextNote, s.lanes, s.lastRunning)
				wantFinishes[round] += int32(oneIf(s.lanes != 0))
			}
		}
	}
	seen, finishes := zeros[int](t, q, len(departures), rounds*sightingInts), zeros[int32](t, q, rounds)
	run := func(n int) {
		launch(t, q, dwindle, kernel.Grid(len(departures)/size, size), n, returns, check.Upload(t, q, departures), seen, finishes)
	}
	run(rounds)
	if !returns {
		check.Fails(t, q.Wait(), "departures.go:", "integer divide by zero")
		run(0) // which makes the arrays readable again
	}
	expect(t, "sightings", seen, want)
	expect(t, "threads that finished each round", finishes, wantFinishes)
}

func returnedThreadsLeaveTheirWrites(t check.T, q *device.Queue) { tryDepartures(t, q, true) }
func faultedThreadsLeaveTheirWrites(t check.T, q *device.Queue)  { tryDepartures(t, q, false) }
