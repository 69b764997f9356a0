// Package quanttest makes up weights, and says what a layer of them should compute.
package quanttest

import (
	"encoding/binary"
	"math"
	"math/rand/v2"

	"github.com/anywarp/anywarp/internal/quant"
	"github.com/anywarp/anywarp/simt"
)

// RandomExperts returns a layer's worth of [Random] matrices.
func RandomExperts(r *rand.Rand, count, hidden, intermediate int, gate, up, down quant.Format) []quant.Expert {
	experts := make([]quant.Expert, count)
	for i := range experts {
		experts[i] = quant.Expert{
			Gate: Random(r, gate, intermediate, hidden),
			Up:   Random(r, up, intermediate, hidden),
			Down: Random(r, down, hidden, intermediate),
		}
	}
	return experts
}

// Random returns finite weights whose mean is about 0 and whose deviation is about
// 1/sqrt(columns), so that a product is as large as its input. The integers in a
// block take every pattern of bits, and not only those that a quantiser would choose.
func Random(r *rand.Rand, f quant.Format, rows, columns int) quant.Matrix {
	size := rows * f.Bytes(columns)
	data := make([]byte, (size+7)&^7)
	bits := splitMix(r.Uint64())
	deviation := 1 / math.Sqrt(float64(columns))
	if f.BlockValues() == 1 {
		bits.fillFloats(data, f, deviation)
	} else {
		for rest := data; len(rest) >= 8; rest = rest[8:] {
			binary.LittleEndian.PutUint64(rest, bits.next())
		}
		bits.setScales(data[:size], f, deviation)
	}
	return quant.Matrix{Format: f, Rows: rows, Columns: columns, Data: data[:size:size]}
}

// splitMix is a generator that inlines, as benchmarks want gigabytes of weights.
type splitMix uint64

func (s *splitMix) next() uint64 {
	*s += 0x9e3779b97f4a7c15
	z := uint64(*s)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// fillFloats spreads magnitudes over four octaves, a word at a time, by taking
// random amounts from the bits of the largest.
func (s *splitMix) fillFloats(data []byte, f quant.Format, deviation float64) {
	const perLargest = 0.424 // the deviation, if the largest is 1
	largest := deviation / perLargest
	top, fraction, width := uint64(math.Float32bits(float32(largest))), 23, 32
	switch f {
	case quant.F16:
		top, fraction, width = uint64(simt.ToFloat16(largest).Bits()), 10, 16
	case quant.BF16:
		top, fraction, width = uint64(simt.ToBFloat16(largest).Bits()), 7, 16
	}
	lanes := math.MaxUint64 / (uint64(1)<<width - 1)
	tops, spread, signs := lanes*top, lanes*(4<<fraction-1), lanes<<(width-1)
	for ; len(data) >= 8; data = data[8:] {
		word := s.next()
		binary.LittleEndian.PutUint64(data, tops-word&spread|word&signs)
	}
}

// randomBlocks describes each format's blocks when their integers are uniform.
var randomBlocks = map[quant.Format]struct {
	scaleAt   int
	deviation float64 // of the weights, if the scale is 1
	meanQuant float32 // for formats with minima: their scale is this times the other, to centre the weights
}{
	quant.Q80: {deviation: 73.9},
	quant.Q40: {deviation: 4.64},
	quant.Q4K: {deviation: 258, meanQuant: 7.5},
	quant.Q5K: {deviation: 527, meanQuant: 15.5},
	quant.Q6K: {deviation: 1366, scaleAt: 208},
}

// setScales gives each block one of a few scales, of either sign.
func (s *splitMix) setScales(data []byte, f quant.Format, deviation float64) {
	block := randomBlocks[f]
	var choices [64]struct{ d, dmin uint16 }
	for i := range choices {
		d := simt.ToFloat16(float64(1-i%2*2) * (0.5 + float64(i)/float64(len(choices))) * deviation / block.deviation)
		choices[i].d, choices[i].dmin = d.Bits(), simt.ToFloat16(d.Float32()*block.meanQuant).Bits()
	}
	for at, step := block.scaleAt, f.Bytes(f.BlockValues()); at < len(data); at += step {
		choice := choices[s.next()%uint64(len(choices))]
		binary.LittleEndian.PutUint16(data[at:], choice.d)
		if block.meanQuant != 0 {
			binary.LittleEndian.PutUint16(data[at+2:], choice.dmin)
		}
	}
}
