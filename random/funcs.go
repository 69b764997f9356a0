package random

import (
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/kernels/philox"
)

var (
	positions = [...]*formula.Func{
		1: formula.Binary(philox.WordPosition),
		2: formula.Binary(philox.LongPosition),
		4: formula.Binary(philox.BlockPosition),
	}
	branch = formula.Binary(philox.Branch)
	scale  = formula.Binary(philox.Scale)

	word = byBlock(philox.Word, func(b philox.Block) [4]uint32 { return b })
	long = byBlock(philox.Long, func(b philox.Block) [4]uint64 { return [4]uint64{0: b.Long(0), 2: b.Long(2)} })

	lastLong = reader{formula.Binary(philox.LastLong), dtype.Uint64}

	normal32 = byBlock(philox.Normal32, func(b philox.Block) (normals [4]float32) {
		normals[0], normals[1] = b.NormalPair(0)
		normals[2], normals[3] = b.NormalPair(2)
		return normals
	})
	normal64 = byBlock(philox.Normal64, func(b philox.Block) [4]float64 { return [4]float64{0: b.Normal64(0), 2: b.Normal64(2)} })
)

// A reader is a function of a position in a stream, and the stream's key.
type reader struct {
	f      *formula.Func
	result dtype.Type
}

func (r reader) of(d draw) *graph.Node { return graph.Call(r.result, r.f, d.positions, d.key) }

// byBlock returns f as a reader. On the host it calls all instead, once for each run
// of positions in one block. That gives f's result for each of the block's words.
func byBlock[R any](f func(position int, key uint64) R, all func(philox.Block) [4]R) reader {
	r := reader{formula.Binary(f), dtype.For[R]()}
	r.f.Apply = func(out, x, y []byte) {
		results, keys := dtype.Elements[R](out), dtype.Elements[uint64](y)
		var (
			held  [4]R
			key   uint64
			block = -1
		)
		for i, position := range dtype.Elements[int](x)[:len(results)] {
			if position>>2 != block || keys[i] != key {
				block, key = position>>2, keys[i]
				held = all(philox.BlockOf(position, key))
			}
			results[i] = held[position&3]
		}
	}
	return r
}
