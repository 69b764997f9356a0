package worker

import (
	"errors"
	"math"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/anywarp/anywarp/internal/backend"
)

// The contract that streams and memory share with every backend is tested
// through package host.

func TestLaunchReportsWhatRunReturns(t *testing.T) {
	refused, fault := errors.New("refused"), errors.New("fault")
	s := NewStream(func(l *backend.Launch) (func() error, error) {
		if l.Over == 0 {
			return nil, refused
		}
		return func() error { return fault }, nil
	})
	if _, err := s.Launch(&backend.Launch{}); !errors.Is(err, refused) {
		t.Errorf("Launch returned %v, want prepare's error", err)
	}
	report, err := s.Launch(&backend.Launch{Over: 1})
	if err := errors.Join(err, s.Wait()); err != nil {
		t.Fatal(err)
	}
	if err := report(); !errors.Is(err, fault) {
		t.Errorf("the report is %v, want run's error", err)
	}
}

// The bubble also fails the test if the stream's goroutine outlives its work.
func TestBacklogIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const tasks = 5 * backlog
		s, gate := NewStream(nil), make(chan struct{})
		var added, ran atomic.Int64
		go func() {
			for range tasks {
				if err := s.Call(func() { <-gate; ran.Add(1) }); err != nil {
					t.Error(err)
				}
				added.Add(1)
			}
		}()
		synctest.Wait()
		if n := added.Load(); n > 2*backlog {
			t.Errorf("a stalled stream accepted %d tasks", n)
		}
		close(gate)
		synctest.Wait()
		if n := ran.Load(); n != tasks {
			t.Errorf("%d tasks ran, want %d", n, tasks)
		}
	})
}

func TestTotalLeavesRoomForTheProgram(t *testing.T) {
	if all := systemMemory(); TotalMemory() > all-all/10 {
		t.Errorf("arrays may fill %d of the system's %d bytes", TotalMemory(), all)
	}
}

func TestLiveAllocationsStayWithinTheTotal(t *testing.T) {
	defer func(real func() int64) { total = real }(total)
	total = func() int64 { return 10 << 20 }

	first, err := Alloc(6 << 20)
	if err != nil {
		t.Fatal(err)
	}
	for _, bytes := range []int{6 << 20, math.MaxInt} {
		if _, err := Alloc(bytes); !errors.Is(err, backend.ErrOutOfMemory) {
			t.Errorf("Alloc(%d) returned %v, want out of memory", bytes, err)
		}
	}
	if err := first.Free(); err != nil {
		t.Fatal(err)
	}
	if first.Free() == nil {
		t.Error("a second Free succeeded")
	}
	second, err := Alloc(10 << 20)
	if err != nil {
		t.Fatalf("freed memory was not returned: %v", err)
	}
	if err := second.Free(); err != nil {
		t.Fatal(err)
	}
}
