package primitive

import (
	"unsafe"

	"github.com/anywarp/anywarp/internal/engine"
	"github.com/anywarp/anywarp/internal/strip"
)

// runOnHost queues native work on the operands, the last of which is written.
func runOnHost(q *engine.Queue, operands []Operand, axes []axis, work func(inputs []strip.Operand, out strip.Operand) error) error {
	last := len(operands) - 1
	uses, native, offsets := make([]engine.Use, len(operands)), make([]strip.Operand, len(operands)), make([]int, len(operands))
	for i, o := range operands {
		uses[i] = engine.Use{Buffer: o.Buffer, Write: i == last}
		offsets[i] = o.Offset * o.Type.Size()
		native[i].Strides = make([]int, len(axes))
		for j, a := range axes {
			native[i].Strides[j] = o.Strides[a.source]
		}
	}
	return q.Run(uses, func(memory [][]byte) error {
		for i, bytes := range memory {
			if offsets[i] < len(bytes) { // an empty operand has no address
				native[i].Data = unsafe.Pointer(&bytes[offsets[i]])
			}
		}
		return work(native[:last], native[last])
	})
}

func sizesOf(axes []axis) []int {
	sizes := make([]int, len(axes))
	for i, a := range axes {
		sizes[i] = a.size
	}
	return sizes
}
