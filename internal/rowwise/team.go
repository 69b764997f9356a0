package rowwise

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/backend/host/panics"
	"github.com/anywarp/anywarp/internal/formula"
)

const (
	// tileLen elements, and their results, stay in the second-level cache.
	tileLen = 1 << 14
	// sectionTiles tiles are worth waking a core for.
	sectionTiles = 8
	sectionLen   = sectionTiles * tileLen
)

// A team runs the phases of one call. After its first error it starts no more tasks.
type team struct {
	function *formula.Func // the user's operator or comparator, if any
	failure  atomic.Pointer[error]
}

// A worker is one goroutine's state in a phase.
type worker struct {
	*team
	calling bool // the user's function is running
	box     box
	in, out [tileLen]uint64
	running [maxLanes]uint64 // a fold so far
}

var workers = sync.Pool{New: func() any { return new(worker) }}

func cores() int { return runtime.GOMAXPROCS(0) }

// each calls do for every task below tasks, on all cores, the caller's among them.
func (t *team) each(tasks int, do func(w *worker, task int)) {
	var (
		next    atomic.Int64
		helpers sync.WaitGroup
	)
	work := func() {
		w := workers.Get().(*worker)
		w.team = t
		defer w.leave()
		for task := int(next.Add(1)) - 1; task < tasks && t.err() == nil; task = int(next.Add(1)) - 1 {
			do(w, task)
		}
	}
	for range min(tasks, cores()) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
}

// leave is deferred. Any panic but the user's is a bug of ours, and goes on.
func (w *worker) leave() {
	if w.calling {
		w.fail(panics.Fault(w.function.Name(), recover()))
	}
	w.team, w.calling = nil, false
	workers.Put(w)
}

// call gives the bits of two elements to the user's function.
func (w *worker) call(x, y uint64) uint64 {
	w.calling = true
	x = w.function.OnBits(x, y)
	w.calling = false
	return x
}

func (t *team) fail(err error) { t.failure.CompareAndSwap(nil, &err) }

func (t *team) err() error {
	if err := t.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// eachTile shares out n elements, a tile at a time.
func (t *team) eachTile(n int, do func(w *worker, first, end int)) {
	t.each(arith.CeilDiv(n, sectionLen), func(w *worker, section int) {
		for first := section * sectionLen; first < min((section+1)*sectionLen, n); first += tileLen {
			do(w, first, min(first+tileLen, n))
		}
	})
}
