// Package simt is what a kernel calls: its thread's position, shared memory,
// barriers, atomics, warp operations and float32 math.
//
// A kernel is an ordinary Go function whose first parameter is a [Thread].
// Package kernel launches it. Threads form blocks, which can share memory and
// wait for each other, and blocks form a grid. Consecutive threads of a block
// form warps, whose size depends on the device: ask [Thread.WarpSize], and
// never assume 32.
//
// Every thread of a block that is still running must reach the same
// [Thread.Sync], and every such thread of a warp the same warp operation.
// Threads that have returned are not waited for. A thread must not spin on a
// value that another thread of its block has yet to write.
package simt
