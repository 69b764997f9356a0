// Package convergetest checks the promise of package converge.
package convergetest

import (
	"errors"
	"slices"

	"github.com/anywarp/anywarp/internal/compiler/converge"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/compiler/opt"
)

// EveryOptions holds each combination of options.
var EveryOptions = []converge.Options{{}, {WarpsAlone: true}, {WholeWarps: true}, {WarpsAlone: true, WholeWarps: true}}

// Count returns how many of the instructions, and of those in them, have one of the ops.
func Count(instrs []*ir.Instr, ops ...ir.Op) (n int) {
	for in := range (&ir.Region{Instrs: instrs}).All() {
		if slices.Contains(ops, in.Op) {
			n++
		}
	}
	return n
}

// Witnessed converges a kernel. The simulator does not wait for threads that
// have gone, so the result also proves that none did: each thread keeps a digest
// of the operations that it reaches, and faults if its neighbours' differ.
func Witnessed(source *ir.Kernel, o converge.Options) (*ir.Kernel, error) {
	before := source.String()
	k := new(*converge.Kernel(source, o))
	if source.String() != before {
		return nil, errors.New("the source kernel changed")
	}
	if err := k.Verify(); err != nil {
		return nil, err
	}
	end := len(k.Body.Instrs)
	for end > 0 && Count(k.Body.Instrs[end-1:end], ir.Barrier, ir.WarpBarrier, ir.Shuffle, ir.Ballot) == 0 {
		end--
	}
	switch {
	case end == 0:
		return k, nil
	case Count(k.Body.Instrs[:end], ir.Return, ir.Check) > 0:
		return nil, errors.New("a thread can leave before the last collective operation")
	case o.WholeWarps && (k.Block[0] != k.Threads() || k.Threads()%k.WarpSize != 0):
		return nil, errors.New("the block is not a row of whole warps")
	}

	c, old := ir.NewCopier(&k.Func, nil)
	digests := c.Append(&ir.Instr{Op: ir.Local, Imm: 16}, ir.Ptr)[0] // the block's, then the warp's
	c.Store(digests, ir.Int(0))
	c.Store(c.Offset(digests, 8), ir.Int(0))
	operations := 0
	c.Replace = func(in *ir.Instr, _ []*ir.Value) ([]*ir.Value, bool) {
		if in.Op.IsCollective() {
			digest := digests
			if o.WarpsAlone && in.Op != ir.Barrier {
				digest = c.Offset(digests, 8)
			}
			operations++
			c.Store(digest, c.Op(ir.Add, c.Op(ir.Mul, c.Load(ir.I64, digest), ir.Int(1_000_003)), ir.Int(operations)))
		}
		return nil, false
	}
	c.Copy(old.Instrs[:end]...)
	for i, group := range []int{k.Threads(), k.WarpSize} {
		compareWithin(k, c.Builder, group, c.Load(ir.I64, c.Offset(digests, 8*i)))
	}
	c.Copy(old.Instrs[end:]...)
	opt.Tidy(&k.Func)
	return k, k.Verify()
}

// compareWithin faults unless each group of threads agrees on a value.
func compareWithin(k *ir.Kernel, b *ir.Builder, group int, v *ir.Value) {
	thread := ThreadNumber(b, k.Block)
	board := b.Append(&ir.Instr{Op: ir.Shared, Imm: 8 * k.Threads()}, ir.Ptr)[0]
	b.Append(&ir.Instr{Op: ir.Store, Space: ir.SharedSpace, Args: []*ir.Value{b.Element(board, thread, 8), v}})
	b.Append(&ir.Instr{Op: ir.Barrier})
	leader := b.Op(ir.Sub, thread, b.Op(ir.Rem, thread, ir.Int(group)))
	want := b.Append(&ir.Instr{Op: ir.Load, Space: ir.SharedSpace, Args: []*ir.Value{b.Element(board, leader, 8)}}, ir.I64)[0]
	site := ir.Site{Pos: ir.Pos{File: "threads reached different operations", Line: group}}
	b.Append(&ir.Instr{Op: ir.Check, Site: &site, Imm: len(k.Sites), Args: []*ir.Value{b.Op(ir.Eq, v, want), thread, leader}})
	k.Sites = append(slices.Clip(k.Sites), site)
}

// ThreadNumber returns the thread's number within its block, as an I64.
func ThreadNumber(b *ir.Builder, shape [3]int) *ir.Value {
	number := ir.Int(0)
	for axis, size := range slices.Backward(shape[:]) {
		if size > 1 {
			number = b.Op(ir.Add, b.Op(ir.Mul, number, ir.Int(size)), b.Convert(ir.I64, b.Pure(ir.ThreadIndex, ir.U32, axis)))
		}
	}
	return number
}
