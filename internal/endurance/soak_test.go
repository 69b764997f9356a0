//go:build thorough

package endurance_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

var duration = flag.Duration("soak", time.Second, "how long TestSoak runs")

const (
	goroutines = 64
	laps       = 10
	// By then the kernels are compiled, and the pools and caches have filled.
	warmLaps = 3

	mib = 1 << 20
)

// TestSoak serves requests of every kind from many goroutines on the default device,
// and compares what the process holds at the end with what it held early on.
func TestSoak(t *testing.T) {
	q := open(t, "")
	defer q.Close()
	t.Log(q.Device())
	var served atomic.Int64
	var early, last holdings
	for lap := 1; lap <= laps; lap++ {
		end := time.Now().Add(*duration / laps)
		check.OK(t, serveUntil(q, &served, func() bool { return time.Now().After(end) }))
		if last = measure(q); lap == warmLaps {
			early = last
		}
		t.Logf("%9d requests: %+v", served.Load(), last)
	}
	flat := func(what string, before, after, slack int64) {
		if after > before+slack {
			t.Errorf("%s grew from %d to %d", what, before, after)
		}
	}
	flat("device memory in use", 0, last.inUse, 0)
	flat("the pool", early.reserved, last.reserved, 32*mib)
	flat("the driver's count of device memory", early.driver, last.driver, 32*mib)
	flat("Go's heap", early.heap, last.heap, 4*mib)
	flat("resident memory", early.resident, last.resident, 64*mib)
	flat("the number of goroutines", early.goroutines, last.goroutines, goroutines)
}

// serveUntil has each goroutine serve requests until it is done, or one fails.
func serveUntil(q *device.Queue, served *atomic.Int64, done func() bool) error {
	var group sync.WaitGroup
	failures := make([]error, goroutines)
	for g := range goroutines {
		group.Go(func() {
			for more := true; more; more = failures[g] == nil && !done() {
				number := int(served.Add(1))
				if err := serve(q, number); err != nil {
					failures[g] = fmt.Errorf("request %d: %w", number, err)
				}
			}
		})
	}
	group.Wait()
	return errors.Join(failures...)
}

// Holdings are in bytes, but for the goroutines. What a system does not tell is 0.
type holdings struct{ inUse, reserved, driver, heap, resident, goroutines int64 }

func measure(q *device.Queue) holdings {
	// A forgotten queue closes on another goroutine, some time after a collection.
	for patience := time.Now().Add(5 * time.Second); q.Memory().InUse > 0 && time.Now().Before(patience); {
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
	debug.FreeOSMemory()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	pool := q.Memory()
	return holdings{pool.InUse, pool.Reserved, driverBytes(), int64(stats.HeapAlloc), residentBytes(), int64(runtime.NumGoroutine())}
}

func residentBytes() int64 {
	var size, pages int64
	text, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(text), &size, &pages)
	return pages * int64(os.Getpagesize())
}

// driverBytes also counts what lies outside the pool: streams, events, graphs and code.
func driverBytes() int64 {
	table, _ := exec.Command("nvidia-smi", "--query-compute-apps=pid,used_memory", "--format=csv,noheader,nounits").Output()
	for line := range strings.Lines(string(table)) {
		var pid, mebibytes int64
		if _, err := fmt.Sscanf(line, "%d, %d", &pid, &mebibytes); err == nil && pid == int64(os.Getpid()) {
			return mebibytes * mib
		}
	}
	return 0
}
