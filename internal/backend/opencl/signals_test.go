package opencl

import (
	"os"
	"os/exec"
	"runtime"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/anywarp/anywarp/internal/dylib"
)

const childVariable = "ANYWARP_TEST_CHILD"

// A runtime replaces the handlers once in a process, and the result is a crash
// or a hang. So the test has a process of its own.
func TestGoKeepsItsSignals(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has such handlers")
	}
	if os.Getenv(childVariable) == "" {
		installed(t, Settings{})
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=2m")
		child.Env = append(os.Environ(), childVariable+"=1")
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}

	before := handlers(t)
	check := func(after string) {
		// LLVM's handlers may pass a signal on to Go's, after deleting a build's files.
		if now := handlers(t); now != before {
			t.Fatalf("after %s the handlers are %x, and were %x", after, now, before)
		}
		provokeSignals(t, after)
	}
	d := installed(t, Settings{})
	check("listing")
	r := newRig(t, d)
	check("opening")
	k := r.load(r.setter())
	check("a build")
	r.launch(r.call(k, 0, 7))
	r.expect(1, func(int) int { return 7 })
	check("a launch")
}

func handlers(t *testing.T) (all [32]uintptr) {
	libc, err := dylib.Open("libc.so.6")
	must(t, err)
	for signal := range all {
		var action [32]uintptr // which is room enough, and starts with the handler
		dylib.Call(libc.Symbol("sigaction"), uintptr(signal), 0, uintptr(unsafe.Pointer(&action)))
		all[signal] = action[0]
	}
	return all
}

var (
	null *int
	zero int
)

func provokeSignals(t *testing.T, after string) {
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
		for spinning.Store(true); !stop.Load(); {
		}
	}()
	for !spinning.Load() {
		time.Sleep(time.Millisecond)
	}
	runtime.GC()
	stop.Store(true)
}
