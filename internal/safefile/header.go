package safefile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/anywarp/anywarp/internal/arrayio"
)

// A file is the length of its header, the header, which is JSON, and then the data.
const (
	LengthBytes = 8
	MetadataKey = "__metadata__"
)

// An Entry is what a header says of one tensor.
type Entry struct {
	Type    string  `json:"dtype"`
	Shape   numbers `json:"shape"`
	Offsets numbers `json:"data_offsets"` // of its start and its end, within the data
}

// Header has an invalid type if arrays lack the entry's.
func (e Entry) Header() arrayio.Header { return arrayio.Header{Type: typeOf(e.Type), Shape: e.Shape} }

// numbers is a short list of lengths or offsets.
type numbers []int

func (n *numbers) UnmarshalJSON(text []byte) error {
	if bytes.Count(text, []byte(",")) >= arrayio.MaxAxes {
		return fmt.Errorf("a list has more than %d numbers", arrayio.MaxAxes)
	}
	// Decoding would take a null for 0.
	if bytes.Contains(text, []byte("null")) || json.Unmarshal(text, (*[]int)(n)) != nil || slices.ContainsFunc(*n, func(v int) bool { return v < 0 }) {
		return fmt.Errorf("%.80s is not a list of whole numbers from 0 to 2^63-1", text)
	}
	return nil
}

// A Tensor is an entry, and where its elements are.
type Tensor struct {
	name string
	Entry
	data *io.SectionReader // of the whole file
}

// Elements returns the tensor's section of the file that holds it.
func (t Tensor) Elements() *io.SectionReader {
	file, start, _ := t.data.Outer()
	return io.NewSectionReader(file, start+int64(t.Offsets[0]), int64(t.Offsets[1]-t.Offsets[0]))
}

// ReadHeader returns a file's tensors and metadata, once it has checked all the sizes.
func ReadHeader(r io.ReaderAt, size int64) (tensors []Tensor, metadata map[string]string, err error) {
	length, err := headerLength(r, size)
	if err != nil {
		return nil, nil, err
	}
	data := io.NewSectionReader(r, LengthBytes+length, size-LengthBytes-length)
	err = readObject(io.NewSectionReader(r, LengthBytes, length), func(d *json.Decoder, name string) error {
		if name == MetadataKey {
			return d.Decode(&metadata)
		}
		var e Entry
		if err := d.Decode(&e); err != nil {
			return err
		}
		tensors = append(tensors, Tensor{name, e, data})
		return e.check()
	})
	if err != nil {
		return nil, nil, fmt.Errorf("its header is malformed: %w", err)
	}
	return tensors, metadata, checkTiling(tensors, data.Size())
}

func headerLength(r io.ReaderAt, size int64) (int64, error) {
	start, err := arrayio.ReadAtMost(io.NewSectionReader(r, 0, size), LengthBytes+1)
	if err != nil {
		return 0, err
	}
	var field [LengthBytes]byte
	copy(field[:], start)
	length, available := binary.LittleEndian.Uint64(field[:]), size-LengthBytes
	if length <= MaxJSONBytes && int64(length) <= available {
		return int64(length), nil
	}
	if !strings.HasSuffix(start, "{") {
		if err := arrayio.Mistaken(start, "a .safetensors", "Python's safetensors"); err != nil {
			return 0, err
		}
	}
	switch {
	case available < 0:
		return 0, fmt.Errorf("it is truncated before its header: %w", io.ErrUnexpectedEOF)
	case length > MaxJSONBytes:
		return 0, fmt.Errorf("its header claims to be %d bytes long, and the limit is %d; it is corrupt, or not a .safetensors file", length, MaxJSONBytes)
	}
	return 0, fmt.Errorf("it is truncated: its header claims %d bytes, and %d follow: %w", length, available, io.ErrUnexpectedEOF)
}

func (e Entry) check() error {
	if e.Type == "" || e.Shape == nil || len(e.Offsets) != 2 {
		return errors.New("a tensor needs a dtype, a shape and two data_offsets")
	}
	h := e.Header()
	size, ok := h.Bytes()
	switch given := e.Offsets[1] - e.Offsets[0]; {
	case !ok:
		return fmt.Errorf("the size of shape %s overflows", arrayio.Tuple(e.Shape))
	case given < 0:
		return fmt.Errorf("its data_offsets, %v, run backwards", e.Offsets)
	case given != size && h.Type.Size() > 0:
		return fmt.Errorf("%s is %d bytes, and its data_offsets span %d", h, size, given)
	}
	return nil
}

// checkTiling enforces the format's rule that every byte of the data belongs to one tensor.
func checkTiling(tensors []Tensor, size int64) error {
	slices.SortStableFunc(tensors, func(a, b Tensor) int { return slices.Compare(a.Offsets, b.Offsets) })
	end := 0
	for i, t := range tensors {
		switch cmp.Compare(t.Offsets[0], end) {
		case -1:
			return fmt.Errorf("the tensors %.200q and %.200q overlap; the file is corrupt", tensors[i-1].name, t.name)
		case +1:
			return fmt.Errorf("the %d bytes before %.200q belong to no tensor; the file is corrupt", t.Offsets[0]-end, t.name)
		}
		end = t.Offsets[1]
	}
	switch cmp.Compare(size, int64(end)) {
	case -1:
		return fmt.Errorf("it is truncated: its tensors claim %d bytes, and %d follow the header: %w", end, size, io.ErrUnexpectedEOF)
	case +1:
		return fmt.Errorf("its tensors claim %d bytes, but %d follow the header; the file is corrupt", end, size)
	}
	return nil
}
