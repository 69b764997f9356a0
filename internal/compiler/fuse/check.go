package fuse

import (
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/compiler/loader"
	"github.com/anywarp/anywarp/internal/formula"
)

// Check returns the reason why a user's function cannot run on devices, if any.
func Check(fn any) error {
	_, err := compile(loader.Ref{Value: fn})
	return err
}

// CanFault reports whether a formula calls a user's function that may fault.
func CanFault(f formula.Formula) bool {
	return calls(f, func(callee function) bool { return callee.canFault })
}

// TakesAnyInput reports whether a formula surely ends, and without a fault, even on values that
// the user never meant it for. That holds unless it calls a function that may fault or has a loop.
func TakesAnyInput(f formula.Formula) bool {
	return !calls(f, func(callee function) bool { return callee.canFault || callee.loops })
}

// calls reports whether a formula calls a function of some kind, or one that does not compile.
func calls(f formula.Formula, isOfKind func(function) bool) bool {
	for _, step := range f {
		if step.Op != formula.Call {
			continue
		}
		if callee, err := compile(loader.Ref{Value: step.Func.Value}); err != nil || isOfKind(callee) {
			return true
		}
	}
	return false
}

func hasUntrustedCheck(f *ir.Func) bool {
	for in := range f.Body.All() {
		if in.Op == ir.Check && !in.Site.Trusted {
			return true
		}
	}
	return false
}

// hasLoop leaves aside the functions that f calls out of line, which are ours.
func hasLoop(f *ir.Func) bool {
	for in := range f.Body.All() {
		if in.Op == ir.Loop {
			return true
		}
	}
	return false
}
