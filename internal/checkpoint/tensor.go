package checkpoint

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/anywarp/anywarp/internal/arrayio"
	"github.com/anywarp/anywarp/internal/quant"
)

// A tensor is the same in either kind of file. If its type is a
// [quant.Format]'s name and its rows are whole blocks, data is of just the right size.
type tensor struct {
	name     string
	typeName string
	shape    []int // slowest first, as in NumPy and unlike in GGUF
	data     []byte
}

func (t tensor) String() string {
	return fmt.Sprintf("%.200q of shape %s", t.name, arrayio.Tuple(t.shape))
}

// missing is the error for the tensor of that name.
type missing string

func (m missing) Error() string { return fmt.Sprintf("the tensor %.200q is missing", string(m)) }

func (missing) Unwrap() error { return fs.ErrNotExist }

// rows returns a tensor of the given rank, and all its rows as one matrix.
func (f *File) rows(name string, rank int) (tensor, quant.Matrix, error) {
	t, ok := f.tensors[name]
	if !ok {
		return t, quant.Matrix{}, missing(name)
	}
	format, err := t.format()
	if err != nil {
		return t, quant.Matrix{}, err
	}
	// ggml's own writer leaves out leading axes of length 1.
	for len(t.shape) < rank && len(t.shape) > 0 {
		t.shape = append([]int{1}, t.shape...)
	}
	if len(t.shape) != rank || slices.Contains(t.shape, 0) {
		return t, quant.Matrix{}, fmt.Errorf("the tensor %s should have %d axes, none of them empty", t, rank)
	}
	columns := t.shape[rank-1]
	if columns%format.BlockValues() != 0 {
		return t, quant.Matrix{}, fmt.Errorf("the rows of %s are not whole %s blocks of %d", t, format, format.BlockValues())
	}
	return t, quant.Matrix{Format: format, Rows: len(t.data) / format.Bytes(columns), Columns: columns, Data: t.data}, nil
}

func (t tensor) format() (quant.Format, error) {
	var supported []string
	for _, f := range quant.Formats {
		if f.String() == t.typeName {
			return f, nil
		}
		supported = append(supported, f.String())
	}
	return 0, fmt.Errorf("the tensor %.200q has the unsupported type %.40q; the supported quantisations are %s",
		t.name, t.typeName, strings.Join(supported, ", "))
}
