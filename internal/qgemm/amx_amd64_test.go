package qgemm

import (
	"encoding/hex"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/anywarp/anywarp/internal/quant"
	"github.com/anywarp/anywarp/internal/simd"
)

// All of the AMX kernels but their tiles runs on AVX-512.
func init() {
	if !slices.ContainsFunc(simd.Supported(), func(s *simd.Set) bool { return s.Name == "avx512" }) {
		return
	}
	k := new(Kernels)
	k.addGeneric()
	k.addAMX()
	halves := k[quant.BF16]
	for f := range k {
		if k[f].record == halves.record {
			k[f].tiles = slices.Repeat([]tile{halves.modelTiles}, len(halves.tiles))
		}
	}
	models = append(models, variant{"amx-model", k})
}

// modelTiles reads its operands as TDPBF16PS does.
func (k kernel) modelTiles(sums, panel, records unsafe.Pointer, height, count int, _ *lookahead) {
	widen := func(bits uint16) float32 { return math.Float32frombits(uint32(bits) << 16) }
	for t := range height * count {
		halves := (*[2][maxDepth]uint16)(unsafe.Add(records, t*k.record))
		for s := range k.strips {
			weights := (*[maxDepth / 2][16][2]uint16)(unsafe.Add(panel, s*stripBytes))
			out := (*[16]float32)(unsafe.Add(sums, t*int(unsafe.Sizeof(Sums{}[0]))+s*64))
			for column := range maxDepth {
				x := widen(halves[0][column]) + widen(halves[1][column])
				for row := range out {
					out[row] += x * widen(weights[column/2][row][column%2])
				}
			}
		}
	}
}

// The generator writes each instruction that Go's assembler lacks as bytes, under a comment that names it.
func TestEncodingsAgreeWithObjdump(t *testing.T) {
	source, err := os.ReadFile("amx_avx512_amd64.s")
	if err != nil {
		t.Fatal(err)
	}
	var want []string
	var digits string
	for _, m := range regexp.MustCompile(`// (.*)\n\s*(BYTE .*)`).FindAllStringSubmatch(string(source), -1) {
		want, digits = append(want, m[1]), digits+strings.NewReplacer("BYTE $0x", "", "; ", "").Replace(m[2])
	}
	code, err := hex.DecodeString(digits)
	if err != nil || len(code) == 0 || len(code) != strings.Count(string(source), "BYTE") {
		t.Fatalf("found %d bytes under comments: %v", len(code), err)
	}
	file := filepath.Join(t.TempDir(), "code")
	if err := os.WriteFile(file, code, 0o600); err != nil {
		t.Fatal(err)
	}
	listing, err := exec.Command("objdump", "-D", "-b", "binary", "-m", "i386:x86-64", "--no-show-raw-insn", file).Output()
	if err != nil {
		t.Skip("this needs GNU's objdump:", err)
	}
	var got []string
	for _, m := range regexp.MustCompile(`(?m)^ +\w+:\t(.*)`).FindAllSubmatch(listing, -1) {
		got = append(got, strings.Join(strings.Fields(string(m[1])), " "))
	}
	if !slices.Equal(got, want) {
		t.Errorf("objdump reads\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
