package sorting

import (
	"github.com/anywarp/anywarp/internal/kernels/dense"
	"github.com/anywarp/anywarp/internal/kernels/rows"
	"github.com/anywarp/anywarp/simt"
)

const (
	digitBits = 8
	// Digits is how many values a digit has, and how many threads a block has.
	Digits = 1 << digitBits
)

// An Order says, at compile time, what the bits of a key mean.
type Order struct {
	Signed     bool
	Infinity   uint64 // its bits, if the keys are floats
	Descending bool
}

// Rank returns a word that compares as the key sorts. The two zeros have one
// rank, and so do all NaNs, above every number's.
func Rank[W rows.Word](o Order, key W) W {
	sign, rank := ^(^W(0) >> 1), key
	switch infinity := W(o.Infinity); {
	case infinity != 0 && key-sign <= infinity: // a negative number
		rank = -key
	case infinity != 0:
		rank = min(key, infinity+1) + sign
	case o.Signed:
		rank = key + sign
	}
	if o.Descending {
		rank = ^rank
	}
	return rank
}

// keyOf returns the key that has a rank, or one of those that share it.
func keyOf[W rows.Word](o Order, rank W) W {
	sign := ^(^W(0) >> 1)
	if o.Descending {
		rank = ^rank
	}
	switch {
	case o.Infinity != 0 && rank < sign:
		return -rank
	case o.Signed:
		return rank - sign
	}
	return rank
}

// lastKey returns a key that no other sorts after.
func lastKey[W rows.Word](o Order) W {
	sign := ^(^W(0) >> 1)
	switch {
	case o.Signed && o.Descending:
		return sign | W(o.Infinity)
	case o.Infinity != 0:
		return W(o.Infinity) + 1 // the NaN that keyOf gives
	case o.Signed:
		return ^sign
	case o.Descending:
		return 0
	}
	return ^W(0)
}

// digitOf shifts the ranks so that each digit of the last key is the greatest.
func digitOf[W rows.Word](o Order, key W, place int) uint32 {
	rank := Rank(o, key) + ^Rank(o, lastKey[W](o))
	return uint32(rank>>(digitBits*uint32(place)&63)) % Digits
}

// A Count holds any position in a row, with two bits to spare.
type Count interface{ uint32 | uint64 }

// CountDigits adds to a histogram, which has Digits counts for each of a key's places.
func CountDigits[W rows.Word, C Count](t simt.Thread, o Order, places int, strip dense.Strip, n int, histogram []C, load dense.Load[W]) {
	counts := simt.Shared[uint32](t, places*Digits)
	for place := range places {
		counts[place*Digits+t.Index()] = 0
	}
	t.Sync()
	count := func(key W) {
		for place := range places {
			simt.AtomicAdd(&counts[place*Digits+int(digitOf(o, key, place))], 1)
		}
	}
	gap := Digits * strip.Width
	start := t.Block()*strip.Packs*gap + t.Index()*strip.Width
	for ; start+(strip.Packs-1)*gap+strip.Width <= n; start += t.Blocks() * strip.Packs * gap {
		var keys [dense.MaxElements]W
		for i := range strip.Packs * strip.Width {
			keys[i] = load(dense.Index{}, dense.Index{Start: start + i/strip.Width*gap, Lane: i % strip.Width})
		}
		for i := range strip.Packs * strip.Width {
			count(keys[i])
		}
	}
	for ; start < n; start += gap {
		for i := start; i < min(start+strip.Width, n); i++ {
			count(load(dense.Index{}, dense.Index{Start: i}))
		}
	}
	t.Sync()
	for place := range places {
		i := place*Digits + t.Index()
		simt.AtomicAdd(&histogram[i], C(counts[i]))
	}
}
