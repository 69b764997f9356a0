// Package converge makes every thread reach every collective operation: barriers,
// shuffles and ballots.
//
// The kernel language promises that these do not wait for threads that have
// returned or faulted. OpenCL and HIP promise nothing unless all threads arrive.
// So a thread that would leave the others stays with them instead, idle: it
// notes where it was going, has no effects, and wakes when they get there.
//
// A kernel pays only for what it does:
//
//   - A branch or jump that all threads are proved to take together stays as it is.
//   - Any other is deferred, and code that an idle thread may pass is guarded. A
//     loop that threads leave one by one runs while a vote finds any still in it.
//   - Where threads that skip a barrier may access memory on their way out, each
//     barrier parks its threads until a vote finds no such stragglers, and the
//     whole kernel repeats until all have finished.
package converge

import (
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/compiler/opt"
)

// Options describes what a device demands.
type Options struct {
	// WarpsAlone says that a warp operation needs only its own warp to arrive.
	// Otherwise the whole block must.
	WarpsAlone bool
	// WholeWarps flattens the block to one axis, padded to whole warps. The
	// padding starts out finished.
	WholeWarps bool
}

// Kernel returns an optimised kernel with the same meaning and parameters, in
// which every thread of a block (or warp) reaches every collective operation
// together. Any Check or Return comes after the last of them. The result's Block
// and SharedBytes are what to launch with, and its Sites are k's.
//
// It does not change k, and returns k itself if that has no such operations.
func Kernel(k *ir.Kernel, o Options) *ir.Kernel {
	if !anyInstr(k.Body.Instrs, isCollective) {
		return k
	}
	k = prepare(k, o)
	if anyInstr(k.Body.Instrs, isCollective) {
		predicate(k, newPlan(k, o))
	}
	opt.Tidy(&k.Func)
	return k
}

func isCollective(in *ir.Instr) bool { return in.Op.IsCollective() }

func isBarrier(in *ir.Instr) bool { return in.Op == ir.Barrier || in.Op == ir.WarpBarrier }

// anyInstr reports whether a test holds for any of the instructions, or anything in them.
func anyInstr(instrs []*ir.Instr, test func(*ir.Instr) bool) bool {
	for in := range (&ir.Region{Instrs: instrs}).All() {
		if test(in) {
			return true
		}
	}
	return false
}

func u32(n int) *ir.Value { return ir.Const(ir.U32, uint64(n)) }
