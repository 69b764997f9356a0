package primitive

import (
	"cmp"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/kernels/dense"
	"github.com/anywarp/anywarp/internal/kernels/sorting"
	"github.com/anywarp/anywarp/internal/layout"
)

// stagedBytes of keys and tags for each thread leave a block's counts room within 48 KiB.
const stagedBytes = 144

// The lengths below which 32 bits will do. Tests lower them.
var (
	narrowCounts = 1<<30 - 1<<14 // with two to spare; the last tile counts its padding too
	narrowTags   = 1<<32 + 1
)

// wordFor returns the type that counts in a row, given the length at which 32 bits stop.
func wordFor(n, limit int) dtype.Type {
	if n < limit {
		return dtype.Uint32
	}
	return dtype.Uint64
}

// settings returns the order as a sorting.Order.
func (o Order) settings(t dtype.Type) []int {
	return []int{arith.OneIf(t.IsSigned() || t.IsFloat()), int(t.Infinity()), arith.OneIf(o.Descending)}
}

// radixSort sorts one row, with a sweep for each byte of its keys.
func (d *routine) radixSort(s Sequence, order Order, keys, indexes Operand) {
	n, t := s.Shape.Size(), s.Formula.Type()
	count, tag := wordFor(n, narrowCounts), wordFor(n, narrowTags)
	sweeps, tags := t.Size(), arith.OneIf(indexes.Buffer != nil)
	items := min(stagedBytes/(t.Size()+tags*tag.Size()), sorting.MaxItems)
	tiles := arith.CeilDiv(n, blockThreads*items)

	links := d.zeroed((1+sweeps+tiles)*sorting.Digits, count.Size())
	tickets, histogram := links.cut(sorting.Digits, count.Size()), links.cut(sweeps*sorting.Digits, count.Size())

	m := s.packed()
	packs := max(min(dense.MaxElements, affordable(s.Formula))/m[1].width, 1)
	l := newLaunch("sorting", "CountDigits", append(order.settings(t), sweeps, m[1].width, packs)...).of(t.Word(), count)
	l.pass(n)
	l.passSlices(histogram)
	l.passFunc(s.loader(m))
	// A block's own counts have 32 bits.
	d.run(l, min(arith.CeilDiv(n, blockThreads*packs*m[1].width), max(d.resident(), n>>31+1)))

	// Sweeps go back and forth between two places, and the last ends in the first.
	var (
		keysAt = [2]slice{keys.slice()}
		tagsAt [2]slice
	)
	if sweeps > 1 {
		keysAt[1], tagsAt[1] = d.alloc(n, t.Size()), d.alloc(n*tags, tag.Size())
	}
	if sweeps > 2 && tags > 0 {
		// Until the last sweep, the indexes' memory is free for other uses.
		idle, room := indexes.slice(), indexes.Type.Size()
		if keys.Buffer == nil {
			keysAt[0], room = idle.cut(n, t.Size()), room-t.Size()
		}
		if tagsAt[0] = idle.cut(n, tag.Size()); room < tag.Size() {
			tagsAt[0] = d.alloc(n, tag.Size())
		}
	}

	var tagsIn slice
	for place := range sweeps {
		side := (sweeps - 1 - place) % 2
		keysOut, tagsOut, indexesOut := keysAt[side], tagsAt[side], slice{}
		if place == sweeps-1 {
			keysOut, tagsOut, indexesOut = keys.slice(), slice{}, indexes.slice()
		}
		sweep := func(countOnly bool) {
			l := newLaunch("sorting", "Spread", append(order.settings(t), items, tags)...).of(t.Word(), count, tag, cmp.Or(indexes.Type, dtype.Int32))
			l.pass(n, place, arith.OneIf(d.waits()), arith.OneIf(countOnly))
			l.passSlices(tickets, histogram, links, keysOut, tagsIn, tagsOut, indexesOut)
			l.passFunc(s.loader(s.unpacked()))
			d.run(l, tiles)
		}
		if !d.waits() {
			sweep(true)
		}
		sweep(false)
		stored := layout.Layout{Shape: layout.Shape{n}, Strides: []int{1}, Offset: keysOut.offset / t.Size()}
		s, tagsIn = sequenceOf(Operand{Buffer: keysOut.buffer, Type: t, Layout: stored}), tagsOut
	}
}
