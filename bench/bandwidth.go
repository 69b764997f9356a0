package main

import (
	"cmp"
	"slices"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/backend/worker"
	"github.com/anywarp/anywarp/internal/cores"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/simd"
)

// memoryBandwidth returns the GB/s of the fastest of many runs in which all
// cores stream through so many bytes of huge pages, with their widest loads.
func memoryBandwidth(bytes int, m method) (_ float64, err error) {
	const piece = 2 << 20
	pieces := arith.CeilDiv(bytes, piece)
	memory, err := worker.Alloc(pieces * piece)
	if err != nil {
		return 0, err
	}
	defer func() { err = cmp.Or(err, memory.Free()) }()
	stream := func(visit func(data []byte)) (time.Duration, error) {
		var taken atomic.Int64
		start := time.Now()
		err := cores.Shared().Run(func(int) {
			for i := int(taken.Add(1)); i <= pieces; i = int(taken.Add(1)) {
				visit(memory.Bytes()[(i-1)*piece:][:piece])
			}
		})
		return time.Since(start), err
	}
	// Pages that have never been written are all one page, which stays in the cache.
	if _, err := stream(func(data []byte) { clear(data) }); err != nil {
		return 0, err
	}

	sets := simd.Supported()
	sum, _ := sets[len(sets)-1].Reducer(formula.Sum, dtype.Uint64)
	times, err := sample(func() (time.Duration, error) {
		return stream(func(data []byte) {
			var total uint64
			sum.Fold(unsafe.Pointer(&total), unsafe.Pointer(&data[0]), 1, len(data)/8)
		})
	}, m.runs, m.warmUp+m.span)
	if err != nil {
		return 0, err
	}
	return float64(pieces*piece) / float64(max(slices.Min(times), 1)), nil
}
