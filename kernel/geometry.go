package kernel

import (
	"errors"
	"fmt"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/backend"
	"github.com/anywarp/anywarp/internal/compiler/ir"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/simt"
)

const (
	overThreads = engine.OverThreads
	// overWaves is how many times an Over launch fills the device at most. More
	// blocks even out uneven work; fewer save each thread's start.
	overWaves = 16
)

// A Geometry says how many threads run a kernel.
type Geometry struct {
	_               [0]func() // not comparable, so that it may come to hold anything
	over            bool
	items           int
	blocks, threads simt.Dim
	sharedBytes     int
	err             error
}

// Over lets the device choose the threads, for about as many items as the
// product of the sizes. The kernel shares out its work with simt.Thread.Each,
// Each2 or Each3, and uses no positions, barriers, shared memory or warp
// operations. This is the fast kind of launch on the host.
func Over(sizes ...int) Geometry {
	return Geometry{over: true, items: layout.Shape(sizes).Size(), err: layout.Shape(sizes).Check()}
}

// Grid runs exactly the given number of blocks, of the given number of threads.
// A kernel is compiled for each size of block.
func Grid(blocks, threads int) Geometry {
	return Grid3(simt.Dim{X: blocks, Y: 1, Z: 1}, simt.Dim{X: threads, Y: 1, Z: 1})
}

// Grid3 is [Grid] in three dimensions. An axis that is not used has size 1.
func Grid3(blocks, threads simt.Dim) Geometry { return Geometry{blocks: blocks, threads: threads} }

// Shared gives each block so many bytes of dynamic shared memory, which CUDA C++ declares as
// extern __shared__. It may be as much as the device has, which can be more than 48 KB.
func (g Geometry) Shared(bytes int) Geometry {
	if g.sharedBytes = bytes; bytes < 0 {
		g.err = fmt.Errorf("a block cannot have %d bytes of shared memory", bytes)
	}
	return g
}

// maxDepth is the most threads along Z in a block, on every GPU.
const maxDepth = 64

// resolve returns the shapes of the grid, which may be empty, and of a block.
func (g Geometry) resolve(info *backend.Info) (grid, block [3]int, err error) {
	if g.over {
		// One block runs even for no items, as Each may be given another count.
		blocks := min(arith.CeilDiv(g.items, overThreads), overWaves*info.Units*info.UnitThreads/overThreads)
		return [3]int{max(blocks, 1), 1, 1}, [3]int{overThreads, 1, 1}, g.err
	}
	grid, block = [3]int{g.blocks.X, g.blocks.Y, g.blocks.Z}, [3]int{g.threads.X, g.threads.Y, g.threads.Z}
	switch most := info.BlockThreads; {
	case g.err != nil:
		err = g.err
	case min(block[0], block[1], block[2], grid[1], grid[2]) < 1 || grid[0] < 0:
		err = fmt.Errorf("%v blocks of %v threads is not a grid; each size must be at least 1", shapeOf(grid), shapeOf(block))
	case max(block[0], block[1]) > most || block[2] > maxDepth || block[0]*block[1]*block[2] > most:
		err = fmt.Errorf("a block of %v threads is too large; this device allows %d in all, and %d along Z", shapeOf(block), most, maxDepth)
	}
	return grid, block, err
}

// shapeOf copies, which keeps a launch that has no error off the heap.
func shapeOf(sizes [3]int) layout.Shape { return layout.Shape{sizes[0], sizes[1], sizes[2]} }

// admits refuses a kernel whose result would depend on what Over chose.
func (g Geometry) admits(k *ir.Kernel) error {
	const advice = "so it needs an exact geometry; launch it with Grid"
	switch uses := k.Uses; {
	case g.sharedBytes != 0:
		return errors.New("dynamic shared memory is for CUDA C++; a kernel in Go calls simt.Shared")
	case !g.over:
	case uses.Cooperation.IsValid():
		return fmt.Errorf("it uses a barrier, shared memory or a warp operation at %s, %s", uses.Cooperation, advice)
	case uses.Position.IsValid():
		return fmt.Errorf("it asks for its position at %s, %s", uses.Position, advice)
	case !uses.Each.IsValid():
		return errors.New("it never calls Each, " + advice)
	}
	return nil
}
