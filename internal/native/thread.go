// Package native runs the threads of a kernel as ordinary Go code.
package native

// WarpSize is the number of lanes in a native warp.
const WarpSize = 32

// A Thread is the native side of a simt.Thread. The zero Thread is alone in
// its launch.
type Thread struct{}

func (t Thread) Index() [3]int                      { return [3]int{} }
func (t Thread) Block() [3]int                      { return [3]int{} }
func (t Thread) BlockSize() [3]int                  { return [3]int{1, 1, 1} }
func (t Thread) Blocks() [3]int                     { return [3]int{1, 1, 1} }
func (t Thread) Share(n int) (first, end, step int) { return 0, n, 1 }
func (t Thread) Barrier()                           {}
func (t Thread) Ballot(vote bool) uint64            { return 0 }
func Shuffle[T any](t Thread, v T, lane int) T      { return v }
func Shared[T any](t Thread, n int) []T             { return make([]T, n) }
