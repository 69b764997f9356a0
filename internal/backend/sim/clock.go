package sim

import "math/bits"

// An actor is a thread, a warp or a block.
type actor uint64

// A clock gives each actor a moment, before which its accesses are ordered.
//
// A chain of blocks that each hear from the last makes clocks as long as the
// grid, so they are immutable Patricia trees, which share what they have in
// common: a join costs only as much as the two differ. The nil clock is empty.
type clock struct {
	prefix actor // of a leaf, the actor; of a branch, the bits above bit that all share
	bit    actor // the highest in which a branch's halves differ, or 0 for a leaf
	moment moment
	hash   uint64 // of its contents, since threads that hear the same news build equal trees apart
	halves [2]*clock
}

func clockOf(a actor, when moment) *clock {
	return &clock{prefix: a, moment: when, hash: mix(mix(1, uint64(a)), uint64(when))}
}

func branch(member, bit actor, halves [2]*clock) *clock {
	return &clock{prefix: above(member, bit), bit: bit, hash: mix(mix(1, halves[0].hash), halves[1].hash), halves: halves}
}

// mix adds a word to a hash.
func mix(hash, word uint64) uint64 {
	hash = (hash ^ word) * 0x9e3779b97f4a7c15
	hash = (hash ^ hash>>32) * 0xd6e8feb86659fd93
	return hash ^ hash>>32
}

func (c *clock) of(a actor) moment {
	for c != nil && c.bit != 0 {
		c = c.halves[c.side(a)]
	}
	if c == nil || c.prefix != a {
		return 0
	}
	return c.moment
}

func (c *clock) side(a actor) int { return int(min(a&c.bit, 1)) }

func above(a, bit actor) actor { return a &^ (bit<<1 - 1) }

// join returns the later moment for each actor. It is one of its arguments if it can be.
func join(a, b *clock) *clock {
	switch {
	case a == nil:
		return b
	case b == nil || a.hash == b.hash:
		return a
	case a.bit < b.bit:
		a, b = b, a
	}
	halves := a.halves
	switch {
	case a.bit == 0 && a.prefix == b.prefix:
		if b.moment > a.moment {
			return b
		}
	case a.bit == b.bit && a.prefix == b.prefix:
		if halves = [2]*clock{join(halves[0], b.halves[0]), join(halves[1], b.halves[1])}; halves == b.halves {
			return b
		}
	case a.bit > b.bit && a.prefix == above(b.prefix, a.bit):
		side := a.side(b.prefix)
		halves[side] = join(halves[side], b)
	default:
		bit := actor(1) << (bits.Len64(uint64(a.prefix^b.prefix)) - 1)
		if a.prefix&bit != 0 {
			a, b = b, a
		}
		return branch(a.prefix, bit, [2]*clock{a, b})
	}
	if halves == a.halves {
		return a
	}
	return branch(a.prefix, a.bit, halves)
}
