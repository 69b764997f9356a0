package sim

import "math/bits"

// A kind is a way to access memory.
type kind uint8

const (
	read kind = iota
	write
	atomicRead
	atomicWrite
	kinds
)

func (k kind) String() string { return [...]string{"read", "write", "atomic read", "atomic write"}[k] }

func (k kind) writes() bool   { return k == write || k == atomicWrite }
func (k kind) isAtomic() bool { return k == atomicRead || k == atomicWrite }

func (k kind) conflicts(other kind) bool {
	return (k.writes() || other.writes()) && (!k.isAtomic() || !other.isAtomic())
}

// A stamp is an access: its moment, which also tells its block, its line and its
// thread. The zero stamp is none.
type stamp uint64

const (
	threadBits = 10
	lineBits   = 20
)

func stampOf(t *thread, line int) stamp {
	return (stamp(t.block.now)<<lineBits|stamp(line))<<threadBits | stamp(t.index)
}

func (s stamp) moment() moment { return moment(s >> (lineBits + threadBits)) }
func (s stamp) line() int      { return int(s >> threadBits & (1<<lineBits - 1)) }
func (s stamp) thread() int    { return int(s & (1<<threadBits - 1)) }

// A shadow remembers the accesses to one memory, during one launch. It grows
// only with the pages touched, and with the ways in which they are: filling an
// array costs one stamp for each element.
type shadow struct {
	pages    map[int]*page
	recent   [8]*page       // by page number, modulo the length
	released map[int]*clock // what the atomic writes to each address have published
}

const pageBytes = 2048

// A page is divided into cells as large as the smallest access to it so far.
// Each kind of access has layers of one stamp for each cell, and a cell's stamps
// fill the layers from the first.
type page struct {
	number int
	shift  int // the logarithm of a cell's size
	layers [kinds][][]stamp
}

func newShadow() *shadow { return &shadow{pages: map[int]*page{}, released: map[int]*clock{}} }

func (s *shadow) forget() {
	clear(s.released)
	for _, p := range s.pages {
		for _, layers := range p.layers {
			for _, layer := range layers {
				clear(layer)
			}
		}
	}
}

// cells returns the cells that an aligned access covers exactly.
func (s *shadow) cells(address, size int) (p *page, first, end int) {
	number, shift := address/pageBytes, bits.TrailingZeros(uint(size))
	recent := &s.recent[uint(number)%uint(len(s.recent))]
	if p = *recent; p == nil || p.number != number {
		if p = s.pages[number]; p == nil {
			p = &page{number: number, shift: shift}
			s.pages[number] = p
		}
		*recent = p
	}
	if shift < p.shift {
		p.divide(shift)
	}
	first = address % pageBytes >> p.shift
	return p, first, first + size>>p.shift
}

func (p *page) divide(shift int) {
	for _, layers := range p.layers {
		for i, coarse := range layers {
			layers[i] = make([]stamp, pageBytes>>shift)
			for cell := range layers[i] {
				layers[i][cell] = coarse[cell>>(p.shift-shift)]
			}
		}
	}
	p.shift = shift
}

// stamps appends a cell's stamps of one kind to list.
func (p *page) stamps(list []stamp, k kind, cell int) []stamp {
	for _, layer := range p.layers[k] {
		if layer[cell] == 0 {
			break
		}
		list = append(list, layer[cell])
	}
	return list
}

func (p *page) setStamps(k kind, cell int, list []stamp) {
	for len(p.layers[k]) < len(list) {
		p.layers[k] = append(p.layers[k], make([]stamp, pageBytes>>p.shift))
	}
	for i, layer := range p.layers[k] {
		layer[cell] = 0
		if i < len(list) {
			layer[cell] = list[i]
		}
	}
}

func (p *page) has(k kind, cell int) bool { return len(p.layers[k]) > 0 && p.layers[k][0][cell] != 0 }
