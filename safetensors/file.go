package safetensors

import (
	"fmt"
	"maps"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/arrayio"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/internal/safefile"
)

// A File is an open file, or an index with all its shards. It is safe for concurrent use.
type File struct{ opened *safefile.File }

// Open reads and checks the description of every tensor, and none of their elements.
// The path is that of a file, of an index, whose name ends in ".json", or of a
// folder that holds model.safetensors or model.safetensors.index.json.
func Open(path string) (*File, error) {
	found, err := safefile.Find(path)
	if err != nil {
		return nil, arrayio.Failure("safetensors: open "+path, err)
	}
	opened, err := safefile.Open(found)
	if err != nil {
		return nil, arrayio.Failure("safetensors: open "+found, err)
	}
	return &File{opened}, nil
}

// Close closes the file, or all the shards. Arrays that were loaded live on.
func (f *File) Close() error {
	if f == nil {
		return arrayio.Failure("safetensors: close", arrayio.ErrNoFile)
	}
	return arrayio.Failure("safetensors: close "+f.opened.Path, f.opened.Close())
}

// Names returns the names of the tensors, sorted.
func (f *File) Names() []string {
	if f == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(f.opened.Tensors))
}

// Metadata returns the strings that were saved with the tensors. For an index,
// they are those of all its shards.
func (f *File) Metadata() map[string]string {
	if f == nil {
		return nil
	}
	return maps.Clone(f.opened.Metadata)
}

// Stat returns the element type and the shape of a tensor, without loading it. The
// type is named as in NumPy, "float32" or "bfloat16", unless arrays lack it: then
// it is spelled as in the file, "F8_E4M3".
func (f *File) Stat(name string) (dtype string, shape []int, err error) {
	t, err := f.lookUp(name)
	if err != nil {
		return "", nil, arrayio.Failure(f.operation("stat", name), err)
	}
	return t.TypeName(), slices.Clone(t.Shape), nil
}

// Load returns a tensor, whose elements must be of type T. If there is no such
// tensor, the error matches [io/fs.ErrNotExist].
func Load[T array.Element](q *device.Queue, f *File, name string) (*array.Array[T], error) {
	x, err := f.load(q, name, dtype.For[T](), false)
	return arrayio.Result[T](f.operation("load", name), x, err)
}

// LoadAs is [Load] for a tensor of any element type, which it converts as
// [array.Cast] does, except that it refuses to make complex numbers real.
func LoadAs[T array.Element](q *device.Queue, f *File, name string) (*array.Array[T], error) {
	x, err := f.load(q, name, dtype.For[T](), true)
	return arrayio.Result[T](f.operation("load", name), x, err)
}

func (f *File) operation(verb, name string) string {
	if f == nil {
		return fmt.Sprintf("safetensors: %s %q", verb, name)
	}
	return fmt.Sprintf("safetensors: %s %q in %s", verb, name, f.opened.Path)
}

func (f *File) lookUp(name string) (safefile.Tensor, error) {
	if f == nil {
		return safefile.Tensor{}, arrayio.ErrNoFile
	}
	t, ok := f.opened.Tensors[name]
	if !ok {
		return safefile.Tensor{}, arrayio.Missing(f.Names())
	}
	return t, nil
}

func (f *File) load(q *device.Queue, name string, as dtype.Type, convert bool) (*graph.Node, error) {
	t, err := f.lookUp(name)
	if err != nil {
		return nil, err
	}
	h := t.Header()
	if h.Type == dtype.Invalid {
		return nil, fmt.Errorf("it holds %.40s, which arrays lack; save it as a wider type, such as BF16", t.Type)
	}
	if err := h.CheckLoad(as, convert); err != nil {
		return nil, err
	}
	return arrayio.Read(q, as, h, t.Elements())
}
