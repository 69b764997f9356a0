package ragged

import (
	"math"

	"github.com/anywarp/anywarp/internal/kernels/rows"
	"github.com/anywarp/anywarp/simt"
)

// none is the index of an item that is not there.
const none = -1

// The entries of a survey's report, which all start from 0. They have 32 bits,
// as some devices have no wider atomics.
const (
	fromOutside = iota // how many values there are from the first that is out of range
	fromFall           // likewise, from the first that is less than the one before
	steepestRise
	greatestValue
	sumLow
	sumHigh
	reportLength
)

func surveyValues(t simt.Thread, values []int32, low, high int, report []uint32) {
	var outside, fall, rise, greatest, sum int
	for i := range t.Each(len(values)) {
		v, before := int(values[i]), int(values[max(i-1, 0)])
		if v < low || v > high {
			outside = max(outside, len(values)-i)
		}
		if v < before {
			fall = max(fall, len(values)-i)
		}
		rise, greatest, sum = max(rise, v-before), max(greatest, v), sum+v
	}
	for i, found := range [...]int{fromOutside: outside, fromFall: fall, steepestRise: rise, greatestValue: greatest} {
		if found > 0 {
			simt.AtomicMax(&report[i], uint32(found))
		}
	}
	if sum != 0 {
		before := int(simt.AtomicAdd(&report[sumLow], uint32(sum)))
		if carried := uint32((before + sum) >> 32); carried != 0 {
			simt.AtomicAdd(&report[sumHigh], carried)
		}
	}
}

// A lattice is the sequence that climbs by one stride within each period, and by another between them.
type lattice struct{ start, period, within, between int }

func counting(start, step int) lattice { return lattice{start, math.MaxInt, step, 0} }

func fillLattice(t simt.Thread, l lattice, out []int32) {
	for i := range t.Each(len(out)) {
		periods := 0
		if i >= l.period {
			periods = i / l.period
		}
		out[i] = int32(l.start + (i-periods*l.period)*l.within + periods*l.between)
	}
}

// markRows writes each row's number at its first element.
func markRows(t simt.Thread, splits, marks []int32) {
	for row := range t.Each(len(splits) - 1) {
		if start := splits[row]; start < splits[row+1] {
			marks[start] = int32(row)
		}
	}
}

func findSplits(t simt.Thread, ids, splits []int32) {
	for row := range t.Each(len(splits)) {
		splits[row] = int32(rows.Search(len(ids), func(i int) bool { return int(ids[i]) >= row }))
	}
}

func pickSizes(t simt.Thread, splits, picks, sizes []int32) {
	for i := range t.Each(len(picks)) {
		var size int32
		if row := int(picks[i]); row != none {
			size = splits[row+1] - splits[row]
		}
		sizes[i] = size
	}
}

// pickElements turns a new-to-old map of rows into one of their elements.
func pickElements(t simt.Thread, splits, picks, newSplits, newIDs, elements []int32) {
	for i := range t.Each(len(elements)) {
		row := newIDs[i]
		elements[i] = splits[picks[row]] + (int32(i) - newSplits[row])
	}
}

// pickKept is given the exclusive sums of a mask, with their total.
func pickKept(t simt.Thread, offsets, picks []int32) {
	for i := range t.Each(len(offsets) - 1) {
		if at := offsets[i]; at < offsets[i+1] {
			picks[at] = int32(i)
		}
	}
}

// A window is some columns of rows that are padded to one width.
type window struct {
	width, first, columns int
	padding               Padding
}

func pickPadded(t simt.Thread, splits []int32, w window, picks []int32) {
	for i := range t.Each(len(picks)) {
		row := i / w.columns
		start, size, rank := int(splits[row]), int(splits[row+1]-splits[row]), w.first+i-row*w.columns
		if w.padding&Left != 0 {
			rank -= w.width - size
		}
		if w.padding&Replicate != 0 {
			rank = max(min(rank, size-1), 0)
		}
		pick := none
		if 0 <= rank && rank < size {
			pick = start + rank
		}
		picks[i] = int32(pick)
	}
}

// pickMerged is given where each source starts among the lists of them all.
func pickMerged(t simt.Thread, order, starts, picks []int32) {
	sources := len(starts) - 1
	for i := range t.Each(len(order)) {
		pick := none
		if m := int(order[i]); m >= 0 && m/sources < int(starts[m%sources+1]-starts[m%sources]) {
			pick = int(starts[m%sources]) + m/sources
		}
		picks[i] = int32(pick)
	}
}

// dropLate clears keep for the elements that a sort of each row puts after the first so many.
func dropLate(t simt.Thread, order, splits, ids []int32, most int, keep []bool) {
	for i := range t.Each(len(order)) {
		if i-int(splits[ids[i]]) >= most {
			keep[order[i]] = false
		}
	}
}

func transformElements[T, R any](t simt.Thread, f func(T, int32, int32) R, splits, ids []int32, values []T, out []R) {
	for i := range t.Each(len(out)) {
		row := ids[i]
		out[i] = f(values[i], row, int32(i)-splits[row])
	}
}
