// Package pool carves a device's large allocations, called segments, into
// blocks, and knows when a freed block may be used again.
//
// Work on a device is asynchronous, so a block is usually freed before the work
// that uses it has run. The one timeline that still uses such a block may have
// it back at once, since its work runs in order. All others get it only when
// every use is complete.
//
// A Pool only keeps the books. It calls no backend and takes no lock, and is
// not safe for concurrent use.
package pool

import (
	"slices"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/backend"
)

const (
	unit        = 512
	segmentUnit = 2 << 20
	// Small blocks have segments of their own, so that one of them does not keep
	// a huge segment from being merged or released.
	largestSmall = 1 << 20
)

// BlockSize returns the size of the block that serves a request.
func BlockSize(bytes int) int { return arith.RoundUp(bytes, unit) }

// SegmentSize returns the size of the segment to Add for a request.
func SegmentSize(bytes int) int { return arith.RoundUp(bytes, segmentUnit) }

// A Pool holds the segments of one device. The zero Pool is empty.
type Pool struct {
	idle     shelf       // free blocks that nothing uses
	holders  []*Timeline // every timeline whose shelf may hold a block
	deferred []deferral  // free blocks that several timelines use
	serial   uint64
}

type deferral struct {
	block *Block
	uses  []Use
}

// Add takes in a new segment of SegmentSize(bytes), and returns a block of it.
func (p *Pool) Add(segment backend.Memory, bytes int) *Block {
	p.serial++
	b := &Block{
		Span:    backend.Span{Memory: segment, Size: SegmentSize(bytes)},
		class:   classOf(bytes),
		segment: p.serial,
	}
	return p.split(b, BlockSize(bytes))
}

// Take returns the smallest free block that t may use, cut to size, or nil.
func (p *Pool) Take(t *Timeline, bytes int) *Block {
	size, class := BlockSize(bytes), classOf(bytes)
	b := t.shelf.fit(class, size)
	if b == nil || b.Size > size {
		if idle := p.idle.fit(class, size); idle != nil && (b == nil || idle.Size < b.Size) {
			b = idle
		}
	}
	if b == nil {
		return p.takeRun(t, class, size)
	}
	b.shelf.remove(b)
	return p.split(b, size)
}

// takeRun joins adjacent blocks of which some are t's and some idle. Put keeps
// those apart, because the joined block is withheld from other timelines.
func (p *Pool) takeRun(t *Timeline, class class, size int) *Block {
	usable := func(b *Block) bool { return b != nil && (b.shelf == &t.shelf || b.shelf == &p.idle) }
	for _, first := range t.shelf[class] {
		if usable(first.before) {
			first = first.before
		}
		total := 0
		for b := first; usable(b) && total < size; b = b.after {
			total += b.Size
		}
		if total < size {
			continue
		}
		first.shelf.remove(first)
		for first.Size < size {
			first.after.shelf.remove(first.after)
			first.absorbNext()
		}
		return p.split(first, size)
	}
	return nil
}

// split cuts b down to size, and shelves the rest.
func (p *Pool) split(b *Block, size int) *Block {
	if b.Size > size {
		p.shelve(b.cut(size))
	}
	return b
}

// Put frees a block, given the last use of it on each timeline. Those uses must
// include, or follow, the block's Inherited one. Put does not retain uses.
func (p *Pool) Put(b *Block, uses []Use) {
	b.Inherited = Use{}
	for _, u := range uses {
		switch {
		case u.Complete():
		case b.Inherited.Timeline == nil || b.Inherited.Timeline == u.Timeline:
			b.Inherited = later(b.Inherited, u)
		default:
			b.Inherited = Use{}
			p.deferred = append(p.deferred, deferral{b, slices.Clone(uses)})
			return
		}
	}
	p.shelve(b)
}

// shelve merges b with its like on either side, and files the result.
func (p *Pool) shelve(b *Block) {
	to := &p.idle
	if t := b.Inherited.Timeline; t != nil {
		to = &t.shelf
		if !t.holding {
			t.holding = true
			p.holders = append(p.holders, t)
		}
	}
	if b.before != nil && b.before.shelf == to {
		b = b.before
		to.remove(b)
		b.absorbNext()
	}
	if b.after != nil && b.after.shelf == to {
		to.remove(b.after)
		b.absorbNext()
	}
	to.insert(b)
}

// Sweep makes available the blocks whose uses have completed since Put.
func (p *Pool) Sweep() {
	deferred := p.deferred
	p.deferred = nil
	for _, d := range deferred {
		p.Put(d.block, d.uses)
	}
	p.holders = slices.DeleteFunc(p.holders, func(t *Timeline) bool {
		for _, b := range t.shelf.extract(func(b *Block) bool { return b.Inherited.Complete() }) {
			b.Inherited = Use{}
			p.shelve(b)
		}
		t.holding = !t.shelf.empty()
		return !t.holding
	})
}

// Trim gives up the segments that are wholly idle, for the caller to free.
func (p *Pool) Trim() []backend.Span {
	var segments []backend.Span
	for _, b := range p.idle.extract(func(b *Block) bool { return b.before == nil && b.after == nil }) {
		segments = append(segments, b.Span)
	}
	return segments
}
