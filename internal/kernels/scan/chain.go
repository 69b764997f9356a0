package scan

import "github.com/anywarp/anywarp/simt"

// Tiles hand on their folds through a tree of links. Level 0 has a link for each
// tile, level 1 one for each 256 tiles, and so on. A link holds the fold, within
// its tiles, of the row that is open at their end, and the last of them writes it.
//
// A tile reads at most 255 links on each level, one with each thread. No link
// depends on another of its own level, so there is no chain to wait for, and the
// order of the fold is the same on every run.
const (
	FanBits = 8
	fan     = 1 << FanBits // the threads in a block
)

// A Pass says what one launch does.
//
// Where a block may wait for those that started before it, one launch does all.
// Elsewhere there is first a launch for each level, which only writes its links.
type Pass struct {
	Tiles  int
	Levels int
	Wait   bool
	Only   int // the level to write, or -1 for the launch that stores results
}

// Links returns how many words the links take, with one before them for tickets.
func (p Pass) Links(elementBytes int) int {
	links := 0
	for level := range p.Levels {
		links += p.Tiles >> (FanBits * level)
	}
	return 1 + links*(elementBytes+3)/4
}

// A chain is a thread's view of the links. A word of a link holds 32 bits of the
// value and a bit that says that it is written, so that it needs no fence.
type chain struct {
	Pass
	links []uint64
}

const written = 1 << 32

// take returns the block's tile. Tickets see to it that the tiles before it have started.
func (c chain) take(t simt.Thread, ticket []int) int {
	if t.Index() == 0 {
		ticket[0] = (t.Block()+1)<<(FanBits*uint(max(c.Only, 0))) - 1
		if c.Wait {
			ticket[0] = int(simt.AtomicAdd(&c.links[0], 1))
		}
	}
	t.Sync()
	return ticket[0]
}

// words returns how many words a link has.
func (f folder[W]) words() int {
	if uint64(^W(0)) >= written {
		return 2
	}
	return 1
}

func (f folder[W]) write(c chain, link int, v W) {
	for i := range f.words() {
		simt.AtomicStore(&c.links[1+link*f.words()+i], uint64(uint32(uint64(v)>>(32*i)))|written)
	}
}

func (f folder[W]) read(c chain, link int) W {
	var v uint64
	for i := range f.words() {
		p := &c.links[1+link*f.words()+i]
		word := simt.AtomicLoad(p)
		for word < written && c.Wait {
			word = simt.AtomicLoad(p)
		}
		v |= uint64(uint32(word)) << (32 * i)
	}
	return W(v)
}

// carryInto returns the fold of what earlier tiles hold of a tile's first row,
// and writes the links that end with the tile.
func (f folder[W]) carryInto(op operator[W], c chain, tile, openedIn int, own run[W]) run[W] {
	t, carry := f.t, run[W]{value: f.identity}
	base, count, ends := 0, c.Tiles, true
	for level := range c.Levels {
		if ends && t.Index() == 0 && (c.Wait || level == c.Only) {
			f.write(c, base+tile, f.join(op, carry, own).value)
		}
		if level == c.Only {
			break
		}
		switch first := max(tile&^(fan-1), openedIn); tile - first {
		case 0:
		case 1: // as it mostly is for short rows
			carry.value = op(f.read(c, base+first), carry.value)
		default:
			link := run[W]{value: f.identity}
			if first+t.Index() < tile {
				link.value = f.read(c, base+first+t.Index())
			}
			_, link = f.acrossLanes(op, link)
			t.Sync()
			_, link = f.acrossWarps(op, link)
			carry.value = op(link.value, carry.value)
		}
		ends = ends && tile&(fan-1) == fan-1
		base, count, tile, openedIn = base+count, count>>FanBits, tile>>FanBits, openedIn>>FanBits
	}
	return carry
}
