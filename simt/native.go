//go:build !anywarp_device

package simt

import "github.com/anywarp/anywarp/internal/native"

// A Thread is one thread of a launch, and the first parameter of every kernel.
// The zero Thread is the only thread of its launch, so a test can call a
// kernel like any other function.
type Thread native.Thread

func (t Thread) index() [3]int     { return native.Thread(t).Index() }
func (t Thread) block() [3]int     { return native.Thread(t).Block() }
func (t Thread) blockSize() [3]int { return native.Thread(t).BlockSize() }
func (t Thread) blocks() [3]int    { return native.Thread(t).Blocks() }
func (t Thread) warpSize() int     { return native.Thread(t).WarpSize() }

func (t Thread) share(n int) (first, end, step int) { return native.Thread(t).Share(n) }

func (t Thread) barrier()                { native.Thread(t).Barrier() }
func (t Thread) warpBarrier()            { native.Thread(t).Ballot(false) }
func (t Thread) fence()                  {} // Go's atomics already order every access
func (t Thread) ballot(vote bool) uint64 { return native.Thread(t).Ballot(vote) }

func shuffle[T any](t Thread, v T, lane int) T { return native.Shuffle(native.Thread(t), v, lane) }
func shared[T any](t Thread, n int) []T        { return native.Shared[T](native.Thread(t), n) }
