package sorting

import (
	"github.com/anywarp/anywarp/internal/kernels/dense"
	"github.com/anywarp/anywarp/internal/kernels/rows"
	"github.com/anywarp/anywarp/simt"
)

// MaxShort is the most keys that a thread sorts alone.
const MaxShort = 64

// SortShortRows sorts each row with one thread, by a network of a size that is
// a power of two and at least the length. A block takes perBlock rows.
func SortShortRows[W rows.Word](t simt.Thread, o Order, network, perBlock, count, length int, out []W, load dense.Load[W]) {
	// An odd pitch spreads a warp's rows over the banks.
	pitch := network + 1
	staged := simt.Shared[W](t, perBlock*pitch)
	first := t.Block() * perBlock
	count = min(count-first, perBlock)

	// To move keys, threads take the places of the network in turns.
	column, rowsAtOnce := t.Index()%network, Digits/network
	row := func(i int) int { return i*rowsAtOnce + t.Index()/network }
	var held [MaxShort]W
	origin := first*length + min(column, length-1)
	for i := range perBlock / rowsAtOnce {
		offset := min(uint32(row(i)), uint32(count-1)) * uint32(length)
		held[i] = load(dense.Index{}, dense.Index{Start: origin + int(offset)})
	}
	for i := range perBlock / rowsAtOnce {
		if column >= length {
			held[i] = lastKey[W](o)
		}
		staged[row(i)*pitch+column] = held[i]
	}
	t.Sync()
	if t.Index() < count {
		keys := staged[t.Index()*pitch:]
		if !sortByNetwork(o, network, keys) {
			sortByInsertion(o, keys[:length])
		}
	}
	t.Sync()
	for at := t.Index() / network; at < count && column < length; at += rowsAtOnce {
		out[(first+at)*length+column] = staged[at*pitch+column]
	}
}

// sortByNetwork sorts ranks with Batcher's bitonic network, which is not stable.
// That shows only in keys that share a rank and differ, such as the two zeros,
// so it leaves a row that has one of those alone, and reports false.
func sortByNetwork[W rows.Word](o Order, network int, keys []W) bool {
	var (
		ranks [MaxShort]W
		lost  W
	)
	for i := range network {
		ranks[i] = Rank(o, keys[i])
		lost |= keys[i] ^ keyOf(o, ranks[i])
	}
	if lost != 0 {
		return false
	}
	exchange := func(mask int) {
		for i := range network {
			if j := i ^ mask; i < j {
				ranks[i], ranks[j] = min(ranks[i], ranks[j]), max(ranks[i], ranks[j])
			}
		}
	}
	for size := 2; size <= network; size *= 2 {
		exchange(size - 1)
		for distance := size / 4; distance > 0; distance /= 2 {
			exchange(distance)
		}
	}
	for i := range network {
		keys[i] = keyOf(o, ranks[i])
	}
	return true
}

func sortByInsertion[W rows.Word](o Order, keys []W) {
	for i := 1; i < len(keys); i++ {
		key, j := keys[i], i
		for ; j > 0 && Rank(o, key) < Rank(o, keys[j-1]); j-- {
			keys[j] = keys[j-1]
		}
		keys[j] = key
	}
}
