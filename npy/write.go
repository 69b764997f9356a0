package npy

import (
	"errors"
	"io"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/dtype"
)

// Save waits for x, and writes it to a file with the same bytes as np.save. Unlike
// np.save, it adds no extension to the path.
//
// A file that exists is replaced in one step, so a failure leaves it whole. Its
// permissions are kept, and so are symbolic links to it. A device or a pipe is
// simply written to.
func Save[T array.Element](path string, x array.Operand[T]) error {
	return failure("save "+path, withArray(x, func(a *array.Array[T]) error {
		return replace(path, func(w io.Writer) error { return encode(w, a) })
	}))
}

// Write is [Save] to a stream.
func Write[T array.Element](w io.Writer, x array.Operand[T]) error {
	return failure("write", withArray(x, func(a *array.Array[T]) error { return encode(w, a) }))
}

// withArray calls use with an array that holds x, if a file can hold that too.
func withArray[T array.Element](x array.Operand[T], use func(*array.Array[T]) error) error {
	a, isArray := x.(*array.Array[T])
	switch {
	case x == nil, isArray && a == nil:
		return errors.New("the array is nil")
	case x.Err() != nil:
		return x.Err()
	case dtype.For[T]() == dtype.BFloat16:
		return errors.New("the .npy format has no type for BFloat16; save array.Cast[float32](x), which loses nothing")
	case isArray:
		return use(a)
	}
	// Evaluating chunk by chunk would repeat the expression's reductions.
	a, err := x.Eval()
	if err != nil {
		return err
	}
	defer a.Free()
	return use(a)
}

func encode[T array.Element](w io.Writer, x *array.Array[T]) error {
	h := header{element: dtype.For[T](), shape: x.Shape()}
	if reversed := x.Transpose(); !x.IsContiguous() && reversed.IsContiguous() {
		x, h.fortran = reversed, true
	}
	if _, err := w.Write(h.encode()); err != nil {
		return err
	}
	return eachChunk(x, func(chunk *array.Array[T]) error {
		elements, err := chunk.ToSlice()
		if err != nil {
			return err
		}
		_, err = w.Write(bytesOf(elements))
		return err
	})
}
