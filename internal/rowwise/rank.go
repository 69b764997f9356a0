package rowwise

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/kernels/rows"
)

// A ranking turns keys into words that compare as the keys sort, and back. The
// order is that of sorting.Rank, with no branch on a key's sign.
type ranking[W rows.Word] struct {
	flip     W
	infinity W           // its bits, if the keys are floats
	tied     atomic.Bool // some key was -0 or NaN, which its rank does not bring back
}

func signOf[W rows.Word]() W { return ^(^W(0) >> 1) }

// smear returns all ones if the top bit is set, and else zero.
func smear[W rows.Word](x W) W { return -(x >> (8*unsafe.Sizeof(x) - 1)) }

func newRanking[W rows.Word](t dtype.Type, descending bool) *ranking[W] {
	r := &ranking[W]{infinity: W(t.Infinity())}
	if t.IsSigned() || t.IsFloat() {
		r.flip = signOf[W]()
	}
	if descending {
		r.flip = ^r.flip
	}
	return r
}

func (r *ranking[W]) rank(ranks, keys []W) {
	if r.infinity == 0 {
		flipAll(ranks, keys, r.flip)
		return
	}
	ranks = ranks[:len(keys)]
	flip, infinity, tied := r.flip, r.infinity, false
	for i, key := range keys {
		magnitude, negative := key&^signOf[W](), smear(key)
		ranks[i] = (magnitude ^ negative - negative) ^ flip
		if magnitude > infinity {
			ranks[i], tied = (infinity+1)^flip, true
		}
		if key == signOf[W]() {
			tied = true
		}
	}
	if tied {
		r.tied.Store(true)
	}
}

func (r *ranking[W]) unrank(keys, ranks []W) {
	if r.infinity == 0 {
		flipAll(keys, ranks, r.flip)
		return
	}
	keys = keys[:len(ranks)]
	flip := r.flip
	for i, rank := range ranks {
		negative := smear(rank ^ flip)
		keys[i] = (rank ^ flip ^ negative - negative) | negative&signOf[W]()
	}
}

func flipAll[W rows.Word](out, in []W, flip W) {
	out = out[:len(in)]
	for i, v := range in {
		out[i] = v ^ flip
	}
}

// ties holds a number for the zeros of a row, and one for its NaNs.
type ties [2]int

// eachTie calls visit for the zeros and NaNs in a range of the sequence.
func (r *ranking[W]) eachTie(w *worker, in *view, first, end int, visit func(position, kind int, key W)) {
	for infinity := r.infinity; first < end; first += tileLen {
		n := min(tileLen, end-first)
		for i, key := range sliceAt[W](w.load(in, span(first, first+n)), n) {
			if magnitude := key &^ signOf[W](); magnitude-1 >= infinity {
				visit(first+i, int(min(magnitude, 1)), key)
			}
		}
	}
}

// restoreTies writes each row's zeros and NaNs, in the order that they had, over
// those that unrank made. Reading the sequence again for them costs less than
// ranking every key in every pass.
func (r *ranking[W]) restoreTies(t *team, in *view, all *rows.Rows, keys, ranks []W) {
	if !r.tied.Load() {
		return
	}
	sections := arith.CeilDiv(stepsOf(all), sectionLen)
	cut := func(section int) cut { return cutAt(all, section*sectionLen) }

	earlier := make([]ties, sections) // in the row that each section starts in
	t.each(sections-1, func(w *worker, section int) {
		var found ties
		from, to := cut(section), cut(section+1)
		r.eachTie(w, in, max(from.position, all.Start(to.row)), to.position, func(_, kind int, _ W) { found[kind]++ })
		earlier[section+1] = found
	})
	for section := 1; section < sections; section++ {
		if before := earlier[section-1]; cut(section-1).row == cut(section).row {
			earlier[section] = ties{earlier[section][0] + before[0], earlier[section][1] + before[1]}
		}
	}

	tiedRanks := [2]W{r.flip, (r.infinity + 1) ^ r.flip}
	t.each(sections, func(w *worker, section int) {
		row, done, starts := cut(section).row, earlier[section], ties{-1, -1}
		r.eachTie(w, in, cut(section).position, cut(section+1).position, func(position, kind int, key W) {
			for position >= all.Start(row+1) {
				row, done, starts = row+1, ties{}, ties{-1, -1}
			}
			if starts[kind] < 0 {
				i, _ := slices.BinarySearch(ranks[all.Start(row):all.Start(row+1)], tiedRanks[kind])
				starts[kind] = all.Start(row) + i
			}
			keys[starts[kind]+done[kind]] = key
			done[kind]++
		})
	})
}
