package cores

import (
	"runtime/debug"
	"sync/atomic"
	"time"
)

// A call announces a job, in one word so that helpers read all of it at once.
// From the top: a serial number, whether helpers may still join, how many
// workers are wanted (16 bits), and the seat that the caller has taken (16).
type call uint64

const (
	callOpen   call = 1 << 32
	callSerial call = 1 << 33
)

func (c call) next(caller, wanted int) call {
	return (c.serial()+1)*callSerial | callOpen | call(wanted)<<16 | call(caller)
}

func (c call) serial() call { return c / callSerial }
func (c call) closed() call { return c &^ callOpen }
func (c call) wanted() int  { return int(uint16(c >> 16)) }
func (c call) caller() int  { return int(uint16(c)) }

// A helper is the thread that fills a seat, unless the caller has taken it.
type helper struct {
	working atomic.Bool
	gaveWay time.Time
	_       cacheLine
}

// help is a helper's life. One that a call has no use for sleeps at once, which
// leaves a P and a core for the caller.
func (p *Pool) help(worker int) {
	debug.SetPanicOnFault(true)
	var c call
	for wanted := false; ; {
		c = p.nextCall(worker, c, wanted)
		rank := (worker - c.caller() + p.Workers()) % p.Workers()
		if wanted = rank > 0 && rank < c.wanted(); wanted {
			p.rouse(c, rank)
			p.join(worker, c)
		}
	}
}

// nextCall waits for a later call than the last, spinning first if one is expected.
func (p *Pool) nextCall(worker int, last call, expected bool) call {
	called := func() bool { return call(p.call.Load()).serial() != last.serial() }
	var w waiter
	for !called() {
		if !expected || !w.linger() {
			p.beds[worker].sleepUnless(called)
		}
	}
	return call(p.call.Load())
}

// join runs the job if it is still open.
func (p *Pool) join(worker int, c call) {
	h := &p.helpers[worker]
	if p.enter(h, c) {
		p.work(worker)
	}
	h.working.Store(false)
	h.giveWay()
}

// enter reports whether a helper may work on a call. It raises its flag and then
// reads the call, while Run closes the call and then reads the flags, so at
// least one of them sees the other.
func (p *Pool) enter(h *helper, c call) bool {
	h.working.Store(true)
	return call(p.call.Load()) == c|callOpen
}

// giveWay offers the core to other threads, more often than the kernel would
// take it. A helper that loses its core while it holds a task stalls the rest.
func (h *helper) giveWay() {
	if time.Since(h.gaveWay) > giveWayAfter {
		yieldCore()
		h.gaveWay = time.Now()
	}
}

// fanOut is how many sleepers one worker wakes. Each costs it a system call of
// a few microseconds, and takes some tens of them to get up and do the same.
const fanOut = 4

// rouse wakes a few of the sleepers that a call wants, starting after the given
// rank. Nobody has a fixed share, so a helper that is kept from its core does
// not leave others asleep.
func (p *Pool) rouse(c call, rank int) {
	helpers := c.wanted() - 1
	for i, woken := 0, 0; i < helpers && woken < fanOut; i++ {
		if p.beds[(c.caller()+1+(rank+i)%helpers)%len(p.beds)].wake() {
			woken++
		}
	}
}

// A bed is where one helper sleeps.
type bed struct {
	occupied atomic.Uint32
	alarm
}

func (b *bed) sleepUnless(called func() bool) {
	b.occupied.Store(1)
	for b.occupied.Load() == 1 && !called() {
		b.block(&b.occupied)
	}
	b.occupied.Store(0)
}

// wake reports whether there was a sleeper to wake.
func (b *bed) wake() bool {
	if b.occupied.Load() == 0 || !b.occupied.CompareAndSwap(1, 0) {
		return false
	}
	b.ring(&b.occupied)
	return true
}
