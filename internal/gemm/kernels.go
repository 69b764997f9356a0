package gemm

import (
	"fmt"
	"math"
	"slices"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/dtype"
)

// A kernel is a method with one size of tile.
type kernel struct {
	method        Method
	rows, columns int
	// rate is how many multiplications a unit did in a cycle on an H100, for a large problem in float32, or else in halves.
	rate float64
	// resident is how many blocks fit on a unit, if their sums are 4 bytes each.
	resident int
}

var kernels = []kernel{
	{Tiles, 128, 256, 102, 1}, {Tiles, 128, 128, 86, 1}, {Tiles, 64, 64, 78, 3}, {Tiles, 32, 32, 38, 4}, {Tiles, 16, 128, 39, 3}, {Tiles, 128, 16, 34, 3},
	{Warps, 128, 128, 430, 2}, {Warps, 64, 64, 185, 3}, {Warps, 32, 128, 180, 2}, {Warps, 128, 32, 143, 2},
	{Async, 128, 256, 1600, 1}, {Async, 128, 128, 1240, 1}, {Async, 128, 64, 760, 1},
}

func (k kernel) plan(parts int) Plan { return Plan{k.method, k.rows, k.columns, parts} }

func (p Plan) kernel() (kernel, bool) {
	i := slices.IndexFunc(kernels, func(k kernel) bool { return k.plan(p.Parts) == p })
	return kernels[max(i, 0)], i >= 0
}

// SlabDepth returns how much of the depth a block takes at a time.
func (p Plan) SlabDepth(t dtype.Type) int {
	switch p.Method {
	case Tiles:
		if p.Rows*p.Columns <= 64*64 && t.Size() < 8 {
			return 16
		}
		return 8
	case Warps:
		return 64 / t.Size()
	}
	return ir.SquareSide
}

// Resident returns how many blocks should fit on a unit.
func (p Plan) Resident(t dtype.Type) int {
	k, _ := p.kernel()
	if t.Size() == 8 {
		return (k.resident + 1) / 2
	}
	return k.resident
}

// PartDepth returns how much of the depth each of some parts takes: whole slabs, of any kernel.
func PartDepth(depth, parts int) int {
	return arith.RoundUp(arith.CeilDiv(depth, parts), ir.SquareSide)
}

// Check returns why a device cannot solve a problem by a plan of our own, or nil.
func (p Plan) Check(info *backend.Info, problem Problem) error {
	if reason := p.obstacle(info, problem); reason != "" {
		return fmt.Errorf("plan %s does not suit this product on %s: %s; those that do include %v", p, info.Name, reason, Candidates(info, problem))
	}
	return nil
}

func (p Plan) obstacle(info *backend.Info, problem Problem) string {
	_, exists := p.kernel()
	switch {
	case p.Method == Dots && problem.Groups > 0:
		return "it takes no groups"
	case p.Method == Dots, p.Method == Host && info.Native:
		return ""
	case p.Method == Host, info.Native:
		return "it is for another kind of device"
	case !exists:
		return "there is no kernel with such tiles"
	case problem.Depth == 0:
		return "there is nothing to multiply"
	}
	return p.kernelObstacle(info, problem)
}

func (p Plan) kernelObstacle(info *backend.Info, problem Problem) string {
	t, needs := problem.Type, ir.Units(0)
	switch {
	case p.Method == Async && t.IsHalf():
		needs = ir.GroupHalves
	case p.Method == Warps && t.IsHalf():
		needs = ir.WarpHalves
	case p.Method == Warps && (t == dtype.Int8 || problem.TF32):
		needs = ir.WarpOthers
	case p.Method != Tiles:
		return "it does not take this type"
	}
	const tooLong = math.MaxInt32 / 2 // for the copy engine's coordinates
	switch {
	case needs&^info.MatrixUnits != 0:
		return "the device lacks such matrix units"
	case p.Method != Async && p.sharedBytes(t) > info.SharedBytes:
		return "its slabs need too much shared memory"
	// The widest tiles fill all of a thread's registers, and fit only on the GPUs that have these units.
	case p.Columns > 128 && (t.Size() == 8 || info.MatrixUnits&ir.WarpOthers == 0):
		return "its tiles need too many registers"
	case p.Method != Async:
	case problem.A == Irregular, problem.B == Irregular, problem.Groups > 0 && problem.A == AcrossLines:
		return "it needs factors whose rows or columns are contiguous, and start on 16-byte boundaries"
	case max(problem.Rows, problem.Columns, problem.Depth) > tooLong:
		return "a side is too long"
	}
	return ""
}

// sharedBytes returns what two slabs take, with any padding.
func (p Plan) sharedBytes(t dtype.Type) int {
	if p.Method == Warps {
		return 2 * p.SlabDepth(t) * (p.Rows + p.Columns + 1) * t.Size()
	}
	return 2 * p.SlabDepth(t) * ((p.Rows+p.Columns)*SumType(t).Size() + 32)
}
