package pool

import "sync/atomic"

// A Timeline is a sequence of work, numbered from 1, that completes in order.
// It belongs to one Pool.
type Timeline struct {
	// Completed is the last number known to be complete. Its owner may raise it
	// at any time, with no lock.
	Completed atomic.Uint64

	shelf   shelf // free blocks that only this timeline still uses
	holding bool  // whether it is among the pool's holders
}

// A Use is a piece of work that touches a block. The zero Use is none.
type Use struct {
	Timeline *Timeline
	Number   uint64
}

// Complete reports whether the work is known to be complete.
func (u Use) Complete() bool { return u.Timeline == nil || u.Timeline.Completed.Load() >= u.Number }

// later returns the later of two uses, each of the same timeline or zero.
func later(u, v Use) Use {
	if v.Number > u.Number {
		return v
	}
	return u
}
