package gpubin

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/anywarp/anywarp/internal/lazy"
)

const bundleMagic, compressedMagic = "__CLANG_OFFLOAD_BUNDLE__", "CCOB"

var bundleID = lazy.Regexp(`^[a-z0-9]+-[[:graph:]]*$`)

type bundleEntry struct {
	span
	id string
}

// bundle reads clang's container for HIP and OpenMP.
func (s *scanner) bundle(in span) (piece, error) {
	entries, size, err := bundleEntries(in)
	if err != nil {
		return piece{}, err
	}
	slices.SortStableFunc(entries, func(a, b bundleEntry) int { return cmp.Compare(a.start, b.start) })
	p := piece{Unit{Format: Bundle}, size}
	for _, entry := range entries {
		producer, label := parseBundleID(entry.id)
		if producer == "host" || entry.size == 0 {
			continue
		}
		var images []Image
		if s.packed > 0 && entry.start > maxPeek && len(p.Images) > 0 {
			images, err = label.unread(entry.size, p.Images[0].Kind), s.count(1)
		} else {
			images, err = s.contents(entry.span)
		}
		if err != nil {
			return piece{}, fmt.Errorf("%s: %w", entry.id, err)
		}
		p.Images = append(p.Images, label.apply(images)...)
	}
	p.Relocatable = allBitcode(p.Images)
	return p, nil
}

// allBitcode reports whether images are what -fgpu-rdc leaves for the device link.
func allBitcode(images []Image) bool {
	return !slices.ContainsFunc(images, func(image Image) bool { return image.Kind != Bitcode })
}

func bundleEntries(in span) (entries []bundleEntry, end uint64, _ error) {
	const what, entrySize = "an offload bundle's table", 24
	header, err := in.read(what, uint64(len(bundleMagic)), 8)
	if err != nil {
		return nil, 0, err
	}
	count := le.Uint64(header)
	if err := checkCount(what, count); err != nil {
		return nil, 0, err
	}
	next := uint64(len(bundleMagic) + len(header))
	for range count {
		record, err := in.read(what, next, entrySize)
		if err != nil {
			return nil, 0, err
		}
		offset, size, idSize := le.Uint64(record), le.Uint64(record[8:]), le.Uint64(record[16:])
		id, err := in.read(what, next+entrySize, min(idSize, maxName))
		if err != nil {
			return nil, 0, err
		}
		if idSize > maxName || !bundleID().Match(id) {
			return nil, 0, fmt.Errorf("%s has %.40q where a target should be", what, id)
		}
		contents, err := in.slice("the offload bundle's entry for "+string(id), offset, size)
		if err != nil {
			return nil, 0, err
		}
		entries = append(entries, bundleEntry{contents, string(id)})
		next, end = next+entrySize+idSize, max(end, offset+size)
	}
	return entries, max(end, next), nil
}

// isCompressedBundle looks at the high bytes of the version and the method too, as text can begin with four capitals.
func isCompressedBundle(head []byte) bool {
	return begins(head, compressedMagic) && len(head) >= 8 && head[5] == 0 && head[7] == 0
}

func (s *scanner) compressedBundle(in span) (piece, error) {
	const what = "a compressed offload bundle"
	header, err := in.read(what, 0, 32) // the longest header; the shortest has a stream behind it
	if err != nil {
		return piece{}, err
	}
	version, method := le.Uint16(header[4:]), le.Uint16(header[6:])
	if method > 1 {
		return piece{}, fmt.Errorf("%s uses method %d, which is neither zlib nor zstd", what, method)
	}
	packed := compressed{method: [...]string{"zlib", "zstd"}[method]}
	var headerSize, size uint64
	switch version {
	case 1:
		headerSize, packed.plainSize = 20, uint64(le.Uint32(header[8:]))
		size, err = s.measure(packed.method, in.from(headerSize))
		size += headerSize
	case 2:
		headerSize, size, packed.plainSize = 24, uint64(le.Uint32(header[8:])), uint64(le.Uint32(header[12:]))
	case 3:
		headerSize, size, packed.plainSize = 32, le.Uint64(header[8:]), le.Uint64(header[16:])
	default:
		err = fmt.Errorf("%s has version %d, and we know 1 to 3", what, version)
	}
	if err == nil {
		in, err = in.slice(what, 0, size)
	}
	if err != nil {
		return piece{}, err
	}
	packed.span = in.from(headerSize)
	images, err := s.within(what, packed, func(plain span) ([]Image, error) {
		if head, err := plain.head(pieceHead); !begins(head, bundleMagic) {
			return nil, cmp.Or(err, errors.New("it holds no bundle"))
		}
		p, err := s.piece(plain)
		return p.Images, err
	})
	return piece{Unit{Format: Bundle, Images: images, Relocatable: allBitcode(images)}, size}, err
}
