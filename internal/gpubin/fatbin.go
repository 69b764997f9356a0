package gpubin

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/anywarp/anywarp/internal/target"
)

// fatbinMagic includes the version, 1, and the header's size, 16.
const fatbinMagic = "\x50\xed\x55\xba\x01\x00\x10\x00"

const fatbinHeaderSize, fatbinEntrySize = 16, 64

// The flags of an entry.
const (
	fatbinLZ4          = 1 << 13
	fatbinZstd         = 1 << 15
	fatbinArchitecture = 1 << 20
	fatbinFamily       = 1 << 21
)

var fatbinKinds = map[uint16]Kind{1: PTX, 2: Cubin, 8: LTOIR}

// fatbin reads NVIDIA's container. The driver chooses by the entries' headers, so they are all that we read.
func (s *scanner) fatbin(in span) (piece, error) {
	body, err := fatbinBody(in)
	p := piece{Unit{Format: Fatbin}, fatbinHeaderSize + body.size}
	for err == nil && body.size > 0 {
		var entry fatbinEntry
		if entry, body, err = nextEntry(body); err == nil {
			p.Images, err = append(p.Images, entry.Image), s.count(1)
		}
	}
	return p, err
}

// fatbinBody returns the entries of the fatbin that starts a span.
func fatbinBody(in span) (span, error) {
	header, err := in.read("a fatbin's header", 0, fatbinHeaderSize)
	if err != nil {
		return span{}, err
	}
	return in.slice("a fatbin", fatbinHeaderSize, le.Uint64(header[8:]))
}

type fatbinEntry struct {
	Image
	payload span
}

func nextEntry(in span) (_ fatbinEntry, rest span, _ error) {
	const what = "a fatbin's entry"
	header, err := in.read(what, 0, fatbinEntrySize)
	if err != nil {
		return fatbinEntry{}, span{}, err
	}
	var (
		kind, headerSize, size = le.Uint16(header), uint64(le.Uint32(header[4:])), le.Uint64(header[8:])
		minor, major, sm       = le.Uint16(header[24:]), le.Uint16(header[26:]), le.Uint32(header[28:])
		flags                  = le.Uint64(header[40:])
		packedSize, plainSize  = uint64(le.Uint32(header[16:])), le.Uint64(header[56:])
	)
	if headerSize < fatbinEntrySize {
		return fatbinEntry{}, span{}, fmt.Errorf("%s has a header of %d bytes, where %d are needed", what, headerSize, fatbinEntrySize)
	}
	payload, err := in.slice(what, headerSize, size)
	if err != nil {
		return fatbinEntry{}, span{}, err
	}
	image := Image{Kind: cmp.Or(fatbinKinds[kind], Unknown), Target: smTarget(sm), Size: int64(size)}
	if image.Kind == PTX {
		image.Version = Version{int(major), int(minor)}
	}
	switch {
	case flags&fatbinArchitecture != 0:
		image.Suffix = "a"
	case flags&fatbinFamily != 0:
		image.Suffix = "f"
	}
	switch {
	case flags&fatbinLZ4 != 0:
		image.Compression = "lz4"
	case flags&fatbinZstd != 0:
		image.Compression = "zstd"
	}
	if image.Compression != "" {
		image.Size, err = int64(plainSize), checkExpansion(what, size, plainSize)
		payload.size = min(size, packedSize) // without the padding
	}
	return fatbinEntry{image, payload}, in.from(headerSize + size), err
}

func smTarget(sm uint32) target.ID { return target.ID{Processor: "sm_" + strconv.Itoa(int(sm))} }
