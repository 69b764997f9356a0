//go:build thorough

package endurance_test

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/internal/endurance"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/kernel"
)

var victim = flag.String("lose", "", "the `filter` of a GPU on which TestUncheckedFault may make an illegal access")

// TestUncheckedFault has an unchecked kernel write where no memory is, while other queues are busy.
// Some systems log such an access or reset the GPU for it, so it has to be asked for.
func TestUncheckedFault(t *testing.T) {
	if *victim == "" {
		t.Skip("give -lose a GPU's filter")
	}
	if !inOwnProcess(t) {
		return
	}
	q := open(t, *victim)
	calls := everyKindOfCall(t, q)
	for name, call := range calls {
		if err := call(); err != nil {
			t.Fatalf("%s, before the fault: %v", name, err)
		}
	}

	var served atomic.Int64
	bystanders := make(chan error)
	go func() { bystanders <- serveUntil(q, &served, func() bool { return false }) }()
	for start := time.Now(); served.Load() < 1000 && time.Since(start) < 20*time.Second; {
		time.Sleep(time.Millisecond)
	}

	culprit, err := q.Child()
	check.OK(t, err)
	x, err := array.Zeros[int32](culprit, 4)
	check.OK(t, err)
	mark, err := kernel.New(endurance.Mark, kernel.Unchecked())
	check.OK(t, err)
	check.OK(t, mark.Launch(culprit, kernel.Over(1), x, 1<<44))
	// A driver drops host work that follows a fault, and nothing may wait for that.
	_ = (*engine.Queue)(culprit).Run(nil, func([][]byte) error { return nil })
	_, err = x.ToSlice()
	t.Log(err)
	isClear(t, "reading the kernel's array", err)

	for _, err := range (<-bystanders).(interface{ Unwrap() []error }).Unwrap() {
		isClear(t, "a request under way", err)
	}
	for range 2 {
		for name, call := range calls {
			isClear(t, name, call())
		}
	}
	isClear(t, "Close", culprit.Close())

	host := open(t, "host")
	defer host.Close()
	check.OK(t, serve(host, 1))
}

// inOwnProcess reports whether the test is alone in a process. If not, it runs it in one.
func inOwnProcess(t *testing.T) bool {
	const variable = "ANYWARP_TEST_ALONE"
	if os.Getenv(variable) != "" {
		return true
	}
	cmd := exec.Command(os.Args[0], "-test.v", "-test.timeout=90s", "-test.run=^"+t.Name()+"$", "-lose="+*victim)
	cmd.Env = append(os.Environ(), variable+"=1")
	output, err := cmd.CombinedOutput()
	t.Logf("%s", output)
	check.OK(t, err)
	return false
}

func isClear(t *testing.T, what string, err error) {
	t.Helper()
	if !errors.Is(err, device.ErrDeviceLost) || !strings.Contains(err.Error(), "until this process restarts") {
		t.Errorf("%s gave %v, and should say that the device is lost", what, err)
	}
}

// everyKindOfCall returns calls on things that were made while the device was sound.
func everyKindOfCall(t *testing.T, q *device.Queue) map[string]func() error {
	x, err := array.From(q, []int32{1, 2, 3})
	check.OK(t, err)
	loop, err := q.Capture(func() error { return x.Neg().Into(x) })
	check.OK(t, err)
	pinned, err := device.NewPinned[int32](q, 3)
	check.OK(t, err)
	mark, err := kernel.New(endurance.Mark)
	check.OK(t, err)
	idle, err := q.Child()
	check.OK(t, err)
	return map[string]func() error{
		"Wait":              q.Wait,
		"Wait, when idle":   idle.Wait,
		"ToSlice":           func() error { return second(x.ToSlice()) },
		"Eval":              func() error { return second(x.Sum().Eval()) },
		"From":              func() error { return second(array.From(q, []int32{1})) },
		"Empty":             func() error { return second(array.Empty[int32](q, 1)) },
		"Fill":              func() error { return x.Fill(1) },
		"Download":          func() error { return x.Download(pinned) },
		"Launch":            func() error { return mark.Launch(q, kernel.Over(1), x, 0) },
		"Replay":            func() error { return loop.Replay(2) },
		"Record":            func() error { return second(q.Record()) },
		"Child":             func() error { return second(q.Child()) },
		"NewPinned":         func() error { return second(device.NewPinned[int32](q, 1)) },
		"Open":              func() error { return second(device.Open(*victim)) },
		"a kernel not seen": func() error { return second(array.Cast[int8](x).Prod().Item()) },
	}
}

func second[T any](_ T, err error) error { return err }
