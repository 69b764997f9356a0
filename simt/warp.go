package simt

import "math/bits"

// WarpSize returns the number of lanes in a warp: a power of two, at most 64.
// It is a constant in the compiled kernel.
func (t Thread) WarpSize() int { return t.warpSize() }

// Lane returns the thread's number within its warp.
func (t Thread) Lane() int { return t.Index() & (t.WarpSize() - 1) }

// Warp returns the warp's number within its block.
func (t Thread) Warp() int { return t.Index() / t.WarpSize() }

// SyncWarp is [Thread.Sync] for one warp. Lanes that exchange values through
// memory need it even where they run in lockstep: a shuffle or a ballot will not do.
func (t Thread) SyncWarp() { t.warpBarrier() }

// Ballot returns a mask with bit i set if lane i voted true. Lanes that have
// returned, or that lie past the end of the block, vote false.
func (t Thread) Ballot(vote bool) uint64 { return t.ballot(vote) }

// Any reports whether any lane of the warp voted true.
func (t Thread) Any(vote bool) bool { return t.Ballot(vote) != 0 }

// All reports whether every running lane of the warp voted true.
func (t Thread) All(vote bool) bool { return t.Ballot(!vote) == 0 }

// Shuffle returns the v that the given lane passed, modulo the warp size. T
// holds only numbers and bools. If that lane has returned or lies past the end
// of the block, the result is undefined, and may only be dropped.
func Shuffle[T any](t Thread, v T, lane int) T { return shuffle(t, v, lane&(t.WarpSize()-1)) }

// ShuffleUp returns v from the lane delta below, or its own v if there is none.
func ShuffleUp[T any](t Thread, v T, delta int) T { return shuffleOrKeep(t, v, t.Lane()-delta) }

// ShuffleDown returns v from the lane delta above, or its own v if there is none.
func ShuffleDown[T any](t Thread, v T, delta int) T { return shuffleOrKeep(t, v, t.Lane()+delta) }

// ShuffleXor returns v from lane Lane()^mask, or its own v if there is none.
func ShuffleXor[T any](t Thread, v T, mask int) T { return shuffleOrKeep(t, v, t.Lane()^mask) }

func shuffleOrKeep[T any](t Thread, v T, lane int) T {
	// The last warp of a block may be short.
	missing := t.BlockSize()%t.WarpSize() != 0 && t.Warp()*t.WarpSize()+lane >= t.BlockSize()
	if uint(lane) >= uint(t.WarpSize()) || missing {
		lane = t.Lane()
	}
	return shuffle(t, v, lane)
}

// WarpReduce combines v over the running lanes of the warp, in lane order, and
// gives each of them the result. The function must be associative.
func WarpReduce[T any](t Thread, v T, combine func(T, T) T) T {
	running := t.Ballot(true)
	// After each round, the running lanes in every aligned group of twice that
	// width agree on the group's result, so any one can speak for the group.
	for width := 1; width < t.WarpSize(); width *= 2 {
		otherGroup := (t.Lane() ^ width) &^ (width - 1)
		speakers := running >> uint(otherGroup) & (1<<uint(width) - 1)
		speaker := otherGroup + bits.Len64(speakers) - 1
		if speakers == 0 {
			speaker = t.Lane()
		}
		first, second := v, shuffle(t, v, speaker)
		if t.Lane()&width != 0 {
			first, second = second, first
		}
		if speakers != 0 {
			v = combine(first, second)
		}
	}
	return v
}

// Number is any type that the ready-made warp reductions accept.
type Number interface {
	~int8 | ~int16 | ~uint8 | ~uint16 | Word
}

// WarpSum returns the sum of v over the running lanes of the warp.
func WarpSum[T Number](t Thread, v T) T { return WarpReduce(t, v, func(x, y T) T { return x + y }) }

// WarpMin returns the least v among the running lanes of the warp.
func WarpMin[T Number](t Thread, v T) T { return WarpReduce(t, v, func(x, y T) T { return min(x, y) }) }

// WarpMax returns the greatest v among the running lanes of the warp.
func WarpMax[T Number](t Thread, v T) T { return WarpReduce(t, v, func(x, y T) T { return max(x, y) }) }
