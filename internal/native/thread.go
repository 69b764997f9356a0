// Package native runs the threads of a kernel as ordinary Go code.
package native

// WarpSize is the number of lanes in a native warp.
const WarpSize = 32

// A Thread is the native side of a simt.Thread. The zero Thread is alone in
// its launch.
type Thread struct{ lane *lane }

// A lane runs one thread after another, so a Thread is valid only until its
// kernel returns.
type lane struct {
	index      [3]int
	block      *block
	*coroutine // nil unless the block's threads cooperate
}

// A block is what its threads have in common. Each core has one, which it
// moves from place to place in the grid.
type block struct {
	position, size, grid [3]int
	warpSize             int
	chunked              bool  // Share deals out contiguous runs
	shared               []any // the slice that each call of Shared returns
}

var (
	single = [3]int{1, 1, 1}
	alone  = lane{block: &block{size: single, grid: single, warpSize: WarpSize}}
)

func (t Thread) state() *lane {
	if t.lane == nil {
		return &alone
	}
	return t.lane
}

// Index returns the thread's position in its block.
func (t Thread) Index() [3]int { return t.state().index }

// Block returns the block's position in the grid.
func (t Thread) Block() [3]int { return t.state().block.position }

// BlockSize returns the shape of a block.
func (t Thread) BlockSize() [3]int { return t.state().block.size }

// Blocks returns the shape of the grid.
func (t Thread) Blocks() [3]int { return t.state().block.grid }

// WarpSize returns the number of lanes in a warp.
func (t Thread) WarpSize() int { return t.state().block.warpSize }

// Share returns this thread's part of 0 to n-1. In an exact grid it is the part
// that the thread would get on a GPU.
func (t Thread) Share(n int) (first, end, step int) {
	l := t.state()
	b := l.block
	if b.chunked {
		chunk, chunks := b.position[0], b.grid[0]
		each, spare := max(n, 0)/chunks, max(n, 0)%chunks
		return chunk*each + min(chunk, spare), (chunk+1)*each + min(chunk+1, spare), 1
	}
	threads := volume(b.size)
	return flatten(b.position, b.grid)*threads + flatten(l.index, b.size), n, volume(b.grid) * threads
}

func volume(size [3]int) int { return size[0] * size[1] * size[2] }

func flatten(at, size [3]int) int { return at[0] + size[0]*(at[1]+size[1]*at[2]) }

func unflatten(i int, size [3]int) [3]int {
	return [3]int{i % size[0], i / size[0] % size[1], i / size[0] / size[1]}
}
