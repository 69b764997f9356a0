package qgemm

import (
	"unsafe"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/quant"
	"github.com/anywarp/anywarp/internal/simd"
)

// These, and the shape of Sums, agree with package simd's generator, which writes the assembly.
const (
	maxDepth = 256
	// A strip is 128 vectors of weights, one of their scales, and room for 32 that unpacking needs.
	stripBytes = (128 + 1 + 32) * 64
	// A tile takes this many steps ahead for each strip of its panel, as does the unpacking of a strip.
	stepsPerStrip = 16
)

// A kernel multiplies by one format, a block of depth columns at a time.
type kernel struct {
	depth  int
	record int // the bytes of one token's block
	lanes  int // the rows in a strip
	strips int // in a panel

	pack   func(record unsafe.Pointer, x *float32)
	unpack func(strip, block unsafe.Pointer, stride int, ahead *lookahead)
	tiles  []tile // by height, from 1

	few *kernel // if not nil, it is faster for fewTokens or less
}

// Up to so many tokens, what AMX saves does not pay for making bfloat16s of quantised weights.
const fewTokens = 16

// A tile adds to sums the product of a panel and count times height records.
type tile func(sums, panel, records unsafe.Pointer, height, count int, ahead *lookahead)

// A lookahead brings weights into the cache while those before them are multiplied. It
// fetches four streams, since one cannot keep memory busy.
type lookahead struct {
	at           uintptr
	stride, step int // to the next stream, and along each
}

// lookAhead returns the lookahead that covers some weights in so many steps.
func lookAhead(weights []byte, steps int) lookahead {
	stride := len(weights) / 4
	return lookahead{uintptr(unsafe.Pointer(&weights[0])), stride, arith.CeilDiv(stride, steps)}
}

func (k kernel) with(unpack func(strip, block unsafe.Pointer, stride int, ahead *lookahead)) kernel {
	k.unpack = unpack
	return k
}

// Kernels multiply by each format on one kind of processor.
type Kernels [quant.Q6K + 1]kernel

// For returns the Kernels of a variant. It fails only if the system refuses tiles that ANYWARP_CPU demands.
func For(set *simd.Set) (*Kernels, error) {
	tiles, err := set.ClaimTiles()
	if err != nil {
		return nil, err
	}
	k := new(Kernels)
	k.addGeneric()
	k.accelerate(set.Name, tiles)
	return k, nil
}
