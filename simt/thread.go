package simt

import "iter"

// A Dim is a position or a size in three dimensions. X varies fastest.
type Dim struct{ X, Y, Z int }

// Index returns the thread's number within its block.
func (t Thread) Index() int { return t.Index3().within(t.BlockSize3()) }

// Block returns the block's number within the grid.
func (t Thread) Block() int { return t.Block3().within(t.Blocks3()) }

// Global returns the thread's number within the grid.
func (t Thread) Global() int { return t.Block()*t.BlockSize() + t.Index() }

// BlockSize returns the number of threads in a block.
func (t Thread) BlockSize() int { return t.BlockSize3().volume() }

// Blocks returns the number of blocks in the grid.
func (t Thread) Blocks() int { return t.Blocks3().volume() }

// Index3 returns the thread's position within its block.
func (t Thread) Index3() Dim { return dim(t.index()) }

// Block3 returns the block's position within the grid.
func (t Thread) Block3() Dim { return dim(t.block()) }

// BlockSize3 returns the shape of a block, in threads.
func (t Thread) BlockSize3() Dim { return dim(t.blockSize()) }

// Blocks3 returns the shape of the grid, in blocks.
func (t Thread) Blocks3() Dim { return dim(t.blocks()) }

func dim(axes [3]int) Dim         { return Dim{axes[0], axes[1], axes[2]} }
func (d Dim) within(size Dim) int { return d.X + size.X*(d.Y+size.Y*d.Z) }
func (d Dim) volume() int         { return d.X * d.Y * d.Z }

// Each yields this thread's share of 0 to n-1, so that the launch as a whole
// visits every number once. On a GPU, neighbouring threads get neighbouring
// numbers; on the host, each core gets one contiguous run.
func (t Thread) Each(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, end, step := t.share(n); i < end; i += step {
			if !yield(i) {
				return
			}
		}
	}
}

// Each2 is [Thread.Each] over the rows and columns of a matrix. The column
// varies fastest.
func (t Thread) Each2(rows, columns int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		i, end, step := t.share(max(rows, 0) * max(columns, 0))
		for row, column := 0, i; i < end; i, column = i+step, column+step {
			if column >= columns {
				skipped := column / columns
				row, column = row+skipped, column-skipped*columns
			}
			if !yield(row, column) {
				return
			}
		}
	}
}

// Each3 is [Thread.Each] over the positions in a box.
func (t Thread) Each3(size Dim) iter.Seq[Dim] {
	return func(yield func(Dim) bool) {
		for row, x := range t.Each2(max(size.Z, 0)*max(size.Y, 0), size.X) {
			z := row / size.Y
			if !yield(Dim{x, row - z*size.Y, z}) {
				return
			}
		}
	}
}

// Shared returns n elements that all threads of the block share. Their
// contents start undefined, and must be written before they are read. The length
// must be known when the kernel is compiled: constants, the block size and the
// warp size are. The call must lie outside every loop and branch.
func Shared[T any](t Thread, n int) []T { return shared[T](t, n) }

// Sync waits for the rest of the block. What any of its threads wrote before
// the call, or before returning, all of them see after it.
func (t Thread) Sync() { t.barrier() }

// Fence lets an atomic hand data to any thread of the device. The sender writes,
// fences, and then changes a word with an atomic. The receiver sees that change
// in an atomic's result, fences, and then reads.
//
// One thread can send for its block after a [Thread.Sync], or receive for it
// before one. [Thread.SyncWarp] does the same for a warp.
func (t Thread) Fence() { t.fence() }
