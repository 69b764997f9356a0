package mtx

import (
	"fmt"
	"io"
	"os"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/arrayio"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/linalg"
)

// Stat returns a file's header, without reading its entries.
func Stat(path string) (Header, error) {
	h, err := fromFile(path, func(r io.Reader) (Header, error) {
		s, err := newSource(r)
		if err != nil {
			return Header{}, err
		}
		return s.header()
	})
	return h, arrayio.Failure("mtx: stat "+path, err)
}

// Load returns the matrix in a file, which may be compressed with gzip, whatever its name.
// Values are rounded to T, and entries of one place are summed. Zeros are dropped only
// from the array format.
func Load[T linalg.Real](q *device.Queue, path string) (*linalg.CSR[T], error) {
	a, err := fromFile(path, func(r io.Reader) (*linalg.CSR[T], error) { return readSparse[T](q, r) })
	return a, arrayio.Failure("mtx: load "+path, err)
}

// Read is [Load] from a stream, which it reads to the end.
func Read[T linalg.Real](q *device.Queue, r io.Reader) (*linalg.CSR[T], error) {
	a, err := readSparse[T](q, r)
	return a, arrayio.Failure("mtx: read", err)
}

// LoadDense is [Load] into an array of two axes.
func LoadDense[T linalg.Real](q *device.Queue, path string) (*array.Array[T], error) {
	x, err := fromFile(path, func(r io.Reader) (*graph.Node, error) { return readDense[T](q, r) })
	return arrayio.Result[T]("mtx: load "+path, x, err)
}

// ReadDense is [LoadDense] from a stream.
func ReadDense[T linalg.Real](q *device.Queue, r io.Reader) (*array.Array[T], error) {
	x, err := readDense[T](q, r)
	return arrayio.Result[T]("mtx: read", x, err)
}

func fromFile[R any](path string, read func(io.Reader) (R, error)) (result R, err error) {
	f, err := os.Open(path)
	if err != nil {
		return result, err
	}
	defer f.Close() //nolint:errcheck // nothing was written
	return read(f)
}

func readSparse[T linalg.Real](q *device.Queue, r io.Reader) (*linalg.CSR[T], error) {
	c, err := parse[T](r)
	if err != nil {
		return nil, err
	}
	return c.compress(q)
}

func readDense[T linalg.Real](q *device.Queue, r io.Reader) (*graph.Node, error) {
	c, err := parse[T](r)
	if err != nil {
		return nil, err
	}
	x, err := array.Empty[T](q, c.Rows, c.Columns)
	if err == nil {
		err = c.fill(x)
	}
	if err != nil {
		x.Free()
	}
	return graph.NodeOf(x), err
}

func (c *contents[T]) fill(x *array.Array[T]) error {
	if !c.Dense {
		a, err := c.compress(x.Queue())
		if err != nil {
			return err
		}
		defer a.Free()
		return a.Dense().Into(x)
	}
	all := make([]T, x.Size())
	c.eachPlace(func(i, row, column int) {
		if c.Symmetry != General {
			all[column*c.Columns+row] = mirror(c.Symmetry, c.values[i])
		}
		all[row*c.Columns+column] = c.values[i]
	})
	return x.Write(all)
}

// Every row takes memory, even if it is empty. A file may claim freeRows, and rowsPerEntry more for each entry.
const freeRows, rowsPerEntry = 1 << 26, 256

func (c *contents[T]) compress(q *device.Queue) (*linalg.CSR[T], error) {
	if c.Rows > freeRows+rowsPerEntry*c.Entries {
		return nil, fmt.Errorf("line %d: it claims %d rows for only %d entries, and each would take memory; if that is right, use linalg.FromTriplets",
			c.sizesLine, c.Rows, c.Entries)
	}
	if c.Dense {
		listed := c.values
		c.values = nil
		c.eachPlace(func(i, row, column int) {
			if listed[i] != 0 {
				c.put(int32(row), int32(column), listed[i])
			}
		})
	}
	for i, v := range c.values {
		if c.Symmetry != General && c.rows[i] != c.columns[i] {
			c.put(c.columns[i], c.rows[i], mirror(c.Symmetry, v))
		}
	}
	rows, _ := array.From(q, c.rows) // they carry their errors
	defer rows.Free()
	columns, _ := array.From(q, c.columns)
	defer columns.Free()
	values, _ := array.From(q, c.values)
	defer values.Free()
	return linalg.FromTriplets(rows, columns, values, c.Rows, c.Columns)
}

func (c *contents[T]) put(row, column int32, v T) {
	c.rows, c.columns, c.values = append(c.rows, row), append(c.columns, column), append(c.values, v)
}
