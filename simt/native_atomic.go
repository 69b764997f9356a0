//go:build !anywarp_device

package simt

import (
	"sync/atomic"
	"unsafe"
)

func atomicLoad[T Word](p *T) T {
	if unsafe.Sizeof(*p) == 4 {
		return bitcast[T](atomic.LoadUint32((*uint32)(unsafe.Pointer(p))))
	}
	return bitcast[T](atomic.LoadUint64((*uint64)(unsafe.Pointer(p))))
}

func atomicCompareSwap[T Word](p *T, expected, v T) T {
	return update(p, func(old T) T {
		if sameBits(old, expected) {
			return v
		}
		return old
	})
}

func atomicSwap[T Word](p *T, v T) T       { return update(p, func(T) T { return v }) }
func atomicAdd[T Word](p *T, v T) T        { return update(p, func(old T) T { return old + v }) }
func atomicMin[T IntegerWord](p *T, v T) T { return update(p, func(old T) T { return min(old, v) }) }
func atomicMax[T IntegerWord](p *T, v T) T { return update(p, func(old T) T { return max(old, v) }) }
func atomicAnd[T IntegerWord](p *T, v T) T { return update(p, func(old T) T { return old & v }) }
func atomicOr[T IntegerWord](p *T, v T) T  { return update(p, func(old T) T { return old | v }) }
func atomicXor[T IntegerWord](p *T, v T) T { return update(p, func(old T) T { return old ^ v }) }

// update atomically replaces *p with next(*p), and returns the old value.
func update[T Word](p *T, next func(old T) T) T {
	for {
		if old := atomicLoad(p); replace(p, old, next(old)) {
			return old
		}
	}
}

func replace[T Word](p *T, old, v T) bool {
	if unsafe.Sizeof(v) == 4 {
		return atomic.CompareAndSwapUint32((*uint32)(unsafe.Pointer(p)), bitcast[uint32](old), bitcast[uint32](v))
	}
	return atomic.CompareAndSwapUint64((*uint64)(unsafe.Pointer(p)), bitcast[uint64](old), bitcast[uint64](v))
}

func sameBits[T Word](x, y T) bool {
	if unsafe.Sizeof(x) == 4 {
		return bitcast[uint32](x) == bitcast[uint32](y)
	}
	return bitcast[uint64](x) == bitcast[uint64](y)
}

func bitcast[To, From Word](v From) To { return *(*To)(unsafe.Pointer(&v)) }
