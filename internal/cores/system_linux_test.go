package cores

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

func TestCallerTakesTheSeatOfItsCore(t *testing.T) {
	p, process := Shared(), allowedCPUs()
	for caller, s := range p.seats {
		runPinned(s.cpus[:1], func() {
			thread := unix.Gettid()
			err := together(p, func(worker int) {
				if isCaller := unix.Gettid() == thread; isCaller != (worker == caller) {
					t.Errorf("from seat %d, worker %d is the caller: %v", caller, worker, isCaller)
				}
				want := slices.Sorted(slices.Values(p.seats[worker].cpus))
				if got := affinity(0); worker != caller && !slices.Equal(got, want) {
					t.Errorf("worker %d may run on %v, want %v", worker, got, want)
				}
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	if got := affinity(0); !slices.Equal(got, process) || !slices.Equal(allowedCPUs(), process) {
		t.Errorf("pinning has spread to other threads: %v, want %v", got, process)
	}
}

func TestIdlePoolUsesNoCPU(t *testing.T) {
	used := func() time.Duration {
		var now unix.Timespec
		must(t, unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now))
		return time.Duration(now.Nano())
	}
	must(t, together(Shared(), func(int) {}))
	var spent time.Duration
	for range 10 { // the helpers' last spin, or the collector, may fall in the first
		before := used()
		time.Sleep(100 * time.Millisecond)
		if spent = used() - before; spent < time.Millisecond {
			return
		}
	}
	t.Errorf("used %v of CPU time in 100 ms", spent)
}

// mapped returns a file of ones and its mapping, of which no page has been touched.
func mapped(t *testing.T, pages int) (*os.File, []byte) {
	file, err := os.Create(filepath.Join(t.TempDir(), "weights"))
	must(t, err)
	size, err := file.Write(bytes.Repeat([]byte{1}, pages*os.Getpagesize()))
	must(t, err)
	data, err := unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED)
	must(t, err)
	t.Cleanup(func() { _, _ = unix.Munmap(data), file.Close() })
	return file, data
}

func TestFileCutShortIsAnError(t *testing.T) {
	file, data := mapped(t, 1)
	must(t, file.Truncate(0))
	p := Shared()
	for reader := range p.Workers() {
		var read atomic.Int64
		err := together(p, func(worker int) {
			if worker == reader {
				read.Store(int64(data[0]))
			}
		})
		if err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Errorf("worker %d: got %v", reader, err)
		}
	}
}

// withAbsentNode has a real node, and then one that the kernel will refuse.
func withAbsentNode() *Pool {
	first := Shared().nodes[0]
	return &Pool{layout: layout{nodes: []node{first, {id: 1000, cores: first.cores}}}}
}

func TestPlaceBringsPagesIn(t *testing.T) {
	p := withAbsentNode()
	_, data := mapped(t, pagesPerMove+100)
	p.Place(data[5:len(data)-5], 0)
	for i := 0; i < len(data); i += os.Getpagesize() {
		page, id := uintptr(unsafe.Pointer(&data[i])), int32(-1)
		_, _, errno := unix.Syscall6(unix.SYS_MOVE_PAGES, 0, 1, uintptr(unsafe.Pointer(&page)), 0, uintptr(unsafe.Pointer(&id)), 0)
		if errno != 0 {
			t.Skipf("the kernel does not say where pages are: %v", errno)
		}
		if int(id) != p.nodes[0].id {
			t.Fatalf("byte %d is on node %d, want %d", i, id, p.nodes[0].id)
		}
	}
}

func TestPlaceSurvivesRefusals(t *testing.T) {
	p := withAbsentNode()
	file, data := mapped(t, 4)
	must(t, file.Truncate(int64(len(data)/2)))
	kept := data[:len(data)/2]
	for _, part := range [][]byte{nil, kept, data} {
		p.Place(part, 1)
	}
	if bytes.Count(kept, []byte{1}) != len(kept) {
		t.Error("the data has changed")
	}
}
