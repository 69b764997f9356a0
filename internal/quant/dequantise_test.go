package quant_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"testing"

	"github.com/anywarp/anywarp/internal/quant"
	"github.com/anywarp/anywarp/internal/toolchain"
)

const dequantiseScript = `
import sys, gguf, numpy
numpy.seterr(invalid="ignore")
blocks = numpy.frombuffer(sys.stdin.buffer.read(), numpy.uint8)
sys.stdout.buffer.write(gguf.dequantize(blocks, gguf.GGMLQuantizationType[sys.argv[1]]).tobytes())
`

// awkwardBlocks is random bytes, in which a quarter of the 16-bit words, and so of
// the scales, are zeros, subnormals and other extremes. Then comes every such word.
func awkwardBlocks(f quant.Format, values int) []byte {
	extremes := []uint16{0, 0x8000, 1, 0x8001, 0x0123, 0x03ff, 0x0400, 0x7bff, 0xfbff, 0x7c00, 0x7f7f, 0x8080, 0xffff}
	r := rand.New(rand.NewPCG(1, uint64(f)))
	words := make([]uint16, f.Bytes(values)/2)
	for i := range words {
		switch left := len(words) - 1 - i; {
		case left <= math.MaxUint16:
			words[i] = uint16(left)
		case r.IntN(4) == 0:
			words[i] = extremes[r.IntN(len(extremes))]
		default:
			words[i] = uint16(r.Uint32())
		}
	}
	data, _ := binary.Append(nil, binary.LittleEndian, words)
	return data
}

func TestDequantiseEqualsTheGGUFPackage(t *testing.T) {
	python := toolchain.Python(t, "gguf")
	for _, f := range quant.Formats {
		t.Run(f.String(), func(t *testing.T) {
			got := make([]float32, 1<<20)
			data := awkwardBlocks(f, len(got))
			f.Dequantise(got, data)

			cmd := exec.Command(python, "-c", dequantiseScript, f.String())
			cmd.Stdin, cmd.Stderr = bytes.NewReader(data), os.Stderr
			output, err := cmd.Output()
			if err != nil || len(output) != 4*len(got) {
				t.Fatalf("Python wrote %d bytes for %d weights: %v", len(output), len(got), err)
			}
			for i, g := range got {
				bits := binary.LittleEndian.Uint32(output[4*i:])
				want := math.Float32frombits(bits)
				// Which NaN an operation gives is up to the processor.
				if math.Float32bits(g) != bits && (g == g || want == want) {
					t.Fatalf("weight %d is %g (%#x), want %g (%#x)", i, g, math.Float32bits(g), want, bits)
				}
			}
		})
	}
}
