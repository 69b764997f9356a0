package gpubin

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
)

var le = binary.LittleEndian

// A span is a stretch of a file. Every offset and size that a file gives goes through one.
type span struct {
	r           io.ReaderAt
	start, size uint64
}

func spanOf(data []byte) span { return span{bytes.NewReader(data), 0, uint64(len(data))} }

// slice returns a part of the span. What names the part, should it not be there.
func (s span) slice(what string, offset, size uint64) (span, error) {
	if offset > s.size || size > s.size-offset {
		return span{}, fmt.Errorf("%s is cut short: it needs %d bytes at offset %d of %d", what, size, offset, s.size)
	}
	return span{s.r, s.start + offset, size}, nil
}

// from returns what follows an offset, which may be nothing.
func (s span) from(offset uint64) span {
	offset = min(offset, s.size)
	return span{s.r, s.start + offset, s.size - offset}
}

// read returns a part of the span that is to be held in memory.
func (s span) read(what string, offset, size uint64) ([]byte, error) {
	part, err := s.slice(what, offset, size)
	if err != nil {
		return nil, err
	}
	if size > maxTable {
		return nil, fmt.Errorf("%s has %d bytes, and the limit is %d", what, size, maxTable)
	}
	data := make([]byte, size)
	if err := part.fill(what, data); err != nil {
		return nil, err
	}
	return data, nil
}

// fill reads the first bytes of a span that is known to have so many.
func (s span) fill(what string, data []byte) error {
	if len(data) == 0 {
		return nil
	}
	if n, err := s.r.ReadAt(data, int64(s.start)); n < len(data) {
		return fmt.Errorf("reading %s: %w", what, err)
	}
	return nil
}

// head returns the first n bytes, or all if there are fewer.
func (s span) head(n uint64) ([]byte, error) { return s.read("a header", 0, min(n, s.size)) }

func (s span) reader() *io.SectionReader {
	return io.NewSectionReader(s.r, int64(s.start), int64(s.size))
}

// cString returns the text from an offset to the next NUL, or to the end.
func cString(data []byte, offset uint64) []byte {
	text, _, _ := bytes.Cut(data[min(offset, uint64(len(data))):], []byte{0})
	return text
}

// text returns a string that ends with a NUL or with the span.
func (s span) text(what string, offset, limit uint64) (string, error) {
	if _, err := s.slice(what, offset, 1); err != nil {
		return "", err
	}
	data, err := s.from(offset).head(limit + 1)
	text := cString(data, 0)
	if uint64(len(text)) > limit {
		return "", fmt.Errorf("%s has more than %d bytes, the limit", what, limit)
	}
	return string(text), err
}
