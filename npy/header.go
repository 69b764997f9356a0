package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/anywarp/anywarp/internal/dtype"
)

const (
	magic = "\x93NUMPY"
	// maxHeaderBytes is far more than any array of numbers needs.
	maxHeaderBytes = 1 << 20
	// NumPy starts the elements at a multiple of alignment, and leaves room for
	// the slowest axis to grow to growthDigits digits.
	alignment    = 64
	growthDigits = 21
)

// A header describes the elements that follow it.
type header struct {
	element   dtype.Type
	bigEndian bool
	fortran   bool // the first axis varies fastest
	shape     []int
}

func (h header) String() string { return fmt.Sprintf("%s of shape %s", h.element, tuple(h.shape)) }

// dataBytes returns the size of the elements, or false if the lengths overflow.
// As in NumPy, an axis of length 0 does not excuse the others.
func (h header) dataBytes() (int, bool) {
	size, bound := h.element.Size(), h.element.Size()
	for _, n := range h.shape {
		if n > math.MaxInt/bound {
			return 0, false
		}
		size, bound = size*n, bound*max(n, 1)
	}
	return size, true
}

// readHeader reads up to the first element, and no further.
func readHeader(r io.Reader) (header, error) {
	start, err := readAtMost(r, len(magic)+2)
	switch {
	case err != nil:
		return header{}, err
	case len(start) == 0:
		return header{}, fmt.Errorf("it is empty: %w", io.EOF)
	case !strings.HasPrefix(start, magic) && !strings.HasPrefix(magic, start):
		return header{}, mistaken(start)
	case len(start) < len(magic)+2:
		return header{}, errShortHeader
	}

	major, minor := start[len(magic)], start[len(magic)+1]
	if major < 1 || major > 3 || minor != 0 {
		return header{}, fmt.Errorf("its format is version %d.%d, and only 1.0, 2.0 and 3.0 are known", major, minor)
	}
	var field [4]byte
	if _, err := io.ReadFull(r, field[:min(2*major, 4)]); ended(err) {
		return header{}, errShortHeader
	} else if err != nil {
		return header{}, err
	}
	length := binary.LittleEndian.Uint32(field[:])
	if length > maxHeaderBytes {
		return header{}, fmt.Errorf("its header claims to be %d bytes long, and the limit is %d; the file is corrupt", length, maxHeaderBytes)
	}

	text, err := readAtMost(r, int(length))
	if err != nil {
		return header{}, err
	}
	if len(text) < int(length) {
		return header{}, fmt.Errorf("it is truncated: its header claims %d bytes, and %d follow: %w", length, len(text), io.ErrUnexpectedEOF)
	}
	return parseHeader(text)
}

var errShortHeader = fmt.Errorf("it is truncated before its header: %w", io.ErrUnexpectedEOF)

func ended(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

// readAtMost allocates only for the bytes that arrive.
func readAtMost(r io.Reader, n int) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(n)))
	return string(data), err
}

// encode returns the header as np.save writes it. Version 1 has room for any
// shape that an array can have.
func (h header) encode() []byte {
	order, slowest := "False", 0
	if h.fortran {
		order, slowest = "True", len(h.shape)-1
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': %s, }", h.descr(), order, tuple(h.shape))
	if len(h.shape) > 0 {
		text += strings.Repeat(" ", growthDigits-len(strconv.Itoa(h.shape[slowest])))
	}
	const start, lengthBytes = magic + "\x01\x00", 2
	text += strings.Repeat(" ", alignment-(len(start)+lengthBytes+len(text)+len("\n"))%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(start), uint16(len(text))), text...)
}

// tuple spells a shape as Python does.
func tuple(shape []int) string {
	if len(shape) == 1 {
		return fmt.Sprintf("(%d,)", shape[0])
	}
	lengths := make([]string, len(shape))
	for i, n := range shape {
		lengths[i] = strconv.Itoa(n)
	}
	return "(" + strings.Join(lengths, ", ") + ")"
}
