package simd

import (
	"sync"
	"syscall"
	"unsafe"
)

const (
	// Requests of arch_prctl.
	getSupportedState = 0x1021
	requestState      = 0x1023

	// Bits of XCR0, the register that lists the state that the kernel saves for a thread.
	tileConfig = 17
	tileData   = 18
)

// systemHasTiles reports whether the kernel has enabled the tiles in XCR0 and can grant them.
// It asks the kernel, because a sandbox may show the bits and yet know of no way to grant them.
func systemHasTiles() bool {
	const both = 1<<tileConfig | 1<<tileData
	var enabled uint64
	_, _, errno := syscall.RawSyscall(syscall.SYS_ARCH_PRCTL, getSupportedState, uintptr(unsafe.Pointer(&enabled)), 0)
	return errno == 0 && enabled&both == both
}

// requestTiles gets them for every thread, present and future.
// Linux refuses if one has a signal stack that is too small to hold them.
var requestTiles = sync.OnceValue(func() error {
	if _, _, errno := syscall.Syscall(syscall.SYS_ARCH_PRCTL, requestState, tileData, 0); errno != 0 {
		return errno
	}
	return nil
})
