package ragged

import "github.com/anywarp/anywarp/simt"

// mix is the finaliser of SplitMix64, which changes about half the bits for each that differs.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// hashElements gives terms whose sum is a row's hash.
func hashElements(t simt.Thread, values, splits, ids []int32, seed, mask uint64, terms []uint64) {
	for i := range t.Each(len(values)) {
		rank := int32(i) - splits[ids[i]]
		terms[i] = mix(mix(uint64(rank)<<32|uint64(uint32(values[i])))+seed) & mask
	}
}

// electLeaders enters each row in a table, where those with one hash, length and
// parent share a slot that keeps the first of them. Once all are in, running it
// again tells each row its leader. A slot holds a row's number plus one.
func electLeaders(t simt.Thread, hashes []uint64, splits, parents, table, leaders []int32) {
	for row := range t.Each(len(hashes)) {
		hash, size, parent := hashes[row], splits[row+1]-splits[row], parents[row]
		for slot := mix(hash + mix(uint64(parent))); ; slot++ {
			entry := &table[slot&uint64(len(table)-1)]
			other := int(simt.AtomicCompareSwap(entry, 0, int32(row+1))) - 1
			if other == none {
				break
			}
			if hashes[other] == hash && splits[other+1]-splits[other] == size && parents[other] == parent {
				if row < other {
					simt.AtomicMin(entry, int32(row+1))
				}
				leaders[row] = int32(other)
				break
			}
		}
	}
}

// followLeaders counts each leader's rows, and reports any that differs from it.
func followLeaders(t simt.Thread, values, splits, ids, leaders, counts, collided []int32) {
	for row := range t.Each(len(leaders)) {
		simt.AtomicAdd(&counts[leaders[row]], 1)
	}
	for i := range t.Each(len(values)) {
		row := ids[i]
		if values[i] != values[splits[leaders[row]]+(int32(i)-splits[row])] {
			simt.AtomicStore(&collided[0], 1)
		}
	}
}
