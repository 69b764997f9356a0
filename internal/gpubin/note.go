package gpubin

import (
	"debug/elf"

	"github.com/anywarp/anywarp/internal/arith"
)

// A note is the description in an ELF note, with what says how to read it.
type note struct {
	span
	owner string
	kind  uint32
}

// eachNote visits the notes in order, so that a compressed file is read without going back.
func (f *elfFile) eachNote(visit func(note) error) error {
	places, err := f.notePlaces()
	if err != nil {
		return err
	}
	const headerSize, longestOwner = 12, 8
	for _, place := range places {
		notes, err := f.slice("a note", place.offset, place.size)
		if err != nil {
			return err
		}
		for notes.size >= headerSize {
			header, err := notes.head(headerSize + longestOwner)
			if err != nil {
				return err
			}
			start, size := headerSize+arith.RoundUp(uint64(f.order.Uint32(header)), 4), uint64(f.order.Uint32(header[4:]))
			description, err := notes.slice("a note", start, size)
			if err != nil {
				return err
			}
			if err := visit(note{description, string(cString(header, headerSize)), f.order.Uint32(header[8:])}); err != nil {
				return err
			}
			notes = notes.from(start + arith.RoundUp(size, 4))
		}
	}
	return nil
}

// notePlaces prefers the table of segments, which is at the front of the file.
func (f *elfFile) notePlaces() (places []segment, err error) {
	segments, err := f.segments()
	for _, s := range segments {
		if s.kind == elf.PT_NOTE {
			places = append(places, s)
		}
	}
	if err != nil || places != nil {
		return places, err
	}
	sections, err := f.sections()
	for _, s := range sections {
		if s.kind == elf.SHT_NOTE {
			places = append(places, segment{offset: s.offset, size: s.size})
		}
	}
	return places, err
}
