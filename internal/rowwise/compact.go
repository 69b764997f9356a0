package rowwise

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/kernels/rows"
)

// Marks says which elements of a sequence are kept.
type Marks struct {
	n      int
	starts []int    // how many are kept before each tile
	total  *int     // and in all
	bits   []uint64 // one for each element
}

// MarksBytes returns how much memory the marks of n elements take. It begins with the number kept, an int64.
func MarksBytes(n int) int { return 8 * (1 + arith.CeilDiv(n, tileLen) + arith.CeilDiv(n, 64)) }

// MarksAt returns the marks that lie in such memory.
func MarksAt(data unsafe.Pointer, n int) Marks {
	counts := sliceAt[int](data, 1+arith.CeilDiv(n, tileLen))
	return Marks{n, counts[1:], &counts[0], sliceAt[uint64](data, MarksBytes(n)/8)[len(counts):]}
}

// Set marks the true elements of a sequence of bools.
func (m Marks) Set(keep Sequence) error {
	var t team
	in := source(keep, dtype.Bool, false)
	t.eachTile(m.n, func(w *worker, first, end int) {
		kept, count := sliceAt[uint8](w.load(in, span(first, end)), end-first), 0
		for i := 0; i < len(kept); i += 64 {
			word := packBools(kept[i:min(i+64, len(kept))])
			m.bits[(first+i)/64] = word
			count += bits.OnesCount64(word)
		}
		m.starts[first/tileLen] = count
	})
	*m.total = 0
	for i, count := range m.starts {
		m.starts[i], *m.total = *m.total, *m.total+count
	}
	return t.err()
}

// packBools turns up to 64 bytes, each 0 or 1, into bits.
func packBools(bools []uint8) (word uint64) {
	const lowBitsToTop = 0x0102_0408_1020_4080
	i := 0
	for ; i+8 <= len(bools); i += 8 {
		word |= binary.LittleEndian.Uint64(bools[i:]) * lowBitsToTop >> 56 << i
	}
	for ; i < len(bools); i++ {
		word |= uint64(bools[i]) << i
	}
	return word
}

// Compact stores a sequence's marked elements in order.
func (m Marks) Compact(s Sequence, out unsafe.Pointer) error {
	var t team
	in := source(s, s.Formula.Type(), false)
	move := bySize(in.size, keepMarked[uint8], keepMarked[uint16], keepMarked[uint32], keepMarked[uint64])
	t.eachTile(m.n, func(w *worker, first, end int) {
		move(out, m.starts[first/tileLen], w.load(in, span(first, end)), m.bits[first/64:arith.CeilDiv(end, 64)])
	})
	return t.err()
}

func keepMarked[W rows.Word](out unsafe.Pointer, at int, tile unsafe.Pointer, marks []uint64) {
	size := int(unsafe.Sizeof(W(0)))
	for i, word := range marks {
		for ; word != 0; word &= word - 1 {
			*(*W)(unsafe.Add(out, at*size)) = *(*W)(unsafe.Add(tile, (i*64+bits.TrailingZeros64(word))*size))
			at++
		}
	}
}

// Locate stores the positions of the marked elements, as int64s.
func (m Marks) Locate(out unsafe.Pointer) {
	positions := sliceAt[int](out, *m.total)
	new(team).eachTile(m.n, func(_ *worker, first, end int) {
		at := m.starts[first/tileLen]
		for i := first; i < end; i += 64 {
			for word := m.bits[i/64]; word != 0; word &= word - 1 {
				positions[at] = i + bits.TrailingZeros64(word)
				at++
			}
		}
	})
}
