package rowwise

import (
	"math/bits"
	"slices"

	"github.com/anywarp/anywarp/internal/kernels/rows"
)

const (
	// A digit has at most digitBits, so that its counts stay in the first-level cache.
	digitBits = 11
	// Up to fewKeys are sorted by insertion.
	fewKeys = 24
	// Up to cachedBytes of keys stay in the cache from one pass to the next.
	cachedBytes = 1 << 20
	// Up to fewPasses from the lowest digit up cost less than splitting by the highest.
	fewPasses = 3
)

// A digit is some bits of a rank's distance from the least.
type digit[W rows.Word] struct {
	least        W
	shift, width int
}

// topDigit returns the highest bits, up to some number, in which a range of ranks differ.
func topDigit[W rows.Word](least, most W, width int) digit[W] {
	all := bits.Len64(uint64(most - least))
	return digit[W]{least, max(all-width, 0), min(all, width)}
}

func bounds[W rows.Word](keys []W) (least, most W) {
	// Go moves no byte without a branch.
	low, high := uint64(keys[0]), uint64(keys[0])
	for _, key := range keys {
		low, high = min(low, uint64(key)), max(high, uint64(key))
	}
	return W(low), W(high)
}

// radixSort sorts a part and leaves it on side 0. Every digit on the way takes
// its counts from the stack, and all together have no more than a key's bits.
func (s *sorter[W, C]) radixSort(p part, stack []C) {
	if p.len() <= fewKeys {
		s.insertionSort(p)
		return
	}
	least, most := bounds(s.keys[p.side][p.first:p.end])
	top := topDigit(least, most, min(bits.Len(uint(p.len())), digitBits))
	all := top.shift + top.width
	if passes := ceilDiv(all, max(top.width, 1)); passes <= 1 || passes <= fewPasses && p.len() <= cachedBytes/bits.Len64(uint64(^W(0)))*8 {
		for pass := range passes {
			width := ceilDiv(all, passes)
			p.side = s.distribute(p, digit[W]{least, pass * width, width}, stack[:1<<width])
		}
		s.move(p, p.first, 0)
		return
	}

	ends := stack[:1<<top.width]
	side := s.distribute(p, top, ends)
	// Neighbouring buckets of few keys are one insertion sort, in which none moves far.
	first, sorted := p.first, p.first
	for _, end := range ends {
		bucket := part{first, p.first + int(end), side}
		if first = bucket.end; bucket.len() > fewKeys {
			s.insertionSort(part{sorted, bucket.first, side})
			s.radixSort(bucket, stack[len(ends):])
			sorted = bucket.end
		}
	}
	s.insertionSort(part{sorted, p.end, side})
}

// distribute orders a part by one digit on its other side, which it returns. It
// leaves where each bucket ends.
func (s *sorter[W, C]) distribute(p part, d digit[W], counts []C) int {
	clear(counts)
	tally(s.keys[p.side][p.first:p.end], d, counts)
	var sum C
	for i, n := range counts {
		counts[i], sum = sum, sum+n
	}
	s.scatter(p, p.first, d, counts)
	return 1 - p.side
}

func tally[W rows.Word, C count](keys []W, d digit[W], counts []C) {
	least, shift, mask := d.least, d.shift&63, uint64(len(counts)-1)
	_ = counts[mask]
	for _, key := range keys {
		counts[uint64(key-least)>>shift&mask]++
	}
}

// scatter moves each key to the other side, at the next place for its digit after origin.
func (s *sorter[W, C]) scatter(p part, origin int, d digit[W], next []C) {
	keys, out := s.keys[p.side][p.first:p.end], s.keys[1-p.side][origin:]
	least, shift, mask := d.least, d.shift&63, uint64(len(next)-1)
	_ = next[mask]
	if s.tags[0] == nil {
		for _, key := range keys {
			at := &next[uint64(key-least)>>shift&mask]
			to := *at
			*at, out[to] = to+1, key
		}
		return
	}
	tags, tagsOut := s.tags[p.side][p.first:][:len(keys)], s.tags[1-p.side][origin:][:len(out)]
	for i, key := range keys {
		at := &next[uint64(key-least)>>shift&mask]
		to := *at
		*at, out[to], tagsOut[to] = to+1, key, tags[i]
	}
}

// insertionSort sorts a part and leaves it on side 0.
func (s *sorter[W, C]) insertionSort(p part) {
	keys, out := s.keys[p.side][p.first:p.end], s.keys[0][p.first:p.end]
	if s.tags[0] == nil {
		for i, key := range keys {
			for ; i > 0 && out[i-1] > key; i-- {
				out[i] = out[i-1]
			}
			out[i] = key
		}
		return
	}
	tags, tagsOut := s.tags[p.side][p.first:p.end], s.tags[0][p.first:p.end]
	for i, key := range keys {
		tag := tags[i]
		for ; i > 0 && out[i-1] > key; i-- {
			out[i], tagsOut[i] = out[i-1], tagsOut[i-1]
		}
		out[i], tagsOut[i] = key, tag
	}
}

// radixSortTogether splits a part by its top digit, and sorts the buckets as rows.
func (s *sorter[W, C]) radixSortTogether(p part) {
	shares := min(ceilDiv(p.len(), grain), 4*cores())
	share := func(i int) part { return part{p.first + i*p.len()/shares, p.first + (i+1)*p.len()/shares, p.side} }
	keysOf := func(p part) []W { return s.keys[p.side][p.first:p.end] }

	leasts, mosts := make([]W, shares), make([]W, shares)
	s.each(shares, func(_ *worker, i int) { leasts[i], mosts[i] = bounds(keysOf(share(i))) })
	top := topDigit(slices.Min(leasts), slices.Max(mosts), digitBits)
	if top.width == 0 {
		s.each(shares, func(_ *worker, i int) { s.move(share(i), share(i).first, 0) })
		return
	}

	buckets := 1 << top.width
	counts := make([]C, shares*buckets)
	s.each(shares, func(_ *worker, i int) { tally(keysOf(share(i)), top, counts[i*buckets:][:buckets]) })
	var sum C
	for bucket := range buckets {
		for i := bucket; i < len(counts); i += buckets {
			counts[i], sum = sum, sum+counts[i]
		}
	}
	starts := append(slices.Clone(counts[:buckets]), sum)
	s.each(shares, func(_ *worker, i int) { s.scatter(share(i), p.first, top, counts[i*buckets:][:buckets]) })
	s.sortRows(buckets, func(bucket int) int { return p.first + int(starts[bucket]) }, 1-p.side)
}
