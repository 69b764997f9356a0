package safetensors

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/arrayio"
	"github.com/anywarp/anywarp/internal/atomicfile"
	"github.com/anywarp/anywarp/internal/safefile"
)

// Save waits for some arrays or expressions, and writes them to one file. The
// metadata may be nil; Hugging Face's transformers looks there for "format": "pt".
//
// A file that exists is replaced in one step, so a failure leaves it whole.
func Save(path string, arrays map[string]array.Any, metadata map[string]string) error {
	all, err := collect(arrays, metadata)
	switch {
	case err != nil:
	case safefile.IsIndex(path):
		err = errors.New("a name that ends in .json is that of an index; use SaveSharded")
	default:
		err = atomicfile.Replace(path, func(w io.Writer) error { return write(w, all, metadata) })
	}
	return arrayio.Failure("safetensors: save "+path, err)
}

func collect(arrays map[string]array.Any, metadata map[string]string) ([]arrayio.Named, error) {
	for key, value := range metadata {
		if !utf8.ValidString(key) || !utf8.ValidString(value) {
			return nil, fmt.Errorf("the metadata for %.200q is not UTF-8", key)
		}
	}
	return arrayio.Collect(arrays, func(x arrayio.Named) error {
		switch {
		case x.Name == safefile.MetadataKey:
			return errors.New("the format reserves that name")
		case safefile.Place(x.Type) < 0:
			return fmt.Errorf("the format has no type for %s; cast it, or use package npz", x.Type)
		}
		return nil
	})
}

func sizeOf(x arrayio.Named) int { return x.Shape.Size() * x.Type.Size() }

// write writes the bytes that the format's own library would, given arrays in the order of their names.
func write(w io.Writer, arrays []arrayio.Named, metadata map[string]string) error {
	arrays = slices.SortedStableFunc(slices.Values(arrays), func(a, b arrayio.Named) int {
		return cmp.Compare(safefile.Place(a.Type), safefile.Place(b.Type))
	})
	header := encodeHeader(arrays, metadata)
	if len(header) > safefile.MaxJSONBytes {
		return fmt.Errorf("its header would be %d bytes long, and the format's limit is %d", len(header), safefile.MaxJSONBytes)
	}
	if _, err := w.Write(append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...)); err != nil {
		return err
	}
	for _, x := range arrays {
		if err := arrayio.Write(w, x.Node); err != nil {
			return arrayio.About(x.Name, err)
		}
	}
	return nil
}

func encodeHeader(arrays []arrayio.Named, metadata map[string]string) []byte {
	var fields [][]byte
	add := func(name string, value any) {
		fields = append(fields, fmt.Appendf(nil, "%s:%s", compact(name), compact(value)))
	}
	if len(metadata) > 0 {
		add(safefile.MetadataKey, metadata)
	}
	offset := 0
	for _, x := range arrays {
		add(x.Name, safefile.Entry{Type: safefile.Code(x.Type), Shape: append([]int{}, x.Shape...), Offsets: []int{offset, offset + sizeOf(x)}})
		offset += sizeOf(x)
	}
	header := fmt.Appendf(nil, "{%s}", bytes.Join(fields, []byte(",")))
	for len(header)%safefile.LengthBytes != 0 { // aligns the data
		header = append(header, ' ')
	}
	return header
}

func compact(value any) []byte {
	var text bytes.Buffer
	_ = newEncoder(&text).Encode(value) // strings and integers cannot fail
	return bytes.TrimSpace(text.Bytes())
}

// newEncoder leaves <, > and & unescaped, as the format's own library does.
func newEncoder(w io.Writer) *json.Encoder {
	e := json.NewEncoder(w)
	e.SetEscapeHTML(false)
	return e
}
