package hip

import (
	"unsafe"

	"github.com/anywarp/anywarp/internal/backend/driver"
)

// These are hipKernelNodeParams and hipMemsetParams. A test checks them against
// AMD's headers. ROCm 7's notes announce another order for the second, which the
// header has not taken up. A runtime that did would see elements of no size, and refuse.
type (
	kernelNode struct {
		block       [3]uint32
		_           uintptr
		function    uintptr
		grid        [3]uint32
		params      **uint64
		sharedBytes uint32
	}
	memsetNode struct {
		dst           uintptr
		elementSize   uint32
		height, pitch uintptr
		value         uint32
		width         uintptr
	}
)

// addNode names a kernel by its handle in a module. A runtime that takes only
// the address of a host function refuses that, and the steps are then relaunched.
func addNode(chain *driver.Chain, n driver.Node) error {
	switch {
	case n.Kernel != 0:
		node := kernelNode{function: n.Kernel, grid: n.Grid, block: n.Block, params: n.Params, sharedBytes: n.SharedBytes}
		return chain.Add(driver.GraphAddKernel, uintptr(unsafe.Pointer(&node)))
	case n.Src != 0:
		return chain.Add(driver.GraphAddCopy, n.Dst, n.Src, n.Bytes, deviceToDevice)
	}
	node := memsetNode{dst: n.Dst, elementSize: 1, width: n.Bytes, pitch: n.Bytes, height: 1}
	return chain.Add(driver.GraphAddSet, uintptr(unsafe.Pointer(&node)))
}
