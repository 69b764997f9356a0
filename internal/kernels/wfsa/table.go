package wfsa

import (
	"math"

	"github.com/anywarp/anywarp/simt"
)

// A Slot is an entry of a hash table with linear probing. A key of 0 marks a free one.
type Slot struct{ key, value uint32 }

// How many slots to try before taking a table to be crowded.
const (
	longestProbe = 256 // a run of which has a chance of about 1e-21, if the table is half full
	hastyProbe   = 24  // where a larger table is at hand
)

// patienceFor returns which of those suits a table that may grow to so many slots.
func patienceFor(size, slots int32) int32 {
	if size < slots {
		return hastyProbe
	}
	return longestProbe
}

// home returns the first slot to try.
func home(key uint32, table []Slot) uint32 {
	key *= 0x9e3779b1
	key = (key ^ key>>15) * 0x85ebca6b
	return uint32(uint64(key) * uint64(uint32(len(table))) >> 32)
}

func after(i uint32, table []Slot) uint32 {
	if i+1 == uint32(len(table)) {
		return 0
	}
	return i + 1
}

// claim returns the slot of a state, which it takes if there is none yet; or None if the table is crowded.
func (m *team) claim(table []Slot, state, patience int32) int32 {
	key := uint32(state) + 1
	for i, tries := home(key, table), int32(0); tries < patience; i, tries = after(i, table), tries+1 {
		if old := m.fill(&table[i].key, key); old == 0 || old == key {
			return int32(i)
		}
	}
	return None
}

// find returns the value of a state, or None. The table has a free slot.
func find(table []Slot, state int32) int32 {
	key := uint32(state) + 1
	for i := home(key, table); ; i = after(i, table) {
		switch slot := table[i]; slot.key {
		case key:
			return int32(slot.value)
		case 0:
			return None
		}
	}
}

// rankOf maps scores to words in the same order, all of them above 0, so that atomics can compare them.
func rankOf(score float32) uint32 {
	bits := math.Float32bits(score)
	return bits ^ (uint32(int32(bits)>>31) | 1<<31)
}

func scoreOf(rank uint32) float32 {
	return math.Float32frombits(rank ^ (uint32(int32(^rank)>>31) | 1<<31))
}

// Pack gathers the first words of regions, which start where starts says, into rows with those splits and ids.
func Pack(t simt.Thread, regions []int64, starts []int, splits, ids []int32, out []int64) {
	for i := range t.Each(len(out)) {
		row := ids[i]
		out[i] = regions[starts[row]+i-int(splits[row])]
	}
}
