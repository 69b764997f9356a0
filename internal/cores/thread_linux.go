package cores

import (
	"runtime"
	"sync/atomic"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// maxCPUs is the most that Linux can be built for.
const maxCPUs = 8192

// affinity returns the CPUs that a thread (0 for this one) may use, or nil.
func affinity(thread int) []int {
	set := unix.NewCPUSet(maxCPUs)
	if unix.SchedGetaffinityDynamic(thread, set) != nil {
		return nil
	}
	var cpus []int
	for cpu := range maxCPUs {
		if set.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	return cpus
}

// pin keeps this thread on some CPUs. If the kernel refuses, as it does an empty
// list, the thread stays as it was, and is only slower.
func pin(cpus []int) {
	set := unix.NewCPUSet(maxCPUs)
	for _, cpu := range cpus {
		set.Set(cpu)
	}
	_ = unix.SchedSetaffinityDynamic(0, set)
}

// goPinned starts f on a thread of its own, which is kept on some CPUs and ends
// with f. That is never the main thread, whose affinity passes for the process's.
func goPinned(cpus []int, f func()) {
	locked := make(chan struct{})
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() {
			goPinned(cpus, f)
			runtime.UnlockOSThread()
			close(locked)
			return
		}
		close(locked)
		pin(cpus)
		f()
	}()
	<-locked
}

// runPinned is goPinned that waits for f.
func runPinned(cpus []int, f func()) {
	done := make(chan struct{})
	goPinned(cpus, func() {
		defer close(done)
		f()
	})
	<-done
}

func currentCPU() int {
	var cpu uint32
	_, _, _ = unix.RawSyscall(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&cpu)), 0, 0)
	return int(cpu)
}

// yieldCore lets another thread have this core, if one is waiting for it.
func yieldCore() { _, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0) }

// An alarm is a futex. A channel would wake a locked thread in two steps, by
// way of another thread that first has to find a core.
type alarm struct{}

const (
	futexWaitPrivate = 128
	futexWakePrivate = 129
)

func newAlarm() alarm { return alarm{} }

// block sleeps while the word is 1, and may return early. An ordinary system
// call would keep its P from other goroutines until the runtime noticed, up to
// 20 ms later. The stack must not grow between the runtime's two calls.
//
//go:nosplit
//go:norace
func (alarm) block(word *atomic.Uint32) {
	entersyscallblock()
	_, _, _ = syscall.RawSyscall6(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWaitPrivate, 1, 0, 0, 0)
	exitsyscall()
}

func (alarm) ring(word *atomic.Uint32) {
	_, _, _ = unix.RawSyscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(word)), futexWakePrivate, 1)
}

// The runtime keeps these two open to other packages (go.dev/issue/67401).

//go:linkname entersyscallblock runtime.entersyscallblock
func entersyscallblock()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()
