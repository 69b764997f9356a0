package qgemm

import (
	"unsafe"

	"github.com/anywarp/anywarp/internal/quant"
)

// In Go, a record is plain floats, and a strip is four rows of them.
type (
	floatBlock [maxDepth]float32
	floatStrip [4]floatBlock
)

func (k *Kernels) addGeneric() {
	floats := kernel{
		depth: maxDepth, record: 4 * maxDepth, lanes: len(floatStrip{}), strips: 1,
		pack:  func(record unsafe.Pointer, x *float32) { *(*floatBlock)(record) = *(*floatBlock)(unsafe.Pointer(x)) },
		tiles: []tile{floatTiles},
	}
	for _, f := range quant.Formats {
		k[f] = floats.with(func(strip, block unsafe.Pointer, stride int, _ *lookahead) {
			rows := (*floatStrip)(strip)
			for r := range rows {
				f.Dequantise(rows[r][:], unsafe.Slice((*byte)(unsafe.Add(block, r*stride)), f.Bytes(maxDepth)))
			}
		})
	}
}

// floatTiles sums even and odd columns apart, which gives the processor eight sums to work on.
func floatTiles(sums, panel, records unsafe.Pointer, _, count int, _ *lookahead) {
	w, tokens := (*floatStrip)(panel), unsafe.Slice((*floatBlock)(records), count)
	for t := range tokens {
		x := &tokens[t]
		var a, b, c, d, e, f, g, h float32
		for i := 0; i < maxDepth-1; i += 2 {
			even, odd := x[i], x[i+1]
			a, b, c, d = a+w[0][i]*even, b+w[1][i]*even, c+w[2][i]*even, d+w[3][i]*even
			e, f, g, h = e+w[0][i+1]*odd, f+w[1][i+1]*odd, g+w[2][i+1]*odd, h+w[3][i+1]*odd
		}
		out := (*[4]float32)(unsafe.Add(sums, uintptr(t)*unsafe.Sizeof(Sums{}[0])))
		out[0], out[1], out[2], out[3] = out[0]+(a+e), out[1]+(b+f), out[2]+(c+g), out[3]+(d+h)
	}
}
