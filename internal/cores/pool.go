// Package cores runs short jobs on all of a machine's physical cores at once.
//
// A job may last only 200 µs, which is about what Go's scheduler needs to start
// a goroutine on every core. So a [Pool] keeps a thread on each, which spins
// for a moment after a job and then sleeps.
package cores

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Pool is a worker for each core that the process may use.
type Pool struct {
	layout
	helpers []helper
	beds    []bed // apart from the helpers, so that looking for sleepers reads lines that seldom change
	running sync.Mutex

	_       cacheLine
	call    atomic.Uint64 // the latest call
	job     func(worker int)
	failure atomic.Pointer[error]
	_       cacheLine
}

// cacheLine keeps apart what different cores write. Intel fetches lines in pairs.
type cacheLine [128]byte

// Shared returns the process's pool, which starts at first use.
func Shared() *Pool { return shared() }

var shared = sync.OnceValue(func() *Pool { return start(discover(runtime.GOMAXPROCS(0))) })

func start(l layout) *Pool {
	p := &Pool{layout: l, helpers: make([]helper, len(l.seats)), beds: make([]bed, len(l.seats))}
	if len(l.seats) == 1 {
		return p // the caller always takes the only seat
	}
	for worker, s := range l.seats {
		p.beds[worker].alarm = newAlarm()
		goPinned(s.cpus, func() { p.help(worker) })
	}
	return p
}

// Workers returns the number of workers, the caller of [Pool.Run] included.
func (p *Pool) Workers() int { return len(p.seats) }

// Nodes returns the number of NUMA nodes that have workers.
func (p *Pool) Nodes() int { return len(p.nodes) }

// NodeOf returns a worker's node, counting from 0 to Nodes()-1.
func (p *Pool) NodeOf(worker int) int { return p.seats[worker].node }

// Run calls job at most once for each worker, and returns when those calls
// have. The caller stands in for the worker whose core it is on. A worker that
// has not started when the caller's own call returns is left out, so any subset
// of the workers must be able to finish the work.
//
// A panic or a memory fault in the job is returned as an error. Concurrent
// calls take turns, so a job must not call Run.
func (p *Pool) Run(job func(worker int)) error {
	p.running.Lock()
	defer p.running.Unlock()
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))

	// GOMAXPROCS falls when a container's quota does.
	last := call(p.call.Load())
	c := last.next(p.seatOn(currentCPU()), min(p.Workers(), runtime.GOMAXPROCS(0)))
	p.job = job
	p.call.Store(uint64(c))
	if c.caller() != last.caller() && p.beds[c.caller()].occupied.Load() == 0 {
		yieldCore() // the helper that spins on this core holds a P until it sees the call
	}
	p.rouse(c, 0)
	p.work(c.caller())

	p.call.Store(uint64(c.closed()))
	var w waiter
	for i := range p.helpers {
		for p.helpers[i].working.Load() {
			w.wait()
		}
	}
	p.job = nil
	if err := p.failure.Swap(nil); err != nil {
		return *err
	}
	return nil
}

// Await waits, inside a job, until done reaches n. It returns false if another
// worker has failed, and the job should then return.
func (p *Pool) Await(done *atomic.Int64, n int64) bool {
	var w waiter
	for done.Load() < n {
		if p.failure.Load() != nil {
			return false
		}
		w.wait()
	}
	return true
}

// Rest is for a long job to call between tasks, when the others could finish
// without this worker. If a busy thread shares its core, they may: then Rest
// returns false, and the job must return without touching anything.
func (p *Pool) Rest(worker int) bool {
	c := call(p.call.Load())
	if worker == c.caller() {
		return true
	}
	h := &p.helpers[worker]
	h.working.Store(false)
	h.giveWay()
	return p.enter(h, c)
}

// work runs the job as one worker, and records the first failure.
func (p *Pool) work(worker int) {
	defer func() {
		if cause := recover(); cause != nil {
			err := describe(cause)
			p.failure.CompareAndSwap(nil, &err)
		}
	}()
	p.job(worker)
}

func describe(cause any) error {
	err, ok := cause.(error)
	if !ok {
		return fmt.Errorf("a CPU worker panicked: %v", cause)
	}
	var fault interface{ Addr() uintptr }
	if errors.As(err, &fault) {
		return fmt.Errorf("memory fault at %#x: a mapped file may have been cut short, or be unreadable", fault.Addr())
	}
	return fmt.Errorf("a CPU worker panicked: %w", err)
}
