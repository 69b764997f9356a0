package pool

import (
	"slices"

	"github.com/anywarp/anywarp/internal/backend"
)

// A Block is a part of a segment. The blocks of a segment tile it.
type Block struct {
	backend.Span
	// Inherited is work, on the timeline that took the block, that may still be
	// using what the block held before. Other timelines must wait for it.
	Inherited Use

	class         class
	segment       uint64 // orders segments by age
	before, after *Block // its neighbours in the segment
	shelf         *shelf // nil while it is taken or deferred
}

// cut shortens b to size, and returns the rest.
func (b *Block) cut(size int) *Block {
	rest := *b
	rest.Offset += size
	rest.Size -= size
	rest.before = b
	if b.after != nil {
		b.after.before = &rest
	}
	b.Size, b.after = size, &rest
	return &rest
}

// absorbNext extends b over the block after it. Neither is on a shelf.
func (b *Block) absorbNext() {
	next := b.after
	b.Size += next.Size
	b.Inherited = later(b.Inherited, next.Inherited)
	b.after = next.after
	if b.after != nil {
		b.after.before = b
	}
}

// precedes orders blocks by size, and then by age and address, which packs
// the old segments and lets the new ones empty.
func (b *Block) precedes(other *Block) bool {
	switch {
	case b.Size != other.Size:
		return b.Size < other.Size
	case b.segment != other.segment:
		return b.segment < other.segment
	}
	return b.Offset < other.Offset
}

type class uint8

const (
	small class = iota
	large
	classes
)

func classOf(bytes int) class {
	if bytes <= largestSmall {
		return small
	}
	return large
}

// A shelf holds free blocks of each class, in order.
type shelf [classes][]*Block

// position returns the number of blocks on the shelf that precede b. Unlike
// package slices, it compares without a call, on the path of every allocation.
func (s *shelf) position(b *Block) int {
	row := s[b.class]
	low, high := 0, len(row)
	for low < high {
		if middle := (low + high) / 2; row[middle].precedes(b) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// fit returns the first block of at least size bytes, or nil.
func (s *shelf) fit(class class, size int) *Block {
	if i := s.position(&Block{Span: backend.Span{Size: size}, class: class}); i < len(s[class]) {
		return s[class][i]
	}
	return nil
}

func (s *shelf) insert(b *Block) {
	s[b.class] = slices.Insert(s[b.class], s.position(b), b)
	b.shelf = s
}

func (s *shelf) remove(b *Block) {
	i := s.position(b)
	s[b.class] = slices.Delete(s[b.class], i, i+1)
	b.shelf = nil
}

// extract removes and returns the blocks that match.
func (s *shelf) extract(match func(*Block) bool) []*Block {
	var matched []*Block
	for class := range s {
		s[class] = slices.DeleteFunc(s[class], func(b *Block) bool {
			if !match(b) {
				return false
			}
			b.shelf = nil
			matched = append(matched, b)
			return true
		})
	}
	return matched
}

func (s *shelf) empty() bool { return len(s[small]) == 0 && len(s[large]) == 0 }
