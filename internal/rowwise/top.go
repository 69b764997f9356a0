package rowwise

import (
	"unsafe"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/kernels/rows"
)

// TopK stores the k keys of each row that sort first, in order, and their indexes
// as int64s. The rows are even, and have that many. It suits a small k.
func TopK(s Sequence, k int, descending bool, keys, indexes unsafe.Pointer) error {
	return bySize(s.Formula.Type().Size(), topK[uint8], topK[uint16], topK[uint32], topK[uint64])(s, k, descending, keys, indexes)
}

func topK[W rows.Word](s Sequence, k int, descending bool, keys, indexes unsafe.Pointer) error {
	var (
		t             team
		in            = source(s, s.Formula.Type(), false)
		order         = newRanking[W](s.Formula.Type(), descending)
		count, length = s.Rows.Count, s.Rows.Length
	)
	find := func(w *worker, best leaders[W], row, first, end int) leaders[W] {
		for ; first < end; first += tileLen {
			n := min(tileLen, end-first)
			tile, ranks := sliceAt[W](w.load(in, span(row*length+first, row*length+first+n)), n), sliceAt[W](unsafe.Pointer(&w.out), n)
			order.rank(ranks, tile)
			for i, rank := range ranks {
				if best.admits(rank) {
					best = best.with(leader[W]{rank, tile[i], first + i})
				}
			}
		}
		return best
	}
	store := func(best leaders[W], row int) {
		for i, l := range best {
			sliceAt[W](keys, count*k)[row*k+i], sliceAt[int](indexes, count*k)[row*k+i] = l.key, l.index
		}
	}

	if atOnce := sectionLen / length; atOnce > 0 {
		t.each(arith.CeilDiv(count, atOnce), func(w *worker, task int) {
			room := make(leaders[W], 0, k)
			for row := task * atOnce; row < min((task+1)*atOnce, count); row++ {
				store(find(w, room, row, 0, length), row)
			}
		})
		return t.err()
	}
	sections := arith.CeilDiv(length, sectionLen)
	found := make([]leaders[W], count*sections)
	t.each(len(found), func(w *worker, task int) {
		first := task % sections * sectionLen
		found[task] = find(w, make(leaders[W], 0, k), task/sections, first, min(first+sectionLen, length))
	})
	t.each(count, func(_ *worker, row int) {
		best := found[row*sections]
		for _, later := range found[row*sections+1 : (row+1)*sections] {
			for i := 0; i < len(later) && best.admits(later[i].rank); i++ {
				best = best.with(later[i])
			}
		}
		store(best, row)
	})
	return t.err()
}

type leader[W rows.Word] struct {
	rank, key W
	index     int
}

// leaders holds the elements that sort first so far, in order, and as many as its capacity.
type leaders[W rows.Word] []leader[W]

func (l leaders[W]) admits(rank W) bool { return len(l) < cap(l) || rank < l[len(l)-1].rank }

// with adds an element that is admitted, after any that it ties with.
func (l leaders[W]) with(next leader[W]) leaders[W] {
	at := rows.Search(len(l), func(i int) bool { return l[i].rank > next.rank })
	l = l[:min(len(l)+1, cap(l))]
	copy(l[at+1:], l[at:])
	l[at] = next
	return l
}
