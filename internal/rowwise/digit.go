package rowwise

import (
	"math/bits"

	"github.com/anywarp/anywarp/internal/kernels/rows"
)

// The loops here are kept from being inlined, since in a larger function their
// variables end up in memory.

// An interval holds ranks whose distances from the least fit so many bits.
type interval[W rows.Word] struct {
	least W
	width int
}

func between[W rows.Word](least, most W) interval[W] {
	return interval[W]{least, bits.Len64(uint64(most - least))}
}

//go:noinline
func bounds[W rows.Word](keys []W) (least, most W) {
	low, high := uint64(keys[0]), uint64(keys[0]) // since bytes would be chosen by branches
	for _, key := range keys {
		low, high = min(low, uint64(key)), max(high, uint64(key))
	}
	return W(low), W(high)
}

// A digit is some bits of a rank's distance from the least.
type digit[W rows.Word] struct {
	least        W
	shift, width int
}

// top returns the interval's highest bits, up to some number of them.
func (in interval[W]) top(width int) digit[W] {
	return digit[W]{in.least, max(in.width-width, 0), min(in.width, width)}
}

func (d digit[W]) of(key W) uint64 { return uint64(key-d.least) >> (d.shift & 63) }

// bucket returns the ranks whose top digit has a value.
func (d digit[W]) bucket(value int) interval[W] {
	return interval[W]{d.least + W(value)<<d.shift, d.shift}
}

// tally adds to the count of each key's digit.
//
//go:noinline
func tally[W rows.Word, C count](keys []W, d digit[W], counts []C) {
	mask := uint64(len(counts) - 1)
	_ = counts[mask]
	for ; len(keys) > 4; keys = keys[4:] {
		counts[d.of(keys[0])&mask]++
		counts[d.of(keys[1])&mask]++
		counts[d.of(keys[2])&mask]++
		counts[d.of(keys[3])&mask]++
	}
	for _, key := range keys {
		counts[d.of(key)&mask]++
	}
}

// claim returns the next place for a digit.
func claim[C count](next *C) C {
	*next++
	return *next - 1
}

// scatter puts each key in the next place for its digit.
//
//go:noinline
func scatter[W rows.Word, C count](out, keys []W, d digit[W], next []C) {
	mask := uint64(len(next) - 1)
	_ = next[mask]
	for ; len(keys) > 4; keys = keys[4:] {
		first, second := claim(&next[d.of(keys[0])&mask]), claim(&next[d.of(keys[1])&mask])
		third, fourth := claim(&next[d.of(keys[2])&mask]), claim(&next[d.of(keys[3])&mask])
		out[first], out[second], out[third], out[fourth] = keys[0], keys[1], keys[2], keys[3]
	}
	for _, key := range keys {
		out[claim(&next[d.of(key)&mask])] = key
	}
}

//go:noinline
func scatterTagged[W rows.Word, C count](out, keys []W, tagsOut, tags []C, d digit[W], next []C) {
	mask := uint64(len(next) - 1)
	_, tags, tagsOut = next[mask], tags[:len(keys)], tagsOut[:len(out)]
	for i, key := range keys {
		to := claim(&next[d.of(key)&mask])
		out[to], tagsOut[to] = key, tags[i]
	}
}
