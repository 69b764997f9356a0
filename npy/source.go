package npy

import (
	"bytes"
	"fmt"
	"io"

	"github.com/anywarp/anywarp/internal/dtype"
)

// credit is how many bytes are allocated for each that a stream has delivered.
const credit = 16

// A source is the elements of one array, still to be read.
type source struct {
	header
	r        io.Reader
	size     int // in bytes, by the header's word
	consumed int
	// Where r can seek, start and end are the offsets of the first element and
	// of the end of r. Otherwise both are 0.
	start, end int64
}

func newSource(r io.Reader) (*source, error) {
	h, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	s := &source{header: h, r: r}
	s.size, _ = h.dataBytes()
	return s, s.measure()
}

func (s *source) measure() error {
	seeker, ok := s.r.(io.Seeker)
	if !ok {
		return nil
	}
	start, startErr := seeker.Seek(0, io.SeekCurrent)
	end, endErr := seeker.Seek(0, io.SeekEnd)
	if startErr == nil && endErr == nil { // a pipe has the method, and refuses
		s.start, s.end = start, end
		_, err := seeker.Seek(start, io.SeekStart)
		return err
	}
	return nil
}

// checkSurplus refuses bytes after the elements, unless they start another array.
func (s *source) checkSurplus(r io.ReaderAt) error {
	surplus := s.end - s.start - int64(s.size)
	if surplus <= 0 {
		return nil
	}
	next, err := readAtMost(io.NewSectionReader(r, s.end-surplus, surplus), len(magic))
	if err != nil || next == magic {
		return err
	}
	return fmt.Errorf("its header claims %s, which is %d bytes, but %d follow; save it again, or use Read to ignore the rest", s.header, s.size, s.end-s.start)
}

// substantiate checks the header's claim before memory is allocated for it. A
// stream of unknown length has to deliver a share of the elements first.
func (s *source) substantiate() error {
	if s.end > 0 {
		if available := s.end - s.start; available < int64(s.size) {
			return s.truncated(available)
		}
		return nil
	}
	var advance bytes.Buffer
	n, err := io.CopyN(&advance, s.r, int64(s.size/credit))
	if ended(err) {
		return s.truncated(n)
	}
	s.r = io.MultiReader(&advance, s.r)
	return err
}

// next fills data with the next elements, as they lie in an array.
func (s *source) next(data []byte) error {
	n, err := io.ReadFull(s.r, data)
	s.consumed += n
	switch {
	case ended(err):
		return s.truncated(int64(s.consumed))
	case err != nil:
		return err
	case s.element == dtype.Bool:
		normaliseBools(data)
	case s.bigEndian:
		swapBytes(data, s.element.Size())
	}
	return nil
}

func (s *source) truncated(available int64) error {
	return fmt.Errorf("it is truncated: its header claims %s, which is %d bytes, and %d follow: %w", s.header, s.size, available, io.ErrUnexpectedEOF)
}
