package simt

// IntegerWord is any integer type that atomic operations accept.
type IntegerWord interface {
	~int32 | ~int64 | ~int | ~uint32 | ~uint64 | ~uint
}

// Word is any type that atomic operations accept. They work on elements of
// arrays and of shared memory, and order no other access: see [Thread.Fence].
type Word interface {
	IntegerWord | ~float32 | ~float64
}

// AtomicLoad returns *p, as some thread last wrote it.
func AtomicLoad[T Word](p *T) T { return atomicLoad(p) }

// AtomicStore sets *p to v.
func AtomicStore[T Word](p *T, v T) { atomicSwap(p, v) }

// AtomicSwap sets *p to v, and returns the old value.
func AtomicSwap[T Word](p *T, v T) T { return atomicSwap(p, v) }

// AtomicCompareSwap sets *p to v if it has the same bits as expected. Either
// way, it returns the old value.
func AtomicCompareSwap[T Word](p *T, expected, v T) T { return atomicCompareSwap(p, expected, v) }

// AtomicAdd adds v to *p, and returns the old value. The rounding of a float
// total depends on the order in which threads arrive, and a GPU may treat
// float32 denormals as zero here.
func AtomicAdd[T Word](p *T, v T) T { return atomicAdd(p, v) }

// AtomicMin lowers *p to v if v is less, and returns the old value.
func AtomicMin[T IntegerWord](p *T, v T) T { return atomicMin(p, v) }

// AtomicMax raises *p to v if v is greater, and returns the old value.
func AtomicMax[T IntegerWord](p *T, v T) T { return atomicMax(p, v) }

// AtomicAnd sets *p to *p & v, and returns the old value.
func AtomicAnd[T IntegerWord](p *T, v T) T { return atomicAnd(p, v) }

// AtomicOr sets *p to *p | v, and returns the old value.
func AtomicOr[T IntegerWord](p *T, v T) T { return atomicOr(p, v) }

// AtomicXor sets *p to *p ^ v, and returns the old value.
func AtomicXor[T IntegerWord](p *T, v T) T { return atomicXor(p, v) }
