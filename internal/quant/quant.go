// Package quant is matrices of weights as model files store them: floats, or
// blocks of small integers with their scales, in ggml's layouts.
package quant

// A Format is a way to store a row of weights.
type Format uint8

// The formats.
const (
	F32 Format = iota
	F16
	BF16
	Q80 // ggml's Q8_0
	Q40 // Q4_0
	Q4K
	Q5K
	Q6K
)

// Formats lists them all.
var Formats = []Format{F32, F16, BF16, Q80, Q40, Q4K, Q5K, Q6K}

var blocks = [...]struct {
	name          string
	values, bytes int
}{
	F32:  {"F32", 1, 4},
	F16:  {"F16", 1, 2},
	BF16: {"BF16", 1, 2},
	Q80:  {"Q8_0", 32, 34},
	Q40:  {"Q4_0", 32, 18},
	Q4K:  {"Q4_K", 256, 144},
	Q5K:  {"Q5_K", 256, 176},
	Q6K:  {"Q6_K", 256, 210},
}

func (f Format) String() string { return blocks[f].name }

// BlockValues returns how many weights make a block. A row is whole blocks.
func (f Format) BlockValues() int { return blocks[f].values }

// Bytes returns the size of so many weights, which are whole blocks.
func (f Format) Bytes(values int) int { return values / blocks[f].values * blocks[f].bytes }

// A Matrix is rows of weights, end to end. Its data may be a file's, and so
// read-only, of any alignment, and followed by memory that is not mapped.
type Matrix struct {
	Format        Format
	Rows, Columns int
	Data          []byte
}

// Slice returns the rows from first up to end.
func (m Matrix) Slice(first, end int) Matrix {
	size := m.Format.Bytes(m.Columns)
	m.Rows, m.Data = end-first, m.Data[first*size:end*size:end*size]
	return m
}

// An Expert takes x to Down (silu(Gate x) * Up x). The experts of a layer agree in shapes and formats.
type Expert struct{ Gate, Up, Down Matrix }

// Bytes returns the size of its weights.
func (e Expert) Bytes() int { return len(e.Gate.Data) + len(e.Up.Data) + len(e.Down.Data) }
