package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"
	"strings"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/arrayio"
)

const (
	ggufMagic        = "GGUF"
	alignmentKey     = "general.alignment"
	defaultAlignment = 32
	maxAlignment     = 1 << 30
	maxTensorAxes    = 8       // ggml has 4, but some writers give convolutions more
	maxTensorSize    = 1 << 56 // of values or of an offset; leaves room for sums of bytes
)

// A ggufFile is one file, which may be a shard.
type ggufFile struct {
	contents  []byte
	headerEnd int
	metadata  map[string]any // as cursor.value returns it
	extents   []extent       // in the order of their offsets
}

// An extent is a tensor, and where in the data it is.
type extent struct {
	tensor
	offset, size int64
}

func parseGGUF(contents []byte) (*ggufFile, error) {
	c := &cursor{file: contents}
	if err := checkStart(c); err != nil {
		return nil, err
	}
	g := &ggufFile{contents: contents, metadata: map[string]any{}}
	tensors, values := c.unsigned(8), c.unsigned(8)

	// Nothing is allocated for a count. Refusing repeats ends a run of zeros, too.
	for ; values > 0 && c.err == nil; values-- {
		key := c.name()
		if _, ok := g.metadata[key]; ok {
			c.fail("it is corrupt: the key %.200q is repeated", key)
		}
		g.metadata[key] = c.value()
	}
	for seen := map[string]bool{}; tensors > 0 && c.err == nil; tensors-- {
		e := readExtent(c)
		if seen[e.name] {
			c.fail("it is corrupt: the tensor %.200q is repeated", e.name)
		}
		seen[e.name], g.extents = true, append(g.extents, e)
	}
	g.headerEnd = c.at
	slices.SortStableFunc(g.extents, func(a, b extent) int { return cmp.Or(cmp.Compare(a.offset, b.offset), cmp.Compare(a.size, b.size)) })
	return g, c.err
}

func checkStart(c *cursor) error {
	start := string(c.file[:min(len(c.file), arrayio.StartBytes+1)])
	switch {
	case start == "":
		return fmt.Errorf("it is empty, or truncated to nothing: %w", io.ErrUnexpectedEOF)
	case strings.HasPrefix(start, ggufMagic) || strings.HasPrefix(ggufMagic, start):
	case len(start) > arrayio.StartBytes && strings.HasSuffix(start, "\x00{"):
		return errors.New("not a GGUF file: if it is safetensors, its name must end in .safetensors")
	default:
		return cmp.Or(arrayio.Mistaken(start, "a GGUF", "llama.cpp's convert_hf_to_gguf.py"),
			fmt.Errorf("not a GGUF file: it starts with %q", start))
	}
	c.bytes(uint64(len(ggufMagic)))
	switch version := uint32(c.unsigned(4)); {
	case c.err != nil || version == 2 || version == 3:
		return c.err
	case version != 0 && bits.ReverseBytes32(version) <= 0xff:
		return errors.New("it is big-endian; convert it with gguf-convert-endian")
	default:
		return fmt.Errorf("it is GGUF version %d, and only versions 2 and 3 are supported", version)
	}
}

func readExtent(c *cursor) extent {
	t := tensor{name: c.name()}
	axes := c.unsigned(4)
	if axes > maxTensorAxes {
		c.fail("it is corrupt: the tensor %.200q has %d axes", t.name, axes)
		return extent{}
	}
	values := uint64(1)
	for range axes {
		n := c.unsigned(8)
		if n > maxTensorSize/max(values, 1) {
			c.fail("it is corrupt: the size of the tensor %.200q overflows", t.name)
			return extent{}
		}
		t.shape, values = append(t.shape, int(n)), values*n
	}
	slices.Reverse(t.shape)
	kind := ggmlTypeOf(c.unsigned(4))
	t.typeName = kind.name
	offset := min(c.unsigned(8), maxTensorSize)
	return extent{t, int64(offset), int64(values) / int64(kind.blockValues) * int64(kind.blockBytes)}
}

// integer returns the whole number that has a key, or a default.
func (g *ggufFile) integer(key string, absent int64) (int64, error) {
	value, ok := g.metadata[key]
	if !ok {
		return absent, nil
	}
	n, ok := value.(int64)
	if !ok {
		return 0, fmt.Errorf("its %.200q is not a whole number", key)
	}
	return n, nil
}

// alignment has to work that of a later shard out, as only the first states its own.
// Python's gguf follows the first, llama-gguf-split takes the default, and both pad the last tensor.
func (g *ggufFile) alignment(first *ggufFile) (int64, error) {
	if _, stated := g.metadata[alignmentKey]; stated {
		first = g
	} else if g.endsAsIfAligned(defaultAlignment) {
		return defaultAlignment, nil
	}
	n, err := first.integer(alignmentKey, defaultAlignment)
	if err == nil && (n < 1 || n > maxAlignment || n&(n-1) != 0) {
		err = fmt.Errorf("its %s, %d, is not a power of two up to 2^30", alignmentKey, n)
	}
	return n, err
}

func (g *ggufFile) endsAsIfAligned(alignment int64) bool {
	var last extent
	if n := len(g.extents); n > 0 {
		last = g.extents[n-1]
	}
	return arith.RoundUp(int64(g.headerEnd), alignment)+arith.RoundUp(last.offset+last.size, alignment) == int64(len(g.contents))
}

// tensors returns them with their data, once it is sure that each has its own, and all of it.
func (g *ggufFile) tensors(alignment int64) ([]tensor, error) {
	start := arith.RoundUp(int64(g.headerEnd), alignment)
	tensors, end := make([]tensor, len(g.extents)), start
	for i, e := range g.extents {
		first := start + e.offset
		switch {
		case e.offset%alignment != 0:
			return nil, fmt.Errorf("it is corrupt: the offset of %.200q, %d, is not a multiple of %d", e.name, e.offset, alignment)
		case first < end:
			return nil, fmt.Errorf("it is corrupt: the tensors %.200q and %.200q overlap", tensors[i-1].name, e.name)
		}
		if end = first + e.size; end > int64(len(g.contents)) {
			return nil, fmt.Errorf("it is truncated: the tensor %.200q ends at byte %d, and the file at %d: %w", e.name, end, len(g.contents), io.ErrUnexpectedEOF)
		}
		tensors[i] = e.tensor
		tensors[i].data = g.contents[first:end:end]
	}
	return tensors, nil
}
