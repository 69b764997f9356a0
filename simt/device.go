//go:build anywarp_device

package simt

// Only the kernel compiler reads this file, in place of the native ones. It
// supplies the functions that have no body.

type Thread struct{}

func (t Thread) index() [3]int
func (t Thread) block() [3]int
func (t Thread) blockSize() [3]int
func (t Thread) blocks() [3]int
func (t Thread) warpSize() int

func (t Thread) share(n int) (first, end, step int) {
	return t.Global(), n, t.Blocks() * t.BlockSize()
}

func (t Thread) barrier()
func (t Thread) warpBarrier()
func (t Thread) fence()
func (t Thread) ballot(vote bool) uint64
func shuffle[T any](t Thread, v T, lane int) T
func shared[T any](t Thread, n int) []T

func atomicLoad[T Word](p *T) T
func atomicSwap[T Word](p *T, v T) T
func atomicCompareSwap[T Word](p *T, expected, v T) T
func atomicAdd[T Word](p *T, v T) T
func atomicMin[T IntegerWord](p *T, v T) T
func atomicMax[T IntegerWord](p *T, v T) T
func atomicAnd[T IntegerWord](p *T, v T) T
func atomicOr[T IntegerWord](p *T, v T) T
func atomicXor[T IntegerWord](p *T, v T) T

func fma(x, y, z float32) float32
func toHalf(x float32) uint16
func fromHalf(bits uint16) float32
