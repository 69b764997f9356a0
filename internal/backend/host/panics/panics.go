// Package panics reports a panic in a user's Go code the way a device reports
// a fault, so that a program sees one kind of error wherever it runs.
package panics

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// Fault describes the panic that gave recovered. Call it from the deferred
// function, while the frames that panicked are still on the stack.
func Fault(kernel string, recovered any) *ir.Fault {
	message := fmt.Sprint(recovered)
	if _, ok := recovered.(runtime.Error); ok {
		message = strings.TrimPrefix(message, "runtime error: ")
		message = strings.TrimPrefix(message, "invalid memory address or ")
	}
	return &ir.Fault{Kernel: kernel, Pos: culprit(), Message: message}
}

// culprit returns the innermost line of the user's code that led to the panic.
func culprit() ir.Pos {
	var callers [64]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers[:])])
	panicked := false // frames above the panic belong to the deferred call
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if panicked && !isLibrary(frame.Function) && !strings.HasSuffix(frame.File, ".s") {
			return ir.Pos{File: frame.File, Line: frame.Line}
		}
		panicked = panicked || frame.Function == "runtime.gopanic"
	}
	return ir.Pos{}
}

// isLibrary reports whether a function panics on its caller's behalf.
func isLibrary(function string) bool {
	const module = "github.com/anywarp/anywarp/"
	for _, prefix := range []string{
		"runtime.", "internal/runtime/", "math/bits.", "sync/atomic.", module + "simt.", module + "internal/native.",
	} {
		if strings.HasPrefix(function, prefix) {
			return true
		}
	}
	return false
}
