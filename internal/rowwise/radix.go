package rowwise

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/anywarp/anywarp/internal/arith"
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

func (s *sorter[W, C]) keysOf(p part) []W { return s.keys[p.side][p.first:p.end] }

// radixSort sorts a part and leaves it on side 0. Every digit on the way takes
// its counts from the stack, and all together have no more than a key's bits.
func (s *sorter[W, C]) radixSort(p part, in interval[W], stack []C) {
	if p.len() <= fewKeys {
		s.insertionSort(p)
		return
	}
	width := min(bits.Len(uint(p.len())), digitBits)
	if in.width > 2*width {
		in = between(bounds(s.keysOf(p)))
	}
	passes := arith.CeilDiv(in.width, width)
	if passes <= 1 || passes <= fewPasses && p.len()*int(unsafe.Sizeof(in.least)) <= cachedBytes {
		// Memory comes into the cache much sooner in order than as it is scattered to.
		clear(s.keys[1-p.side][p.first:p.end])
		for pass := range passes {
			width = arith.CeilDiv(in.width, passes)
			p.side = s.distribute(p, digit[W]{in.least, pass * width, width}, stack[:1<<width])
		}
		s.move(p, p.first, 0)
		return
	}

	top, ends := in.top(width), stack[:1<<width]
	side := s.distribute(p, top, ends)
	// Neighbouring buckets of few keys are one insertion sort, in which none moves far.
	first, sorted := p.first, p.first
	for value, end := range ends {
		bucket := part{first, p.first + int(end), side}
		if first = bucket.end; bucket.len() > fewKeys {
			s.insertionSort(part{sorted, bucket.first, side})
			s.radixSort(bucket, top.bucket(value), stack[len(ends):])
			sorted = bucket.end
		}
	}
	s.insertionSort(part{sorted, p.end, side})
}

// distribute orders a part by one digit on its other side, which it returns. It
// leaves where each bucket ends.
func (s *sorter[W, C]) distribute(p part, d digit[W], counts []C) int {
	clear(counts)
	tally(s.keysOf(p), d, counts)
	var sum C
	for i, n := range counts {
		counts[i], sum = sum, sum+n
	}
	s.scatter(p, p.first, d, counts)
	return 1 - p.side
}

// scatter moves each key to the other side, at the next place for its digit after origin.
func (s *sorter[W, C]) scatter(p part, origin int, d digit[W], next []C) {
	if out := s.keys[1-p.side][origin:]; s.tags[0] == nil {
		scatter(out, s.keysOf(p), d, next)
	} else {
		scatterTagged(out, s.keysOf(p), s.tags[1-p.side][origin:], s.tags[p.side][p.first:], d, next)
	}
}

// insertionSort sorts a part and leaves it on side 0.
func (s *sorter[W, C]) insertionSort(p part) {
	keys, out := s.keysOf(p), s.keys[0][p.first:p.end]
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
	shares := min(arith.CeilDiv(p.len(), grain), 2*cores())
	share := func(i int) part { return part{p.first + i*p.len()/shares, p.first + (i+1)*p.len()/shares, p.side} }

	leasts, mosts := make([]W, shares), make([]W, shares)
	s.each(shares, func(_ *worker, i int) { leasts[i], mosts[i] = bounds(s.keysOf(share(i))) })
	in := between(slices.Min(leasts), slices.Max(mosts))
	if in.width == 0 {
		s.each(shares, func(_ *worker, i int) { s.move(share(i), share(i).first, 0) })
		return
	}

	// There are over a hundred keys for each count.
	top := s.splittingDigit(p, in.top(max(bits.Len(uint(p.len()/shares))-8, 1)))
	buckets := 1 << top.width
	counts := make([]C, shares*buckets)
	s.each(shares, func(_ *worker, i int) { tally(s.keysOf(share(i)), top, counts[i*buckets:][:buckets]) })
	var sum C
	for bucket := range buckets {
		for i := bucket; i < len(counts); i += buckets {
			counts[i], sum = sum, sum+counts[i]
		}
	}
	starts := append(slices.Clone(counts[:buckets]), sum)
	s.each(shares, func(_ *worker, i int) { s.scatter(share(i), p.first, top, counts[i*buckets:][:buckets]) })
	s.sortRows(buckets, func(bucket int) int { return p.first + int(starts[bucket]) }, top.bucket, 1-p.side)
}

// splittingDigit narrows a top digit until the cache can hold a line for each
// bucket that is likely to be busy. The exponents of floats leave most idle.
func (s *sorter[W, C]) splittingDigit(p part, d digit[W]) digit[W] {
	const samples, distinct = 512, 440 // as so many draws from 1,600 buckets are
	values := make([]uint64, samples)
	for i := range values {
		values[i] = d.of(s.keysOf(p)[i*p.len()/samples])
	}
	slices.Sort(values)
	for values = slices.Compact(values); len(values) > distinct || d.width > 16; values = slices.Compact(values) {
		d.shift, d.width = d.shift+1, d.width-1
		for i := range values {
			values[i] >>= 1
		}
	}
	return d
}
