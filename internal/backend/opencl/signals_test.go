package opencl

import (
	"os"
	"os/exec"
	"runtime"
	"sync/atomic"
	"testing"
	"time"
)

const childVariable = "ANYWARP_TEST_CHILD"

// A runtime replaces the handlers once in a process, and the result is a crash
// or a hang. So the test has a process of its own.
func TestGoKeepsItsSignals(t *testing.T) {
	if os.Getenv(childVariable) == "" {
		installed(t, Settings{})
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=2m")
		child.Env = append(os.Environ(), childVariable+"=1")
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}

	d := installed(t, Settings{})
	checkSignals(t, "listing")
	r := newRig(t, d)
	checkSignals(t, "opening")
	k := r.load(r.setter())
	checkSignals(t, "a build")
	r.launch(r.call(k, 0, 7))
	r.expect(1, func(int) int { return 7 })
	checkSignals(t, "a launch")
}

var (
	null *int
	zero int
)

func checkSignals(t *testing.T, after string) {
	for name, mistake := range map[string]func(){
		"a nil dereference":  func() { zero = *null },
		"a division by zero": func() { zero = 1 / zero },
	} {
		func() {
			defer func() {
				if _, ok := recover().(runtime.Error); !ok {
					t.Errorf("after %s, %s did not panic", after, name)
				}
			}()
			mistake()
		}()
	}

	// Only a signal can stop this loop for the collector.
	var spinning, stop atomic.Bool
	go func() {
		for spinning.Store(true); !stop.Load(); { //nolint:revive // it is meant to be empty
		}
	}()
	for !spinning.Load() {
		time.Sleep(time.Millisecond)
	}
	runtime.GC()
	stop.Store(true)
}
