package hostgemm

import (
	"math/bits"

	"github.com/anywarp/anywarp/internal/arith"
)

// A method is a way through a product, and with it an order for each element's terms.
type method uint8

const (
	// packed copies a block of b into panels as wide as a tile, which stay in the
	// second-level cache while every row of a passes over them.
	packed method = iota
	// streamed is for few rows, which would not repay that. It reads some rows of b at a time, where they lie.
	streamed
	// dotted is for few columns. It takes inner products with the rows of a, where they lie.
	dotted
)

const (
	fewLines    = 8         // of a factor, for which the other is not worth packing
	dotPerLine  = 16        // the depth, for each of them, that repays adding up a vector's lanes
	smallBytes  = 32 << 10  // fit the first-level cache
	packedBytes = 512 << 10 // of a block of b
	packedDepth = 512
)

// choose returns the method for a block whose factors' elements have some size, and
// whether it is to be given the block mirrored.
func choose(b block, size int) (_ method, mirror bool) {
	dots := func(b *block) bool {
		liesAlongDepth := arith.Abs(b.a.Column) <= arith.Abs(b.a.Row) || b.rows == 1 && b.columns == 1
		return liesAlongDepth && b.columns <= fewLines && b.depth >= dotPerLine*b.columns
	}
	switch mirrored := b.mirrored(); {
	case b.rows >= b.columns && dots(&b):
		return dotted, false
	case dots(&mirrored):
		return dotted, true
	case b.columns == 1 && b.a.Row == size:
		return streamed, true
	case b.rows <= fewLines && b.b.Column == size:
		return streamed, false
	}
	return packed, false
}

// limits returns the most of a product that the method takes at once. It computes with elements of some size.
func (m method) limits(whole extent, size int) extent {
	var most extent
	switch m {
	case packed:
		most = extent{rows: 96, columns: packedBytes / packedDepth / size, depth: packedDepth}
	case streamed:
		// Prefetchers follow only so many rows at once, but short ones run together.
		most = extent{rows: fewLines, columns: 4096, depth: min(max(smallBytes/size/whole.columns, 16), packedDepth)}
	case dotted:
		// The columns take half of the first-level cache. Short rows go many at a time.
		depth := smallBytes / 2 / size >> bits.Len(uint(whole.columns-1))
		most = extent{rows: 4 * (smallBytes/4/size/min(depth, whole.depth) + 1), columns: fewLines, depth: depth}
	}
	most.count = 1 // unless whole products are small
	if whole.rows <= most.rows && whole.columns <= most.columns && whole.depth <= most.depth {
		most.count = max(smallBytes/size/((whole.rows+whole.columns)*whole.depth+whole.rows*whole.columns), 1)
	}
	return most
}

// leastTask returns the smallest piece of a product on which the method is efficient.
func (m method) leastTask() extent {
	return [...]extent{
		packed:   {rows: 96, columns: 128, depth: 2 * packedDepth},
		streamed: {rows: fewLines, columns: 2048, depth: 128},
		dotted:   {rows: 8, columns: fewLines, depth: 4096},
	}[m]
}
