//go:build !nogpu && (linux || windows) && (amd64 || arm64)

package dylib

import "github.com/ebitengine/purego"

// Unavailable says why this build cannot load libraries, or is nil if it can.
func Unavailable() error { return nil }

// Call calls a C function whose arguments are integers and pointers. A pointer
// must be converted to uintptr within the argument list: the directive then
// keeps its target alive, and off the stack, which could move. A function that
// passes its arguments on to Call needs the directive too.
//
//go:uintptrescapes
func Call(function uintptr, args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(function, args...)
	return result
}

// Callback returns a C function that calls f, which takes uintptrs and returns
// one. A process can make only about 2,000, and can never free one.
func Callback(f any) uintptr { return purego.NewCallback(f) }
