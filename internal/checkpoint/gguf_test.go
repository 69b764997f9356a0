package checkpoint

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	. "github.com/anywarp/anywarp/internal/arrayio/filetest"
	"github.com/anywarp/anywarp/internal/checkpoint/checkpointtest"
	"github.com/anywarp/anywarp/internal/quant"
)

func encode(g checkpointtest.GGUF) []byte {
	var contents bytes.Buffer
	_ = g.Encode(&contents) // a buffer cannot fail
	return contents.Bytes()
}

// parse is Open of a single GGUF file, without the disk.
func parse(contents []byte) (*File, error) {
	f := &File{tensors: map[string]tensor{}}
	g, err := parseGGUF(contents)
	if err == nil {
		err = f.addTensors(g, g)
	}
	f.layers = findLayers(f.tensors)
	return f, err
}

// header joins fields. An int takes 8 bytes, a rune 4, and a string follows its length.
func header(fields ...any) []byte {
	out := []byte(ggufMagic)
	for _, field := range fields {
		switch v := field.(type) {
		case int:
			out = binary.LittleEndian.AppendUint64(out, uint64(v))
		case string:
			out = append(binary.LittleEndian.AppendUint64(out, uint64(len(v))), v...)
		default:
			out = Must(binary.Append(out, binary.LittleEndian, v))
		}
	}
	return out
}

func badFiles() map[string][]byte {
	const v3, f32, u32, array = rune(3), rune(0), rune(uint32Value), rune(arrayValue)
	zeros := make([]byte, 1<<12)
	return map[string][]byte{
		"Git LFS pointer":             []byte("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n"),
		"a web page":                  []byte("<!DOCTYPE html>"),
		"a .npy file":                 Npy("{}", ""),
		"must end in .safetensors":    []byte("\x02\x00\x00\x00\x00\x00\x00\x00{}"),
		"not a GGUF file: it starts":  zeros,
		"it is empty":                 nil,
		"version 1,":                  header(rune(1), zeros),
		"version 4,":                  header(rune(4), zeros),
		"big-endian":                  header(rune(3<<24), zeros),
		`the key "" is repeated`:      header(v3, 0, -1, zeros),
		`the tensor "" is repeated`:   header(v3, -1, 0, zeros),
		"past its 32 bytes":           header(v3, 0, 1, -1),
		"past its 49 bytes":           header(v3, 0, 1, "a", array, u32, 1<<62),
		"past its 4145 bytes":         header(v3, 0, 1, "a", array, rune(stringValue), 1<<61, zeros),
		"the unknown type 13":         header(v3, 0, 1, "a", rune(13), zeros),
		"nested more than":            header(slices.Concat([]any{v3, 0, 1, "a", array}, slices.Repeat([]any{array, 1}, 100))...),
		"a name is 65536 bytes":       header(v3, 0, 1, strings.Repeat("a", 1<<16), zeros),
		"general.alignment, 0,":       header(v3, 0, 1, alignmentKey, u32, rune(0)),
		"general.alignment, 48,":      header(v3, 0, 1, alignmentKey, u32, rune(48)),
		"split.no is 1":               header(v3, 0, 1, "split.no", u32, rune(1)),
		"has 1000 axes":               header(v3, 1, 0, "t", rune(1000), zeros),
		`the tensor "t" overflows`:    header(v3, 1, 0, "t", rune(2), 1<<32, 1<<32, f32, 0, zeros),
		`the tensor "u" overflows`:    header(v3, 1, 0, "u", rune(2), 0, -1, f32, 0, zeros),
		`truncated: the tensor "t"`:   header(v3, 1, 0, "t", rune(1), 1<<50, f32, 0, zeros),
		`truncated: the tensor "u"`:   header(v3, 1, 0, "u", rune(1), 8, f32, -32, zeros),
		"4, is not a multiple of 32":  header(v3, 1, 0, "t", rune(1), 8, f32, 4, zeros),
		`tensors "t" and "u" overlap`: header(v3, 2, 0, "t", rune(1), 9, f32, 0, "u", rune(1), 1, f32, 32, zeros),
	}
}

func TestBadFilesAreRefusedCheaply(t *testing.T) {
	for cause, contents := range badFiles() {
		path := Put(t, "m.gguf", contents)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := Open(path)
		runtime.ReadMemStats(&after)
		WantError(t, err, path, cause)
		if bytes := after.TotalAlloc - before.TotalAlloc; bytes > 1<<20 {
			t.Errorf("%s: allocated %d bytes", cause, bytes)
		}
	}
	_, err := Open("absent.gguf")
	wantMissing(t, err, "absent.gguf")
}

func TestEveryTruncation(t *testing.T) {
	g := small()
	g.Tensors = append(g.Tensors, checkpointtest.Tensor{Name: "IQ4_NL", Type: 20, Dimensions: []int{32, 16}, Data: [][]byte{make([]byte, 18*16)}})
	whole := encode(g)
	for n := range whole {
		if _, err := parse(whole[:n:n]); !errors.Is(err, io.ErrUnexpectedEOF) || !strings.Contains(err.Error(), "truncated") {
			t.Fatalf("the first %d bytes of %d gave %v", n, len(whole), err)
		}
	}
}

func TestVersion2(t *testing.T) {
	contents := encode(small())
	contents[len(ggufMagic)] = 2
	wantLayer(t, open(t, Put(t, "no extension", contents)), 0, smallLayer())
}

// split writes small with a tensor in each shard.
func split(t *testing.T, spoil func(shards []checkpointtest.GGUF)) (paths []string) {
	g, dir := small(), t.TempDir()
	var shards []checkpointtest.GGUF
	for i := range g.Tensors {
		metadata := map[string]any{"split.no": uint16(i), "split.count": uint16(len(g.Tensors)), "split.tensors.count": int32(len(g.Tensors))}
		shards = append(shards, checkpointtest.GGUF{Metadata: metadata, Tensors: g.Tensors[i : i+1]})
	}
	maps.Copy(shards[0].Metadata, g.Metadata)
	spoil(shards)
	for i, shard := range shards {
		paths = append(paths, filepath.Join(dir, fmt.Sprintf("m-%05d-of-%05d.gguf", i+1, len(shards))))
		Check(t, shard.Save(paths[i]))
	}
	return paths
}

func TestLaterShardsMayKeepTheDefaultAlignment(t *testing.T) {
	paths := split(t, func(s []checkpointtest.GGUF) {
		s[0].Metadata[alignmentKey], s[0].Tensors = uint32(4096), nil
		delete(s[0].Metadata, "split.tensors.count")
	})
	wantLayer(t, open(t, paths[2]), 0, smallLayer())
}

func TestBadShards(t *testing.T) {
	type shards = []checkpointtest.GGUF
	for cause, spoil := range map[string]func(shards){
		`"m-00002-of-00005.gguf": it says that it is shard 3 of 5`: func(s shards) { s[1] = s[2] },
		`"blk.0.ffn_up_exps.weight" is in another shard too`:       func(s shards) { s[1].Tensors = s[2].Tensors },
		"hold 4 tensors, and the first claims 5":                   func(s shards) { s[1].Tensors = nil },
	} {
		_, err := Open(split(t, spoil)[4])
		WantError(t, err, cause)
	}

	paths := split(t, func(shards) {})
	Check(t, os.Truncate(paths[3], 1000))
	_, err := Open(paths[0])
	WantError(t, err, "m-00004-of-00005.gguf", "truncated", "blk.0.ffn_down_exps.weight")

	Check(t, os.Rename(paths[1], paths[1]+".bak"))
	_, err = Open(paths[2])
	wantMissing(t, err, `shard "m-00002-of-00005.gguf" is missing`)
	_, err = Open(paths[1] + ".bak")
	WantError(t, err, "it is shard 2 of 5", "ends in -00002-of-00005.gguf")
}

// FuzzGGUF checks that every matrix that is handed out has all its bytes, and fits the others.
func FuzzGGUF(f *testing.F) {
	f.Add(encode(checkpointtest.Model(1, randomLayer(2, 2, 3, quant.F32, quant.F16, quant.BF16))))
	f.Add(encode(checkpointtest.Model(1, randomLayer(1, 32, 1, quant.Q40, quant.Q80, quant.F16))))
	for _, contents := range badFiles() {
		f.Add(contents[:min(len(contents), 400)])
	}
	f.Fuzz(func(t *testing.T, contents []byte) {
		file, err := parse(contents)
		if err != nil {
			return
		}
		fits := func(m quant.Matrix, rows, columns int) {
			if m.Rows != rows || m.Columns != columns || columns%m.Format.BlockValues() != 0 || len(m.Data) == 0 || len(m.Data) != rows*m.Format.Bytes(columns) {
				t.Fatalf("accepted %s, %d by %d, in %d bytes", m.Format, m.Rows, m.Columns, len(m.Data))
			}
		}
		for _, layer := range file.Layers() {
			experts, _ := file.Experts(layer)
			for _, e := range experts {
				rows, columns := experts[0].Gate.Rows, experts[0].Gate.Columns
				fits(e.Gate, rows, columns)
				fits(e.Up, rows, columns)
				fits(e.Down, columns, rows)
			}
			if router, err := file.Router(layer); err == nil {
				fits(router, len(experts), experts[0].Gate.Columns)
			}
		}
	})
}
