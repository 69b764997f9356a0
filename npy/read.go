package npy

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/graph"
	"github.com/anywarp/anywarp/simt"
)

// Load returns the array in a file, whose elements must be of type T. The result
// is contiguous, whatever the file's order.
//
// Of several arrays that were saved to one file, Load returns the first. Any
// other bytes after it are an error, as they suggest that the header is wrong.
func Load[T array.Element](q *device.Queue, path string) (*array.Array[T], error) {
	return load[T](q, path, false)
}

// LoadAs is [Load] for a file of any element type, which it converts as
// [array.Cast] does.
func LoadAs[T array.Element](q *device.Queue, path string) (*array.Array[T], error) {
	return load[T](q, path, true)
}

// Read is [Load] from a stream. It consumes exactly one array, so it can be
// called again for the next. The error matches [io.EOF] if there is none, and
// [io.ErrUnexpectedEOF] if the stream ends within one.
func Read[T array.Element](q *device.Queue, r io.Reader) (x *array.Array[T], err error) {
	defer func() { x, err = result("read", x, err) }()
	s, err := newSource(r)
	if err != nil {
		return nil, err
	}
	if want := dtype.For[T](); s.element != want {
		return nil, fmt.Errorf("it holds %s, not %s; use Read[%s], then array.Cast", s.element, want, s.element.Go())
	}
	return decode[T](q, s)
}

func load[T array.Element](q *device.Queue, path string, convert bool) (x *array.Array[T], err error) {
	defer func() { x, err = result("load "+path, x, err) }()
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // nothing was written

	s, err := newSource(f)
	if err != nil {
		return nil, err
	}
	if err := s.checkSurplus(f); err != nil {
		return nil, err
	}
	if want := dtype.For[T](); s.element != want && !convert {
		return nil, fmt.Errorf("it holds %s, not %s; use Load[%s], or LoadAs[%s] to convert it", s.element, want, s.element.Go(), want.Go())
	}
	return decode[T](q, s)
}

// result follows package array's rule: an array that could not be made carries the error.
func result[T array.Element](operation string, x *array.Array[T], err error) (*array.Array[T], error) {
	if err = failure(operation, err); err != nil {
		x = new(array.Array[T])
		graph.Spoil(x, err)
	}
	return x, err
}

// failure says which operation an error, if any, comes from. That names the
// file, so the system's own mention of it, or of a temporary one, is dropped.
func failure(operation string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Error() == err.Error() {
		err = pathErr.Err
	}
	return fmt.Errorf("npy: %s: %w", operation, err)
}

func decode[T array.Element](q *device.Queue, s *source) (*array.Array[T], error) {
	if err := s.substantiate(); err != nil {
		return nil, err
	}
	x, err := array.Zeros[T](q, s.shape...)
	if err != nil {
		return nil, err
	}
	inFileOrder := x
	if s.fortran {
		inFileOrder = x.Transpose()
	}
	if err := fillerFor[T](s.element)(inFileOrder, s); err != nil {
		x.Free()
		return nil, err
	}
	return x, nil
}

func fillerFor[T array.Element](stored dtype.Type) func(*array.Array[T], *source) error {
	if stored == dtype.For[T]() {
		return fill[T, T] // even where T is int, and so not in the table
	}
	return map[dtype.Type]func(*array.Array[T], *source) error{
		dtype.Bool:    fill[bool, T],
		dtype.Int8:    fill[int8, T],
		dtype.Int16:   fill[int16, T],
		dtype.Int32:   fill[int32, T],
		dtype.Int64:   fill[int64, T],
		dtype.Uint8:   fill[uint8, T],
		dtype.Uint16:  fill[uint16, T],
		dtype.Uint32:  fill[uint32, T],
		dtype.Uint64:  fill[uint64, T],
		dtype.Float16: fill[simt.Float16, T],
		dtype.Float32: fill[float32, T],
		dtype.Float64: fill[float64, T],
	}[stored]
}

// fill sets x, in row-major order, from a source of Stored elements.
func fill[Stored, T array.Element](x *array.Array[T], s *source) error {
	buffer := make([]Stored, min(x.Size(), chunkLen))
	return eachChunk(x, func(chunk *array.Array[T]) error {
		elements := buffer[:chunk.Size()]
		if err := s.next(bytesOf(elements)); err != nil {
			return err
		}
		if same, ok := any(elements).([]T); ok {
			return chunk.Write(same)
		}
		stored, err := array.From(x.Queue(), elements)
		if err != nil {
			return err
		}
		defer stored.Free()
		return chunk.Set(array.Cast[T](stored.Reshape(chunk.Shape()...)))
	})
}
