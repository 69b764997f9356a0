package rowwise

import (
	"math"
	"sync"
	"unsafe"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/kernels/rows"
)

// Tests lower these.
var (
	// narrowRow is the longest row whose indexes and counts fit 32 bits.
	narrowRow = math.MaxUint32
	// grain is the fewest keys to sort that are worth waking a core for.
	grain = 1 << 15
)

// A Sort sorts each row of a sequence that is not empty, stably.
//
// Without Less, the two zeros are equal, and NaNs are equal and above every
// number. With one that is no order, each row is still a permutation.
type Sort struct {
	Sequence
	Less       *formula.Func
	Descending bool

	WantsKeys bool
	// IndexType is Int32, Int64 or none. Indexes count in the sequence if its rows
	// are ragged, and else in the row.
	IndexType dtype.Type
}

// A place is the memory for all keys or all tags: an output, or else a part of the scratch.
type place int

const inKeys, inIndexes, nowhere place = -1, -2, -3

// A plan says where keys, and the tags that become indexes, go back and forth.
// They start and end on side 0.
type plan struct {
	keys, tags   [2]place
	tagSize      int
	scratchBytes int
}

func (s *Sort) plan() plan {
	p := plan{tags: [2]place{nowhere, nowhere}, tagSize: 4}
	if s.Rows.Length > narrowRow && s.IndexType != dtype.Int32 {
		p.tagSize = 8
	}
	reserve := func(size int) place {
		start := p.scratchBytes
		p.scratchBytes += arith.RoundUp(s.Rows.Elements*size, 8)
		return place(start)
	}
	keySize, indexSize := s.Formula.Type().Size(), s.IndexType.Size()
	p.keys[0] = reserve(keySize)
	switch {
	case s.WantsKeys && s.Less != nil:
		p.keys = [2]place{inKeys, p.keys[0]}
	case s.WantsKeys: // ranks end in the scratch, and become keys from there
		p.keys[1] = inKeys
	case indexSize > p.tagSize: // which are idle until the tags are widened
		p.keys[1] = inIndexes
	default:
		p.keys[1] = reserve(keySize)
	}
	if indexSize == p.tagSize {
		p.tags = [2]place{inIndexes, reserve(p.tagSize)}
	} else if indexSize != 0 {
		p.tags = [2]place{reserve(p.tagSize), reserve(p.tagSize)}
	}
	return p
}

// ScratchBytes returns how much memory Run needs. It does not look at any.
func (s *Sort) ScratchBytes() int { return s.plan().scratchBytes }

// Run stores the keys and the indexes that are wanted, each packed.
func (s *Sort) Run(keys, indexes, scratch unsafe.Pointer) error {
	p := s.plan()
	at := func(where place) unsafe.Pointer {
		switch where {
		case inKeys:
			return keys
		case inIndexes:
			return indexes
		case nowhere:
			return nil
		}
		return unsafe.Add(scratch, where)
	}
	type function func(*Sort, plan, func(place) unsafe.Pointer) error
	run := [...]function{1: runSort[uint8, uint32], 2: runSort[uint16, uint32], 4: runSort[uint32, uint32], 8: runSort[uint64, uint32]}
	if p.tagSize == 8 {
		run = [...]function{1: runSort[uint8, uint64], 2: runSort[uint16, uint64], 4: runSort[uint32, uint64], 8: runSort[uint64, uint64]}
	}
	return run[s.Formula.Type().Size()](s, p, at)
}

// A count holds any position in a row.
type count interface{ uint32 | uint64 }

// A sorter has two sides of keys, which are ranks unless there is a comparator.
type sorter[W rows.Word, C count] struct {
	team
	keys       [2][]W
	tags       [2][]C // or none
	descending bool
	long       int // a row above this is sorted by all cores together
}

// A part is a range of positions, and the side on which its keys now are.
type part struct{ first, end, side int }

func (p part) len() int { return p.end - p.first }

func runSort[W rows.Word, C count](job *Sort, p plan, at func(place) unsafe.Pointer) error {
	n, t := job.Rows.Elements, job.Formula.Type()
	s := &sorter[W, C]{team: team{function: job.Less}, descending: job.Descending, long: max(n/(8*cores()), 2*grain)}
	for side := range 2 {
		s.keys[side] = sliceAt[W](at(p.keys[side]), n)
		if tags := at(p.tags[side]); tags != nil {
			s.tags[side] = sliceAt[C](tags, n)
		}
	}
	in, ranks := source(job.Sequence, t, false), newRanking[W](t, job.Descending)
	settled, err := in.settle(at(p.keys[1]))
	if err != nil {
		return err
	}
	s.eachTile(n, func(w *worker, first, end int) {
		keys := sliceAt[W](w.load(settled, span(first, end)), end-first)
		if job.Less == nil {
			ranks.rank(s.keys[0][first:end], keys)
		} else {
			copy(s.keys[0][first:end], keys)
		}
		if s.tags[0] != nil {
			number(s.tags[0][first:end], first, &job.Rows)
		}
	})
	s.sortRows(job.Rows.Count, job.Rows.Start, func(int) interval[W] { return between(0, ^W(0)) }, 0)

	if job.WantsKeys && job.Less == nil {
		s.eachTile(n, func(_ *worker, first, end int) { ranks.unrank(s.keys[1][first:end], s.keys[0][first:end]) })
		ranks.restoreTies(&s.team, in, &job.Rows, s.keys[1], s.keys[0])
	}
	if job.IndexType.Size() > p.tagSize {
		s.eachTile(n, func(_ *worker, first, end int) {
			indexes := sliceAt[int64](at(inIndexes), n)[first:end]
			for i, tag := range s.tags[0][first:end] {
				indexes[i] = int64(tag)
			}
		})
	}
	return s.err()
}

// number gives elements their indexes.
func number[C count](tags []C, first int, r *rows.Rows) {
	period := r.Length
	if r.Kind == rows.Ragged {
		period = r.Elements
	}
	index := first % period
	for i := range tags {
		tags[i] = C(index)
		if index++; index == period {
			index = 0
		}
	}
}

// sortRows sorts adjacent rows, and leaves them on side 0.
func (s *sorter[W, C]) sortRows(count int, start func(row int) int, ranks func(row int) interval[W], side int) {
	var (
		mu   sync.Mutex
		long []part
	)
	origin := start(0)
	rowAt := func(step int) int {
		return rows.Search(count, func(row int) bool { return start(row)-origin+row >= step })
	}
	s.each(arith.CeilDiv(start(count)-origin+count, grain), func(w *worker, task int) {
		row, end := rowAt(task*grain), rowAt((task+1)*grain)
		for first := start(row); row < end; row++ {
			p := part{first, start(row + 1), side}
			switch first = p.end; {
			case p.len() > s.long:
				mu.Lock()
				long = append(long, p)
				mu.Unlock()
			case s.function != nil:
				s.mergeSort(w, p.first, p.end, 0)
			default:
				s.radixSort(p, ranks(row), sliceAt[C](unsafe.Pointer(&w.out), tileLen))
			}
		}
	})
	for _, p := range long {
		if s.function != nil {
			s.mergeSortTogether(p)
		} else {
			s.radixSortTogether(p)
		}
	}
}

// move copies a part to a position on a side.
func (s *sorter[W, C]) move(p part, to, side int) {
	if p.side == side {
		return
	}
	copy(s.keys[side][to:], s.keys[p.side][p.first:p.end])
	if s.tags[0] != nil {
		copy(s.tags[side][to:], s.tags[p.side][p.first:p.end])
	}
}
