package tuner

import (
	"crypto/rand"
	"encoding/binary"
	"math"

	"github.com/anywarp/anywarp/internal/arith"
	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/gemm"
	"github.com/anywarp/anywarp/internal/layout"
	"github.com/anywarp/anywarp/internal/primitive"
	"github.com/anywarp/anywarp/simt"
)

// A factor is a stack of matrices, each of whose elements is a random pick from a palette.
type factor struct {
	primitive.Operand
	picks []byte // for each element of the buffer
}

type palette [256]float64

func newFactor(q *engine.Queue, s Shape, shape layout.Shape, order gemm.Order, transposed bool) (factor, error) {
	f := factor{Operand: primitive.Operand{Type: s.Type, Layout: layout.Layout{Shape: shape, Strides: make([]int, 3)}}}
	outer, inner := 1, 2
	if transposed {
		outer, inner = 2, 1
	}
	line := shape[inner]
	if pack := 16 / s.Type.Size(); order == gemm.Irregular {
		f.Offset = 1
	} else if !s.Packed {
		line = arith.RoundUp(line, pack)
	}
	f.Strides[0], f.Strides[outer], f.Strides[inner] = shape[outer]*line, line, 1
	length := f.Offset + shape[0]*f.Strides[0]
	var err error
	if f.Buffer, err = q.Alloc(length * s.Type.Size()); err == nil {
		err = engine.FitsHost(length)
	}
	if err != nil {
		return factor{}, err
	}
	f.picks = make([]byte, length)
	rand.Read(f.picks)
	return f, nil
}

// paint gives the elements their values from a palette.
func (f *factor) paint(q *engine.Queue, p *palette) error {
	const chunk = 1 << 20
	var bits [len(p)]uint64
	for i, v := range p {
		bits[i] = encode(f.Type, v)
	}
	size := f.Type.Size()
	data := make([]byte, min(len(f.picks), chunk)*size+8)
	for done := 0; done < len(f.picks); done += chunk {
		picks := f.picks[done:min(done+chunk, len(f.picks))]
		for i, pick := range picks {
			binary.LittleEndian.PutUint64(data[i*size:], bits[pick]) // the next overwrites the excess
		}
		if err := q.Write(f.Buffer, done*size, data[:len(picks)*size]); err != nil {
			return err
		}
	}
	return nil
}

func encode(t dtype.Type, v float64) uint64 {
	switch t {
	case dtype.Float16:
		return uint64(simt.ToFloat16(v).Bits())
	case dtype.BFloat16:
		return uint64(simt.ToBFloat16(v).Bits())
	case dtype.Float32:
		return uint64(math.Float32bits(float32(v)))
	case dtype.Float64:
		return math.Float64bits(v)
	}
	return uint64(int64(v))
}

func decode(t dtype.Type, data []byte) float64 {
	switch t {
	case dtype.Float16, dtype.BFloat16:
		return float64(t.Widen(binary.LittleEndian.Uint16(data)))
	case dtype.Float32:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(data)))
	case dtype.Float64:
		return math.Float64frombits(binary.LittleEndian.Uint64(data))
	}
	return float64(int32(binary.LittleEndian.Uint32(data)))
}
