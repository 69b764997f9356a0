package strip

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/backend/host/panics"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/simd"
)

const (
	// taskCost is the least work, in elements times cost, that is worth waking a
	// core for.
	taskCost = 1 << 18

	// tasksPerCore lets the other cores make up for one that is slow or busy.
	tasksPerCore = 16
)

// A job is one call's plan. Jobs are pooled with their slices, so that a small
// call allocates nothing.
type job struct {
	loops   *simd.Set
	formula formula.Formula

	axes    []axis // a strip's order, the fastest last
	kept    span   // all the axes of a Map
	tileLen int    // elements in a whole tile
	views   []view // the inputs, and then the outputs of a Map

	steps        []step
	vacated      []int // steps whose homes are free, while compiling
	cost         int   // of one element
	scratchBytes int

	mapping
	reduction
	shared buffer // the partial result of every chunk

	caller   worker
	nextTask atomic.Int64
	running  sync.WaitGroup
	fault    atomic.Pointer[ir.Fault]
}

var (
	jobs    = sync.Pool{New: func() any { return new(job) }}
	workers = sync.Pool{New: func() any { return new(worker) }}
)

func newJob(loops *simd.Set, f formula.Formula, inputs []Operand) *job {
	j := jobs.Get().(*job)
	j.loops, j.formula, j.axes = loops, f, j.axes[:0]
	j.views = resize(j.views, len(inputs))
	for i := range f {
		if s := &f[i]; s.Op == formula.Input {
			j.views[s.Args[0]] = view{Operand: inputs[s.Args[0]], size: s.Type.Size()}
		}
	}
	return j
}

func (j *job) release() {
	j.formula, j.outs, j.out = nil, nil, view{}
	clear(j.views)
	jobs.Put(j)
}

// shares returns the number of tasks that so many elements are worth.
func (j *job) shares(elements int) int {
	shares := elements / arith.CeilDiv(taskCost, j.cost+1)
	if shares <= 1 {
		return 1
	}
	return min(shares, tasksPerCore*runtime.GOMAXPROCS(0))
}

// run calls do for every task below tasks, on up to that many cores, the
// caller's among them. A fault cancels the tasks that have not begun.
func (j *job) run(tasks, cores int, do func(w *worker, task int)) error {
	j.nextTask.Store(0)
	if cores = min(cores, tasks); cores > 1 {
		cores = min(cores, runtime.GOMAXPROCS(0))
	}
	for range cores - 1 {
		j.running.Go(func() {
			w := workers.Get().(*worker)
			w.work(j, tasks, do)
			workers.Put(w)
		})
	}
	j.caller.work(j, tasks, do)
	j.running.Wait()
	if j.fault.Load() != nil {
		return j.fault.Swap(nil)
	}
	return nil
}

func (w *worker) work(j *job, tasks int, do func(w *worker, task int)) {
	defer func() {
		// Any other panic is a bug of ours, and must not pass for the user's.
		if w.calling != nil {
			j.fault.CompareAndSwap(nil, panics.Fault(w.calling.Name(), recover()))
		}
		w.leave()
	}()
	w.join(j)
	for j.fault.Load() == nil {
		task := int(j.nextTask.Add(1)) - 1
		if task >= tasks {
			return
		}
		do(w, task)
	}
}
