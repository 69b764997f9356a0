package native

import (
	"errors"
	"iter"
	"slices"
)

// A status tells why a thread is not running.
type status uint8

const (
	ready status = iota
	atBarrier
	atBallot
	atShuffle
	returned
)

// A coroutine lets a thread wait in the middle of its kernel.
type coroutine struct {
	resume func() (status, bool)
	stop   func()
	yield  func(status) bool
	status status

	sharedCalls int

	// The operands of a warp operation, and then its results.
	vote     bool
	offered  []byte
	source   int
	votes    uint64
	received []byte
	failure  error
}

// A team is the lanes of a block, in order. They take turns on one core, so
// they need no locks, and it is plain to see when none of them can go on.
type team []*lane

func newTeam(b *block, runThread func(*lane)) team {
	lanes := make(team, volume(b.size))
	for i := range lanes {
		l := &lane{index: unflatten(i, b.size), block: b, coroutine: new(coroutine)}
		l.resume, l.stop = iter.Pull(func(yield func(status) bool) {
			l.yield = yield
			for more := true; more; more = yield(returned) {
				runThread(l)
			}
		})
		lanes[i] = l
	}
	return lanes
}

func (lanes team) disband() {
	for _, l := range lanes {
		l.stop()
	}
}

// runBlock runs one thread on each lane.
func (lanes team) runBlock() {
	for _, l := range lanes {
		l.status, l.sharedCalls = ready, 0
	}
	for waiting := true; waiting; {
		for warp := range slices.Chunk(lanes, lanes[0].block.warpSize) {
			warp.runToBarrier()
		}
		waiting = lanes.release(atBarrier, nil)
	}
}

// runToBarrier runs a warp until each lane is at a barrier or has returned.
func (lanes team) runToBarrier() {
	for {
		var reached [returned + 1]bool
		for _, l := range lanes {
			if l.status == ready {
				l.status, _ = l.resume()
			}
			reached[l.status] = true
		}
		var failure error
		switch {
		case !reached[atBallot] && !reached[atShuffle]:
			return
		case reached[atBarrier]:
			failure = errors.New("deadlock: this warp operation waits for lanes that are waiting at a Sync; every running lane of a warp must reach it")
		case reached[atBallot] && reached[atShuffle]:
			failure = errDiverged
		case reached[atBallot]:
			lanes.countVotes()
		default:
			failure = lanes.exchange()
		}
		lanes.release(atBallot, failure)
		lanes.release(atShuffle, failure)
	}
}

var errDiverged = errors.New("deadlock: the lanes of a warp are waiting at different warp operations; every running lane must reach the same one")

// release readies the lanes that wait for one reason, and reports whether there
// were any. They panic with failure, unless it is nil.
func (lanes team) release(reason status, failure error) (found bool) {
	for _, l := range lanes {
		if l.status == reason {
			l.status, l.failure, found = ready, failure, true
		}
	}
	return found
}

func (lanes team) countVotes() {
	var votes uint64
	for i, l := range lanes {
		if l.status == atBallot && l.vote {
			votes |= 1 << i
		}
	}
	for _, l := range lanes {
		l.votes = votes
	}
}

// exchange copies every value before any lane resumes, since the first to do so
// may go straight on to its next Shuffle.
func (lanes team) exchange() error {
	for _, l := range lanes {
		if l.status != atShuffle {
			continue
		}
		from := l
		if uint(l.source) < uint(len(lanes)) && lanes[l.source].status == atShuffle {
			from = lanes[l.source]
		}
		if len(from.offered) != len(l.offered) {
			return errDiverged
		}
		l.received = append(l.received[:0], from.offered...)
	}
	return nil
}
