//go:build !nogpu && (amd64 || arm64)

package dylib

import (
	"os"
	"os/signal"
	"syscall"
	"testing"
	"time"
	"unsafe"
)

// intruder returns a function that installs a handler the way a C library would.
func intruder(t *testing.T) func(syscall.Signal) {
	libc, err := Open("libc.so.6")
	if err != nil {
		t.Skip(err)
	}
	return func(s syscall.Signal) { Call(libc.Symbol("signal"), uintptr(s), libc.Symbol("abort")) }
}

func actionOf(s syscall.Signal) (a signalAction) {
	sigaction(int(s), nil, &a)
	return a
}

func TestGuardRestoresHandlers(t *testing.T) {
	intrude := intruder(t)
	for _, s := range []syscall.Signal{syscall.SIGSEGV, syscall.SIGFPE, syscall.SIGTERM, syscall.SIGSYS} {
		before, outer := actionOf(s), GuardSignals()
		intrude(s)
		GuardSignals()() // one that starts late must not take the intruder for Go's
		outer()
		if after := actionOf(s); after != before {
			t.Errorf("the action for %v was %x, and is %x", s, before, after)
		}
	}
}

func TestGuardRestoresBeforeRelease(t *testing.T) {
	intrude, before := intruder(t), actionOf(syscall.SIGSEGV)
	defer GuardSignals()()
	for range 2 {
		intrude(syscall.SIGSEGV)
		for deadline := time.Now().Add(time.Minute); actionOf(syscall.SIGSEGV) != before; time.Sleep(patrolEvery) {
			if time.Now().After(deadline) {
				t.Fatal("the intruder's handler stayed")
			}
		}
	}
}

func TestGuardRestoresTheStack(t *testing.T) {
	defer GuardSignals()() // which keeps us on one thread
	var before, during, after signalStack
	room := make([]byte, 1<<20)
	sigaltstack(nil, &before)
	release := GuardSignals()
	sigaltstack(&signalStack{uintptr(unsafe.Pointer(&room[0])), 0, uintptr(len(room))}, nil)
	sigaltstack(nil, &during)
	release()
	sigaltstack(nil, &after)
	clear(room)
	if during == before || after != before {
		t.Errorf("the stack went from %x to %x to %x", before, during, after)
	}
}

func TestGuardKeepsWhatTheProgramAsksFor(t *testing.T) {
	const s = syscall.SIGUSR2
	handled, release := actionOf(s), GuardSignals()
	signal.Ignore(s)
	ignored := actionOf(s)
	if release(); actionOf(s) != ignored || ignored == handled {
		t.Errorf("an ignored signal has the action %x", actionOf(s))
	}

	release = GuardSignals()
	signal.Notify(make(chan os.Signal, 1), s)
	defer signal.Reset(s)
	if release(); actionOf(s).handler != handled.handler {
		t.Errorf("a wanted signal has the action %x", actionOf(s))
	}
}
