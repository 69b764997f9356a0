package checkpoint

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	. "github.com/anywarp/anywarp/internal/arrayio/filetest"
	"github.com/anywarp/anywarp/internal/quant"
	"github.com/anywarp/anywarp/internal/toolchain"
)

// writtenBy returns a folder of models that a Python package wrote.
func writtenBy(t *testing.T, module string) string {
	dir := t.TempDir()
	if output, err := exec.Command(toolchain.Python(t, module), "testdata/write_"+module+".py", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return dir
}

// wantPythonsModel compares every weight with the script's own.
func wantPythonsModel(t *testing.T, dir, name string, count, hidden, intermediate int) {
	t.Run(name, func(t *testing.T) {
		f := open(t, filepath.Join(dir, name))
		if layers, used := f.Layers(), Must(f.ExpertsUsed()); !slices.Equal(layers, []int{1, 2, 3}) || used != 2 {
			t.Fatalf("got layers %v, and %d experts used", layers, used)
		}
		_, err := f.Experts(0)
		WantError(t, err, "layer 0 is dense")
		for _, layer := range f.Layers() {
			got := map[string][]byte{}
			add := func(part string, m quant.Matrix, rows, columns int) {
				if m.Rows != rows || m.Columns != columns {
					t.Fatalf("layer %d: %s is %d by %d, want %d by %d", layer, part, m.Rows, m.Columns, rows, columns)
				}
				values := make([]float32, rows*columns)
				m.Format.Dequantise(values, m.Data)
				got[part] = Must(binary.Append(got[part], binary.LittleEndian, values))
			}
			add("router", Must(f.Router(layer)), count, hidden)
			for _, e := range Must(f.Experts(layer)) {
				add("gate", e.Gate, intermediate, hidden)
				add("up", e.Up, intermediate, hidden)
				add("down", e.Down, hidden, intermediate)
			}
			for _, part := range []string{"router", "gate", "up", "down"} {
				if !bytes.Equal(got[part], Must(os.ReadFile(filepath.Join(dir, fmt.Sprintf("%d.%s.f32", layer, part))))) {
					t.Errorf("layer %d: the weights of %s differ", layer, part)
				}
			}
		}
	})
}

func TestWhatTheGGUFPackageWrites(t *testing.T) {
	dir := writtenBy(t, "gguf")
	shards := Must(fs.Glob(os.DirFS(dir), "split*.gguf"))
	if len(shards) < 7 {
		t.Fatalf("the only shards are %q", shards)
	}
	for _, name := range append(shards, "plain.gguf", "merged.gguf", "numbered.gguf", "aligned.gguf") {
		wantPythonsModel(t, dir, name, 3, 256, 512)
	}
	_, err := Open(filepath.Join(dir, "big-endian.gguf"))
	WantError(t, err, "it is big-endian")

	var types map[string][3]int
	Check(t, json.Unmarshal(Must(os.ReadFile(filepath.Join(dir, "types.json"))), &types))
	delete(types, "Q8_1") // to which the package gives float32 scales, and ggml float16
	for name, want := range types {
		got := ggmlTypeOf(uint64(want[0]))
		if got.blockBytes > 0 && got != (ggmlType{name, want[1], want[2]}) {
			t.Errorf("got %v, want %s %v", got, name, want)
		}
	}
}

func TestWhatTheSafetensorsPackageWrites(t *testing.T) {
	dir := writtenBy(t, "safetensors")
	for _, name := range []string{"qwen", "qwen/model.safetensors", "mixtral", "mixtral/model.safetensors.index.json", "stacked"} {
		wantPythonsModel(t, dir, name, 12, 6, 10)
	}

	const shard = "model-00002-of-00004.safetensors"
	Check(t, os.Truncate(filepath.Join(dir, "mixtral", shard), 4000))
	_, err := Open(filepath.Join(dir, "mixtral"))
	WantError(t, err, shard, "truncated")
	Check(t, os.Remove(filepath.Join(dir, "mixtral", shard)))
	_, err = Open(filepath.Join(dir, "mixtral"))
	wantMissing(t, err, shard)
}
