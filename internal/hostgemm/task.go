package hostgemm

import (
	"sync"
	"sync/atomic"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/simd"
)

const (
	// Costs count multiply-adds. To fetch an element from memory costs about so many.
	fetchCost = 32
	// coreCost is the least work that is worth waking a core for.
	coreCost = 1 << 22
	// tasksPerCore lets the other cores make up for one that is slow or busy.
	tasksPerCore = 8
	// tallRows rows make the packing that they share a small part of a task.
	tallRows = 96

	// Tasks meet at multiples of these, which suit every tile and cache line.
	rowStep, columnStep, depthStep = 12, 64, 64
)

// cost returns that of one product.
func (e extent) cost() float64 {
	rows, columns, depth := float64(e.rows), float64(e.columns), float64(e.depth)
	return rows*columns*depth + fetchCost*((rows+columns)*depth+rows*columns)
}

// worth returns how many of some cores are worth waking.
func worth(cost float64, cores int) int { return int(max(min(cost/coreCost, float64(cores)), 1)) }

// A task is work that shares nothing with any other.
type task func(w *worker)

// cut returns the tasks of a job that has so many cores. Each is the same rows and columns of some units.
func (j *job) cut(cores int) []task {
	if cores == 1 {
		return []task{j.all}
	}
	units := j.batches * j.parts
	series := min(units, tasksPerCore*cores)
	down, across := j.grid(series, cores)
	tasks := make([]task, series*down*across)
	for i := range tasks {
		tasks[i] = func(w *worker) {
			j.some(w, share(i/across/down, series, units, 1), share(i/across%down, down, j.rows, rowStep), share(i%across, across, j.columns, columnStep))
		}
	}
	return tasks
}

// grid returns how many ways to cut the rows and the columns, in each of so many series of units.
//
// Each task reads its factors for itself, so small tasks cost more. They shrink
// freely while that hardly shows, and after that only until the cores have even shares.
func (j *job) grid(series, cores int) (down, across int) {
	mostDown, mostAcross := arith.CeilDiv(j.rows, rowStep), arith.CeilDiv(j.columns, columnStep)
	down, across = 1, min(arith.CeilDiv(j.columns, j.most.columns), arith.CeilDiv(tasksPerCore*cores, series))
	for {
		tasks, rows, columns := series*down*across, j.rows/down, j.columns/across
		isEven := 10*tasks >= 9*cores*arith.CeilDiv(tasks, cores)
		switch isTall := j.method == dotted || rows >= 2*tallRows; {
		case tasks >= tasksPerCore*cores, isEven && !isTall:
			return down, across
		case down < mostDown && (rows >= columns || across == mostAcross):
			down++
		case across < mostAcross:
			across++
		default:
			return down, across
		}
	}
}

// run does tasks on up to so many cores, the caller's among them.
func run(loops *simd.Set, cores int, tasks []task) {
	var (
		next    atomic.Int64
		helpers sync.WaitGroup
	)
	work := func() {
		w := workers.Get().(*worker)
		w.loops = loops
		for i := int(next.Add(1)) - 1; i < len(tasks); i = int(next.Add(1)) - 1 {
			tasks[i](w)
		}
		w.job = nil // or the pool would keep the operands alive
		workers.Put(w)
	}
	for range min(len(tasks), cores) - 1 {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
}
