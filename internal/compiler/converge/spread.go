package converge

import (
	"slices"

	"github.com/anywarp/anywarp/internal/compiler/ir"
)

// A spread says how far the threads of a block may disagree, on a value or on
// where to go. Idle threads count: they compute whatever the block steers by.
type spread uint8

const (
	uniform spread = iota
	perWarp        // the lanes of each warp agree
	varying
)

// spreadOf returns the spread of the results of an instruction with no regions.
// settled says that the thread has written nothing since a Barrier.
func (a *analysis) spreadOf(in *ir.Instr, settled bool) spread {
	of := uniform
	for _, arg := range in.Args {
		of = max(of, a.spreads[arg])
	}
	switch k := a.kernel; {
	case in.Op == ir.ThreadIndex && in.Imm > 0 && k.Block[0]%k.WarpSize == 0, in.Op == ir.Ballot:
		return perWarp
	case in.Op == ir.ThreadIndex, in.Op == ir.Local, in.Op.IsAtomic():
		return varying
	case a.ignoresLane(in):
		return perWarp
	case isHarmless(in):
		return of
	case !a.idlersMayFollow():
		return varying
	case in.Op == ir.Shuffle && k.Threads()%k.WarpSize == 0:
		return max(perWarp, a.spreads[in.Args[1]])
	case in.Op == ir.Shuffle, in.Op == ir.Load && !a.isSteady(in, settled):
		return varying
	}
	return of
}

// isHarmless reports whether any thread can run an instruction, on any arguments.
func isHarmless(in *ir.Instr) bool {
	return in.Op.IsPure() && !in.DividesIntegers() || in.Op.IsAllocation()
}

// isSteady reports whether threads that load from one address get one value.
// Only a race could make it otherwise, and polling a flag is not taken for one.
func (a *analysis) isSteady(load *ir.Instr, settled bool) bool {
	if load.Space != ir.GlobalSpace {
		return load.Space == ir.TableSpace || load.Space == ir.SharedSpace && settled
	}
	root := load.Args[0]
	for root.From(ir.PtrAdd) {
		root = root.Def.Args[0]
	}
	i := slices.Index(a.kernel.Body.Params, root)
	return i >= 0 && !a.kernel.Written[i]
}

// ignoresLane reports whether an instruction looks only at the part of a
// thread's number that its whole warp shares.
func (a *analysis) ignoresLane(in *ir.Instr) bool {
	if len(in.Args) != 2 {
		return false
	}
	x, y := in.Args[0], in.Args[1]
	switch in.Op {
	case ir.Shr:
		return a.countsLanes(x) && y.IsConst && uint64(a.kernel.WarpSize-1)>>y.Bits == 0
	case ir.And, ir.Lt:
		return a.countsLanes(x) && a.countsWarps(y)
	case ir.Le:
		return a.countsWarps(x) && a.countsLanes(y)
	}
	return false
}

// countsLanes reports whether v is the lane's number plus something that countsWarps.
func (a *analysis) countsLanes(v *ir.Value) bool {
	switch k := a.kernel; {
	case v.From(ir.ThreadIndex):
		return v.Def.Imm == 0 && (k.Block[0]%k.WarpSize == 0 || k.Block[0] == k.Threads())
	case v.From(ir.Convert):
		return v.Type.IsInteger() && a.countsLanes(v.Def.Args[0])
	case v.From(ir.Add):
		x, y := v.Def.Args[0], v.Def.Args[1]
		return a.countsWarps(y) && a.countsLanes(x) || a.countsWarps(x) && a.countsLanes(y)
	}
	return false
}

// countsWarps reports whether v is a multiple of the warp size, on which each warp agrees.
func (a *analysis) countsWarps(v *ir.Value) bool {
	switch {
	case !v.Type.IsInteger(), a.spreads[v] == varying:
		return false
	case v.From(ir.Mul):
		return a.countsWarps(v.Def.Args[1])
	}
	return v.IsConst && v.Bits%uint64(a.kernel.WarpSize) == 0
}
