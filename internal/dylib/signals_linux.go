//go:build !nogpu && (amd64 || arm64)

package dylib

import (
	"runtime"
	"sync"
	"syscall"
	"time"
	"unsafe"
)

// GuardSignals undoes what libraries do to the process's signal handlers, from
// now until the same goroutine calls release. Runtimes built on LLVM install its
// crash handlers when they start, and those turn a nil dereference in any
// goroutine from a panic into the end of the process. Guards may overlap.
//
// Nothing can stop a library from installing a handler, and the call that does
// so may last for seconds. So handlers are put back every millisecond meanwhile,
// and only a fault within that millisecond still meets the library's.
func GuardSignals() (release func()) {
	// LLVM also replaces the stack on which its caller's thread takes signals.
	runtime.LockOSThread()
	var stack signalStack
	sigaltstack(nil, &stack)
	guard.enter()
	return func() {
		guard.leave()
		sigaltstack(&stack, nil)
		runtime.UnlockOSThread()
	}
}

const patrolEvery = time.Millisecond

var guard signalGuard

type signalGuard struct {
	mu      sync.Mutex
	holders int
	// Higher signals are left alone, since the C library has its own among them.
	actions [32]signalAction
	patrol  *time.Timer
}

func (g *signalGuard) enter() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.holders++; g.holders > 1 {
		return
	}
	for signal := 1; signal < len(g.actions); signal++ {
		sigaction(signal, nil, &g.actions[signal])
	}
	if g.patrol == nil {
		g.patrol = time.AfterFunc(patrolEvery, g.check)
	}
	g.patrol.Reset(patrolEvery)
}

func (g *signalGuard) check() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.holders > 0 {
		g.restore()
		g.patrol.Reset(patrolEvery)
	}
}

func (g *signalGuard) leave() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.restore()
	g.holders--
}

func (g *signalGuard) restore() {
	for signal := 1; signal < len(g.actions); signal++ {
		var now signalAction
		switch sigaction(signal, nil, &now); {
		case now.handler == g.actions[signal].handler && now.flags == g.actions[signal].flags:
		case g.setByProgram(signal, now):
			g.actions[signal] = now
		default:
			sigaction(signal, &g.actions[signal], nil)
		}
	}
}

// setByProgram reports whether a change could be the work of package os/signal,
// which goes between ignoring a signal and the runtime's one handler.
func (g *signalGuard) setByProgram(signal int, a signalAction) bool {
	const ignore = 1 // SIG_IGN
	switch syscall.Signal(signal) {
	case syscall.SIGSEGV, syscall.SIGBUS, syscall.SIGFPE:
		return false
	}
	runtimes := g.actions[syscall.SIGURG]
	return a.handler == ignore || a.handler == runtimes.handler && a.flags == runtimes.flags
}

// These are the kernel's structures, which amd64 and arm64 lay out alike. The C
// library's differ.
type (
	signalAction struct{ handler, flags, restorer, mask uint64 }
	signalStack  struct {
		start uintptr
		flags int32
		size  uintptr
	}
)

// Neither call fails, given a valid signal and a stack that the kernel gave.

func sigaction(signal int, set, get *signalAction) {
	const maskBytes = 8
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(get)), maskBytes, 0, 0)
}

func sigaltstack(set, get *signalStack) {
	_, _, _ = syscall.RawSyscall(syscall.SYS_SIGALTSTACK, uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(get)), 0)
}
