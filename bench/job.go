package main

import (
	"errors"
	"slices"
	"time"

	"github.com/anywarp/anywarp/array"
)

// A job is our side of a row, with its inputs in place.
type job struct {
	// check does the work once and verifies it. It comes before time, which
	// leaves right answers in the pool that would hide an unwritten element.
	check func() error
	// time returns the milliseconds that a call takes.
	time  func() (float64, error)
	bytes int      // the fewest that a call must read and write
	kept  int      // bytes of its result, if the rest of its peak is to be shown as scratch
	free  func()   // the inputs that are the job's own, if it has any
	plans []string // of its matrix products

	// rivals is the times of our other ways, by their names as peers, once time has run.
	rivals map[string]float64
	// remark says more about the time that was measured.
	remark func(ms float64) (string, error)
}

// errSkipped is wrapped by the check of a job that needs something that the machine lacks.
var errSkipped = errors.New("skipped")

// An evaluation is a job that evaluates an expression into a new array.
type evaluation[T number] struct {
	expr  func() array.Operand[T] // called each time, since users pay for that too
	want  reference
	bytes int
	calls int // between waits, if more than one
}

func (e evaluation[T]) job(w *workload) job {
	return production[T]{
		make:   func() (*array.Array[T], error) { return e.expr().Eval() },
		verify: func(result *array.Array[T]) error { return verify(result, e.want) },
		bytes:  e.bytes,
		calls:  e.calls,
	}.job(w)
}

// A production is a job that makes a new array in any way.
type production[T number] struct {
	make               func() (*array.Array[T], error)
	verify             func(*array.Array[T]) error
	bytes, kept, calls int
}

func (p production[T]) job(w *workload) job {
	return job{
		bytes: p.bytes,
		kept:  p.kept,
		check: func() error {
			result, err := p.make()
			if err != nil {
				return err
			}
			defer result.Free()
			return p.verify(result)
		},
		time: w.timer(max(p.calls, 1), func() error {
			result, err := p.make()
			result.Free()
			return err
		}),
	}
}

// timer returns a job's time function. One run is so many calls and a wait.
func (w *workload) timer(calls int, call func() error) func() (float64, error) {
	run := func() (time.Duration, error) {
		start := time.Now()
		for range calls {
			if err := call(); err != nil {
				return 0, err
			}
		}
		err := w.queue.Wait()
		return time.Since(start), err
	}
	return func() (float64, error) {
		ms, err := w.method.median(run)
		return ms / float64(calls), err
	}
}

// A method says how long to time something. The peers are given the same one.
type method struct {
	warmUp time.Duration // of runs that are discarded, while clocks rise
	span   time.Duration // of runs that count, at least
	runs   int           // that count, at least
}

// standardMethod gives a case of under a millisecond more than 100 runs.
var standardMethod = method{warmUp: 200 * time.Millisecond, span: 100 * time.Millisecond, runs: 9}

// median returns the median of the times that run reports, in milliseconds.
func (m method) median(run func() (time.Duration, error)) (float64, error) {
	if _, err := sample(run, 0, m.warmUp); err != nil {
		return 0, err
	}
	times, err := sample(run, m.runs, m.span)
	if err != nil {
		return 0, err
	}
	slices.Sort(times)
	return float64(times[len(times)/2]) / float64(time.Millisecond), nil
}

// sample repeats run until it has both enough runs and a long enough span.
func sample(run func() (time.Duration, error), runs int, span time.Duration) ([]time.Duration, error) {
	var times []time.Duration
	for start := time.Now(); len(times) < runs || time.Since(start) < span; {
		t, err := run()
		if err != nil {
			return nil, err
		}
		times = append(times, t)
	}
	return times, nil
}
