package cores

import (
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// crowded has more workers than one can wake, on however few cores.
var crowded = sync.OnceValue(func() *Pool { return start(unpinned(3 * fanOut)) })

func eachPool(t *testing.T, test func(*testing.T, *Pool)) {
	t.Run("shared", func(t *testing.T) { test(t, Shared()) })
	t.Run("alone", func(t *testing.T) { test(t, start(unpinned(1))) })
	t.Run("crowded", func(t *testing.T) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(crowded().Workers()))
		test(t, crowded())
	})
}

// together runs job once all the workers have come.
func together(p *Pool, job func(worker int)) error {
	var arrived atomic.Int64
	return p.Run(func(worker int) {
		arrived.Add(1)
		if p.Await(&arrived, int64(p.Workers())) {
			job(worker)
		}
	})
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryWorkerComesOnce(t *testing.T) {
	eachPool(t, func(t *testing.T, p *Pool) {
		for round := range 40 {
			time.Sleep(time.Duration(round%4) * sleepIdleAfter / 2) // spinning, dozing off and asleep
			calls := make([]int, p.Workers())
			must(t, together(p, func(worker int) { calls[worker]++ }))
			if slices.Min(calls) != 1 || slices.Max(calls) != 1 {
				t.Fatalf("calls by worker: %v", calls)
			}
		}
	})
}

func TestPhasesFromSeveralCallers(t *testing.T) {
	const tasks = 50
	eachPool(t, func(t *testing.T, p *Pool) {
		var callers sync.WaitGroup
		for range 3 {
			callers.Go(func() {
				for range 2000 {
					var taken, done, total atomic.Int64
					var squares [tasks]int64
					returned := false
					err := p.Run(func(int) {
						for i := taken.Add(1); i <= tasks; i = taken.Add(1) {
							squares[i-1] = i * i
							done.Add(1)
						}
						p.Await(&done, tasks)
						var sum int64
						for _, square := range squares {
							sum += square
						}
						total.Store(sum)
						if returned {
							t.Error("a worker outlasted Run")
						}
					})
					returned = true
					if err != nil || total.Load() != tasks*(tasks+1)*(2*tasks+1)/6 {
						t.Errorf("got %d, %v", total.Load(), err)
						return
					}
				}
			})
		}
		callers.Wait()
	})
}

func TestPanicReleasesTheOthers(t *testing.T) {
	eachPool(t, func(t *testing.T, p *Pool) {
		for culprit := range p.Workers() {
			var never atomic.Int64
			err := together(p, func(worker int) {
				if worker == culprit {
					panic(io.ErrNoProgress)
				}
				if p.Await(&never, 1) {
					t.Error("Await succeeded")
				}
			})
			if !errors.Is(err, io.ErrNoProgress) {
				t.Fatalf("worker %d: got %v", culprit, err)
			}
		}
		if err := p.Run(func(int) { panic("words") }); err == nil || !strings.Contains(err.Error(), "words") {
			t.Errorf("got %v", err)
		}
		must(t, together(p, func(int) {}))
	})
}

func TestRestEndsWithTheJob(t *testing.T) {
	eachPool(t, func(t *testing.T, p *Pool) {
		var over atomic.Bool
		for range 20 {
			over.Store(false)
			must(t, together(p, func(worker int) {
				if worker == call(p.call.Load()).caller() {
					if !p.Rest(worker) {
						t.Error("the caller was sent away")
					}
					return
				}
				for p.Rest(worker) {
					if over.Load() {
						t.Error("a helper works after Run has returned")
						return
					}
				}
			}))
			over.Store(true)
			time.Sleep(100 * time.Microsecond)
		}
	})
}

func TestFollowsGOMAXPROCSDown(t *testing.T) {
	p := crowded()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	var came atomic.Int64
	must(t, p.Run(func(int) {
		came.Add(1)
		p.Await(&came, 3)
		time.Sleep(20 * time.Millisecond)
	}))
	if came.Load() != 3 {
		t.Errorf("%d workers came, want 3", came.Load())
	}
}

func TestCollectorRunsWhileWorkersSpin(t *testing.T) {
	eachPool(t, func(t *testing.T, p *Pool) {
		var spinning, collected atomic.Int64
		go func() {
			for spinning.Load() == 0 {
				runtime.Gosched()
			}
			runtime.GC()
			collected.Add(1)
		}()
		began := time.Now()
		must(t, together(p, func(int) {
			spinning.Add(1)
			p.Await(&collected, 1)
		}))
		if took := time.Since(began); took > 5*time.Second {
			t.Errorf("a collection took %v", took)
		}
	})
}

// testing.AllocsPerRun would set GOMAXPROCS to 1, and so leave out the helpers.
func TestRunAllocatesNothing(t *testing.T) {
	const runs = 10000
	p, job := Shared(), func(int) {}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for range runs {
		must(t, p.Run(job))
	}
	runtime.ReadMemStats(&after)
	if n := after.Mallocs - before.Mallocs; n > runs/100 {
		t.Errorf("%d allocations in %d runs", n, runs)
	}
}

// BenchmarkRun times a job that only waits for every worker to come.
func BenchmarkRun(b *testing.B) {
	for name, gap := range map[string]time.Duration{"warm": 0, "asleep": 3 * sleepIdleAfter} {
		b.Run(name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				time.Sleep(gap)
				began := time.Now()
				must(b, together(Shared(), func(int) {}))
				times = append(times, time.Since(began))
			}
			slices.Sort(times)
			b.ReportMetric(float64(times[len(times)/2]), "median-ns")
			b.ReportMetric(float64(times[len(times)*99/100]), "p99-ns")
		})
	}
}
