// Package checkpointtest writes GGUF files, for tests and benchmarks.
package checkpointtest

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/anywarp/anywarp/internal/quant"
)

// A Layer with no experts is dense. Its router may be left out, too.
type Layer struct {
	Experts []quant.Expert
	Router  quant.Matrix
}

// WriteGGUF writes a model whose layers are numbered from 0.
func WriteGGUF(path string, expertsUsed int, layers ...Layer) error {
	return Model(expertsUsed, layers...).Save(path)
}

// A GGUF is a file's contents, which need make no sense.
type GGUF struct {
	Metadata map[string]any // uint16, uint32, int32, float32 or string
	Tensors  []Tensor
}

// A Tensor has its dimensions fastest first, and its data in pieces so that none is copied.
type Tensor struct {
	Name       string
	Type       uint32
	Dimensions []int
	Data       [][]byte
}

var typeIDs = [...]uint32{quant.F32: 0, quant.F16: 1, quant.BF16: 30, quant.Q80: 8, quant.Q40: 2, quant.Q4K: 12, quant.Q5K: 13, quant.Q6K: 14}

// Model returns what [WriteGGUF] writes. Each layer's tensors are a norm, gate, up, down and the router.
func Model(expertsUsed int, layers ...Layer) GGUF {
	g := GGUF{Metadata: map[string]any{
		"general.architecture":       "qwen3moe",
		"qwen3moe.block_count":       uint32(len(layers)),
		"qwen3moe.expert_used_count": uint32(expertsUsed),
	}}
	for i, l := range layers {
		add := func(name string, like quant.Matrix, data [][]byte, dimensions ...int) {
			g.Tensors = append(g.Tensors, Tensor{fmt.Sprintf("blk.%d.%s.weight", i, name), typeIDs[like.Format], dimensions, data})
		}
		stack := func(name string, pick func(quant.Expert) quant.Matrix) {
			var data [][]byte
			for _, e := range l.Experts {
				data = append(data, pick(e).Data)
			}
			m := pick(l.Experts[0])
			add(name, m, data, m.Columns, m.Rows, len(data))
		}
		add("ffn_norm", quant.Matrix{Format: quant.F32}, [][]byte{make([]byte, 4)}, 1)
		if len(l.Experts) > 0 {
			stack("ffn_gate_exps", func(e quant.Expert) quant.Matrix { return e.Gate })
			stack("ffn_up_exps", func(e quant.Expert) quant.Matrix { return e.Up })
			stack("ffn_down_exps", func(e quant.Expert) quant.Matrix { return e.Down })
		}
		if m := l.Router; m.Rows > 0 {
			add("ffn_gate_inp", m, [][]byte{m.Data}, m.Columns, m.Rows)
		}
	}
	return g
}

// Save writes a file of version 3.
func (g GGUF) Save(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(g.Encode(file), file.Close())
}

// Encode is Save to a stream.
func (g GGUF) Encode(to io.Writer) error {
	w := writer{bufio.NewWriterSize(to, 1<<20), 0}
	w.put([]byte("GGUF"), uint32(3), uint64(len(g.Tensors)), uint64(len(g.Metadata)))
	for _, key := range slices.Sorted(maps.Keys(g.Metadata)) {
		w.put(key, valueType(g.Metadata[key]), g.Metadata[key])
	}
	offset := 0
	for _, t := range g.Tensors {
		w.put(t.Name, uint32(len(t.Dimensions)))
		for _, n := range t.Dimensions {
			w.put(uint64(n))
		}
		w.put(t.Type, uint64(offset))
		for _, piece := range t.Data {
			offset += len(piece)
		}
		offset += padding(offset)
	}
	for _, t := range g.Tensors {
		w.put(make([]byte, padding(w.written)))
		for _, piece := range t.Data {
			w.put(piece)
		}
	}
	w.put(make([]byte, padding(w.written)))
	return w.Flush()
}

func padding(size int) int { return -size & 31 }

func valueType(value any) uint32 {
	switch value.(type) {
	case uint16:
		return 2
	case uint32:
		return 4
	case int32:
		return 5
	case float32:
		return 6
	case string:
		return 8
	}
	panic(fmt.Sprintf("checkpointtest: metadata cannot be %T", value))
}

// A writer keeps its first error for Flush.
type writer struct {
	*bufio.Writer
	written int
}

func (w *writer) put(values ...any) {
	for _, value := range values {
		switch v := value.(type) {
		case string:
			w.put(uint64(len(v)), []byte(v))
		case []byte:
			_, _ = w.Write(v)
			w.written += len(v)
		default:
			_ = binary.Write(w, binary.LittleEndian, v)
			w.written += binary.Size(v)
		}
	}
}
