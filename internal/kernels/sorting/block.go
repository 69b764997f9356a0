package sorting

import (
	"math/bits"

	"github.com/anywarp/anywarp/internal/kernels/rows"
	"github.com/anywarp/anywarp/simt"
)

// findHeads sets a bit, in the word of each thread, for those of its items that start a row.
// It returns a bound on how many items there are in any of the rows that this thread has seen.
func (b bench[W]) findHeads(r rows.Rows, first, last, origin int, count int32, heads []uint32) (longest int32) {
	mark := func(start int32) {
		if at := uint32(start); at < uint32(count) {
			simt.AtomicOr(&heads[at/uint32(b.Items)], 1<<(at%uint32(b.Items)))
		}
	}
	if last-first <= 2*len(b.keys) {
		r.Visit(b.t, first, last+1, origin, func(_ int, start, end int32) {
			mark(start)
			longest = max(longest, min(end, count)-max(start, 0))
		})
		return longest
	}
	// The rows are mostly empty, and may be millions.
	for at := b.t.Index(); at < int(count); at += Digits {
		mark(int32(r.Start(r.At(origin+at, first, last)) - origin))
	}
	return count
}

// sort sorts each thread's items in registers, and then merges runs of twice the
// length each time. Where two meet, only the row that lies in both has to move.
//
// Once runs are as long as the longest row, no row lies in three. One more round,
// which pairs each run with its other neighbour, then finishes them all.
func (b bench[W]) sort(less comparator[W], words []uint32, count, longest int32) {
	thread, items := int32(b.t.Index()), int32(b.Items)
	own := thread * items
	// Each item of padding is a row to itself.
	heads := (words[thread] | ^uint32(0)<<uint32(min(max(count-own, 0), items))) & (1<<uint32(items) - 1)
	b.sortOwn(less, heads, longest)

	// The first and last starts of rows in the thread's run, or else beyond every run.
	first, last := int32(1<<15), int32(0)
	if heads != 0 {
		first, last = own+int32(bits.TrailingZeros32(heads)), own+int32(bits.Len32(heads)-1)
	}
	words[thread] = uint32(first)<<16 | uint32(last)
	b.t.Sync()
	for threads, shift := int32(1), int32(0); threads*items < count && shift <= threads; {
		leader, grows := (thread+shift)&^(2*threads-1)-shift, threads*items < longest
		var left, right uint32
		var start, end int32
		if leader >= 0 && leader+threads < Digits {
			left, right = words[leader], words[leader+threads]
			start, end = max(int32(uint16(left)), leader*items), min(int32(right>>16), (leader+2*threads)*items)
		}
		b.merge(less, start, (leader+threads)*items, end, func() {
			if grows && thread == leader {
				words[leader] = min(left>>16, right>>16)<<16 | uint32(max(uint16(left), uint16(right)))
			}
		})
		if grows {
			threads *= 2
		} else {
			shift += threads
		}
	}
}

// sortOwn swaps neighbours within rows, which sorts a row in as many rounds as it has items.
func (b bench[W]) sortOwn(less comparator[W], heads uint32, longest int32) {
	own := int32(b.t.Index() * b.Items)
	var held [MaxItems]item[W]
	for i := range b.Items {
		held[i] = b.get(own + int32(i))
	}
	for round := range b.Items {
		if int32(round) >= longest {
			continue
		}
		for i := 1 + round%2; i < b.Items; i += 2 {
			if x, y := held[i-1], held[i]; heads&(1<<i) == 0 && less(y.key, x.key) {
				held[i-1], held[i] = y, x
			}
		}
	}
	for i := range b.Items {
		b.put(own+int32(i), held[i])
	}
}
