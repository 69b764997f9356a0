package npy

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/anywarp/anywarp/array"
)

// chunkLen is the most elements that are in transit at once. Tests lower it.
var chunkLen = 1 << 20

// eachChunk visits views that cover x in row-major order, until one fails.
func eachChunk[T array.Element](x *array.Array[T], visit func(*array.Array[T]) error) error {
	if x.Size() <= chunkLen {
		return visit(x)
	}
	rows := x.Shape()[0]
	if rows == 1 {
		return eachChunk(x.Slice("0"), visit)
	}
	step := max(chunkLen/(x.Size()/rows), 1)
	for i := 0; i < rows; i += step {
		if err := eachChunk(x.Slice("?:?", i, i+step), visit); err != nil {
			return err
		}
	}
	return nil
}

func bytesOf[T array.Element](elements []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(elements))), len(elements)*int(unsafe.Sizeof(elements[0])))
}

// swapBytes reverses each element of the given size.
func swapBytes(data []byte, size int) {
	order := binary.LittleEndian
	for i := 0; i < len(data); i += size {
		switch b := data[i:]; size {
		case 2:
			order.PutUint16(b, bits.ReverseBytes16(order.Uint16(b)))
		case 4:
			order.PutUint32(b, bits.ReverseBytes32(order.Uint32(b)))
		case 8:
			order.PutUint64(b, bits.ReverseBytes64(order.Uint64(b)))
		}
	}
}

// normaliseBools makes every true a 1. NumPy allows any byte but 0, and Go and
// the kernels do not.
func normaliseBools(data []byte) {
	for i, b := range data {
		data[i] = min(b, 1)
	}
}
