package drivertest

import (
	"errors"
	"runtime"
	"testing"
	"time"
	"weak"

	"github.com/anywarp/anywarp/internal/backend"
)

// RunMishaps opens two devices of a stand-in, and tests what a real GPU cannot
// be made to show. It ruins the first, which must then report the given failure.
func RunMishaps(t *testing.T, first, second Subject, failure string) {
	Must(t, errors.Join(first.Device.Open(), second.Device.Open()))
	t.Run("GoMemoryIsHeldUntilItsCopyIsDone", func(t *testing.T) { first.NewProbe(t).testLoan(t) })
	t.Run("LaunchAllocatesNothing", func(t *testing.T) { first.NewProbe(t).testAllocations(t) })
	t.Run("LostContext", func(t *testing.T) { testLostContext(t, first, second, failure) })
}

func (p Probe) testLoan(t *testing.T) {
	gate := make(chan struct{})
	Must(t, p.stream.Call(func() { <-gate }))
	source := make([]byte, p.out.Size)
	watch := weak.Make(&source[0])
	Must(t, p.stream.Write(p.out, source))

	collected := func() bool {
		time.Sleep(10 * time.Millisecond)
		runtime.GC()
		return watch.Value() == nil
	}
	if collected() {
		t.Error("the source was collected before the copy")
	}
	close(gate)
	for deadline := time.Now().Add(10 * time.Second); !collected(); {
		if time.Now().After(deadline) {
			t.Fatal("the source is still held after the copy")
		}
	}
}

func (p Probe) testAllocations(t *testing.T) {
	l := p.launch(1)
	allocations := testing.AllocsPerRun(200, func() {
		_, err := p.stream.Launch(l)
		Must(t, err)
	})
	if allocations != 0 {
		t.Errorf("a launch makes %v allocations", allocations)
	}
}

// The results with which a stand-in's context can be ruined.
const (
	IllegalAddress = 700
	LaunchFailed   = 719
)

// Ruin queues a kernel that costs a stand-in its context.
func (s Subject) Ruin(t *testing.T, on backend.Stream, result uint64) {
	_, err := on.Launch(s.lastingProbe(t).launch(result))
	Must(t, err)
}

func testLostContext(t *testing.T, lost, sound Subject, failure string) {
	p := lost.lastingProbe(t)
	lost.Ruin(t, p.stream, IllegalAddress)
	first := p.stream.Wait()
	WantError(t, first, "Stand-in 0 is unusable", failure)

	_, allocErr := lost.Device.Alloc(1)
	_, launchErr := p.stream.Launch(p.launch(1))
	for _, err := range []error{allocErr, launchErr, p.stream.Call(func() {})} {
		if !errors.Is(err, first) || !errors.Is(err, backend.ErrLost) {
			t.Errorf("a later call returned %v", err)
		}
	}

	other := sound.NewProbe(t)
	WantError(t, other.stream.Zero(p.out), "another device")
	_, err := other.stream.Launch(p.launch(1))
	WantError(t, err, "another device")
	Must(t, other.stream.Wait())
}
