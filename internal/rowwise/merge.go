package rowwise

import (
	"math/bits"

	"github.com/anywarp/anywarp/internal/kernels/rows"
)

// before reports whether the comparator puts x strictly before y.
func (s *sorter[W, C]) before(w *worker, x, y W) bool {
	if s.descending {
		x, y = y, x
	}
	return w.call(uint64(x), uint64(y)) != 0
}

// mergeSort sorts a range of side 0, and leaves it on the given side.
func (s *sorter[W, C]) mergeSort(w *worker, first, end, side int) {
	if end-first <= 1 {
		s.move(part{first, end, 0}, first, side)
		return
	}
	middle := (first + end) / 2
	s.mergeSort(w, first, middle, 1-side)
	s.mergeSort(w, middle, end, 1-side)
	s.merge(w, part{first, middle, 1 - side}, part{middle, end, 1 - side}, first)
}

// merge merges two parts of one side to a position on the other. The left wins ties.
func (s *sorter[W, C]) merge(w *worker, left, right part, to int) {
	side := 1 - left.side
	keys, out, tags, tagsOut := s.keys[left.side], s.keys[side], s.tags[left.side], s.tags[side]
	for ; left.first < left.end && right.first < right.end; to++ {
		takesRight := 0 // a number, since a branch on it would be mispredicted
		if s.before(w, keys[right.first], keys[left.first]) {
			takesRight = 1
		}
		from := left.first + (right.first-left.first)&-takesRight
		left.first, right.first = left.first+1-takesRight, right.first+takesRight
		if out[to] = keys[from]; tags != nil {
			tagsOut[to] = tags[from]
		}
	}
	if left.len() == 0 {
		left = right
	}
	s.move(left, to, side)
}

// mergeSortTogether sorts equal pieces of a part, and then merges runs of them in
// pairs. In every round, a task fills one piece.
func (s *sorter[W, C]) mergeSortTogether(p part) {
	rounds := bits.Len(uint(min(p.len()/grain, 4*cores()) - 1))
	pieces, side := 1<<rounds, rounds%2
	start := func(piece int) int { return p.first + piece*p.len()/pieces }
	s.each(pieces, func(w *worker, i int) { s.mergeSort(w, start(i), start(i+1), side) })

	lefts, rights := make([]part, pieces), make([]part, pieces)
	for run := 1; run < pieces; run, side = 2*run, 1-side {
		s.each(pieces/(2*run), func(w *worker, pair int) {
			first := 2 * run * pair
			left, right := part{start(first), start(first + run), side}, part{start(first + run), start(first + 2*run), side}
			for i := first; i < first+2*run; i++ {
				lefts[i], rights[i] = s.take(w, &left, &right, start(i+1)-start(i))
			}
		})
		s.each(pieces, func(w *worker, i int) { s.merge(w, lefts[i], rights[i], start(i)) })
	}
}

// take removes the n keys that a merge of two parts starts with. Whatever the
// comparator says, they are n keys of those parts.
func (s *sorter[W, C]) take(w *worker, left, right *part, n int) (fromLeft, fromRight part) {
	keys, least := s.keys[left.side], max(n-right.len(), 0)
	taken := least + rows.Search(min(n, left.len())-least, func(i int) bool {
		return s.before(w, keys[right.first+n-1-least-i], keys[left.first+least+i])
	})
	fromLeft, fromRight = part{left.first, left.first + taken, left.side}, part{right.first, right.first + n - taken, right.side}
	left.first, right.first = fromLeft.end, fromRight.end
	return fromLeft, fromRight
}
