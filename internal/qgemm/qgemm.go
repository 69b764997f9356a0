// Package qgemm multiplies a matrix of weights, as a model file stores it, by many tokens.
//
// Weights are unpacked a panel at a time, into the first cache, and transposed on the way so that
// each row has a lane of a vector. A token's values are then broadcast, and so any number of
// tokens keeps every lane busy. What they are unpacked to depends on the processor:
//
//   - Quantised weights become 13-bit integers, with one scale for 256, and meet tokens of 12 to 16 bits.
//   - With AMX and more than a few tokens, they become bfloat16s instead. Those, and BF16 weights,
//     meet each value as a high and a low bfloat16, which keep 16 of its bits. (Without the tiles,
//     that would take VDPBF16PS as many instructions as float32 takes.)
//   - All else is float32.
package qgemm

import (
	"unsafe"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/quant"
)

// The largest product.
const (
	MaxTokens = 64
	MaxRows   = 256
)

// Sums holds a product, by token and row. The spare columns keep tokens in different sets of the cache.
type Sums [MaxTokens][MaxRows + 16]float32

// A Multiplier holds some tokens, and the memory that one thread needs to multiply by them.
type Multiplier struct {
	kernel  *kernel
	tokens  int
	records []byte // by block of columns, and then by token
	panel   []byte
	ahead   lookahead

	// Where a matrix or a token ends, it is copied to these and padded with zeros.
	edge []byte
	last [maxDepth]float32
}

// Load takes from 1 to MaxTokens tokens of one length, for matrices of the given format.
func (m *Multiplier) Load(kernels *Kernels, f quant.Format, tokens [][]float32) {
	k := &kernels[f]
	if k.few != nil && len(tokens) <= fewTokens {
		k = k.few
	}
	m.kernel, m.tokens = k, len(tokens)
	reserve(&m.panel, k.strips*stripBytes)
	reserve(&m.records, arith.CeilDiv(len(tokens[0]), k.depth)*len(tokens)*k.record)
	for t, x := range tokens {
		for block := 0; len(x) > 0; block++ {
			if len(x) < k.depth {
				clear(m.last[copy(m.last[:], x):])
				x = m.last[:k.depth]
			}
			k.pack(m.record(block, t), &x[0])
			x = x[k.depth:]
		}
	}
}

func (m *Multiplier) record(block, token int) unsafe.Pointer {
	return unsafe.Pointer(&m.records[(block*m.tokens+token)*m.kernel.record])
}

// Multiply sets sums to w, which has up to MaxRows rows, times each token. It may change the
// columns of sums that lie past those. As it ends, it brings the start of next into the cache.
func (m *Multiplier) Multiply(sums *Sums, w quant.Matrix, next []byte) {
	k := m.kernel
	rows, blocks := k.strips*k.lanes, arith.CeilDiv(w.Columns, k.depth)
	rowBytes := w.Format.Bytes(w.Columns)
	for t := range m.tokens {
		clear(sums[t][:arith.RoundUp(w.Rows, rows)])
	}

	// Tiles are of nearly one height, since a short one would wait for its own sums.
	tiles := arith.CeilDiv(m.tokens, len(k.tiles))
	short, tall := m.tokens/tiles, m.tokens%tiles
	runs := [...]struct{ first, height, count int }{{0, short + 1, tall}, {tall * (short + 1), short, tiles - tall}}

	for row := 0; row < w.Rows; row += rows {
		upcoming := next
		if row+rows < w.Rows {
			upcoming = w.Data[(row+rows)*rowBytes:]
		}
		if len(upcoming) == 0 { // ask for what is cached already
			upcoming = w.Data[row*rowBytes:]
		}
		m.ahead = lookAhead(upcoming[:min(len(upcoming), rows*rowBytes)], blocks*(1+tiles)*k.strips*stepsPerStrip)
		for block := range blocks {
			m.unpack(w, row, block*k.depth)
			for _, run := range runs {
				if run.count > 0 {
					k.tiles[run.height-1](unsafe.Pointer(&sums[run.first][row]), unsafe.Pointer(&m.panel[0]),
						m.record(block, run.first), run.height, run.count, &m.ahead)
				}
			}
		}
	}
}

// unpack fills the panel with the weights that start at a row and a column.
func (m *Multiplier) unpack(w quant.Matrix, row, column int) {
	k := m.kernel
	rowBytes, offset := w.Format.Bytes(w.Columns), w.Format.Bytes(column)
	for s := 0; s < k.strips && row < w.Rows; s, row = s+1, row+k.lanes {
		block, stride := w.Data[row*rowBytes+offset:], rowBytes
		if row+k.lanes > w.Rows || column+k.depth > w.Columns {
			stride = w.Format.Bytes(k.depth)
			reserve(&m.edge, k.lanes*stride)
			clear(m.edge) // which is zero in every format
			for r := range min(k.lanes, w.Rows-row) {
				copy(m.edge[r*stride:], block[r*rowBytes:][:min(stride, rowBytes-offset)])
			}
			block = m.edge
		}
		k.unpack(unsafe.Pointer(&m.panel[s*stripBytes]), unsafe.Pointer(&block[0]), stride, &m.ahead)
	}
}

// reserve makes b so many bytes that start a cache line.
func reserve(b *[]byte, n int) {
	const line = 64
	if cap(*b) < n {
		memory := make([]byte, n+n/4+line)
		*b = memory[-uintptr(unsafe.Pointer(&memory[0]))%line:]
	}
	*b = (*b)[:n]
}
