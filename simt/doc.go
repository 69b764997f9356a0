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
// [Thread.Sync], and every such thread of a warp the same warp operation, in the
// same iteration of any loop. Threads that have returned are not waited for.
//
// When two threads access the same bytes and one of them writes, something must
// order the two: [Thread.Sync], [Thread.SyncWarp], or [Thread.Fence] with
// atomics. Shuffles, ballots and running in lockstep order nothing. Two atomics
// need no order, and nor do two plain writes of the same value.
//
// A device may run blocks one at a time in any order, and likewise a block's
// threads between barriers. So a thread must not spin on a value that another
// thread of its block has yet to write, and may spin on another block only if
// that is sure to have started, as one that took an earlier ticket from an
// atomic counter is.
//
// The devices sim32 and sim64 check these rules, and package kerneltest runs a
// kernel on them from a test.
package simt
