package safetensors

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	. "github.com/anywarp/anywarp/internal/arrayio/filetest"
	"github.com/anywarp/anywarp/internal/safefile"
	"github.com/anywarp/anywarp/simt"
)

const firstShard = "model-00001-of-00003.safetensors"

// model returns a folder with a copy of the sharded fixture.
func model(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "model")
	Check(t, os.CopyFS(dir, os.DirFS("testdata/sharded")))
	return dir
}

func wantModel(t *testing.T, q *device.Queue, path string) {
	t.Helper()
	f := open(t, path)
	if got, want := describe(f), "a:float32[2 3] b:int64[2] c:float32[2 3 4] d:float16[5] "; got != want || f.Metadata()["format"] != "pt" {
		t.Errorf("got %s and %v, want %s", got, f.Metadata(), want)
	}
	for _, name := range f.Names() {
		x := Must(LoadAs[float32](q, f, name))
		WantRamp(t, name, x, x.Shape()...)
	}
}

func weights(q *device.Queue) map[string]array.Any {
	ramp := func(n int, shape ...int) *array.Array[float32] { return Must(array.From(q, Ramp(n), shape...)) }
	return map[string]array.Any{"a": ramp(6, 2, 3), "b": array.Cast[int](ramp(2)), "c": ramp(24, 2, 3, 4), "d": array.Cast[simt.Float16](ramp(5))}
}

var pt = map[string]string{"format": "pt"}

func TestIndexesAsPeopleSaveThem(t *testing.T) {
	q, clean := Queue(t, "host"), string(Must(os.ReadFile("testdata/sharded/"+safefile.UsualIndex)))
	windows := "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n")
	for _, text := range []string{
		clean,
		windows,
		string(Must(binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(windows))))),
		strings.Replace(clean, `"model-`, `"./model-`, 1),
		strings.Replace(clean, `"total_size"`, `"more": [{"x": null}], "total_size"`, 1),
	} {
		path := filepath.Join(model(t), safefile.UsualIndex)
		Check(t, os.WriteFile(path, []byte(text), 0o600))
		wantModel(t, q, path)
	}
}

func TestBadIndexes(t *testing.T) {
	dir := model(t)
	outside := filepath.Join(filepath.Dir(dir), firstShard)
	Check(t, os.WriteFile(outside, Must(os.ReadFile(filepath.Join(dir, firstShard))), 0o600))
	pointing := func(name, shard string) string { return fmt.Sprintf(`{"weight_map": {%q: %q}}`, name, shard) }
	for text, cause := range map[string]string{
		pointing("a", "../"+firstShard):        "not a path within the index's folder",
		pointing("a", "sub/../../"+firstShard): "not a path within the index's folder",
		pointing("a", outside):                 "not a path within the index's folder",
		pointing("a", ""):                      "not a path within the index's folder",
		pointing("a", "."):                     "not a regular file",
		pointing("a", "absent"):                `shard "absent"`,
		pointing("a", safefile.UsualIndex):     "not a .safetensors file",
		pointing("c", firstShard):              `lacks "c"`,
		pointing("a", firstShard) + "{}":       "more follows",
		`{"weight_map": {"a": "x", "a": "y"}}`: "repeated",
		`{"weight_map": {"a": 1}}`:             `"weight_map": "a"`,
		`{"weight_map": []}`:                   "expected an object",
		`{"weight_map": {`:                     "ends too soon",
		`{"hidden_size": 8}`:                   `no "weight_map"`,
	} {
		Check(t, os.WriteFile(filepath.Join(dir, safefile.UsualIndex), []byte(text), 0o600))
		_, err := Open(dir)
		WantError(t, err, safefile.UsualIndex, cause)
	}
	Check(t, os.Truncate(filepath.Join(dir, safefile.UsualIndex), safefile.MaxJSONBytes+1))
	_, err := Open(dir)
	WantError(t, err, "the limit for an index")
	Check(t, Save(filepath.Join(dir, safefile.UsualFile), nil, nil))
	_, err = Open(dir)
	WantError(t, err, "holds both")
}

func TestLoadsSideBySide(t *testing.T) {
	q, f := Queue(t, "host"), open(t, "testdata/sharded")
	var loads sync.WaitGroup
	for _, name := range slices.Repeat(f.Names(), 8) {
		loads.Go(func() {
			x := Must(LoadAs[float32](q, f, name))
			WantRamp(t, name, x, x.Shape()...)
		})
	}
	loads.Wait()
}

func TestShardsMayBeLinks(t *testing.T) {
	dir := model(t)
	Check(t, os.Rename(filepath.Join(dir, firstShard), filepath.Join(dir, "../blob")))
	if err := os.Symlink("../blob", filepath.Join(dir, firstShard)); err != nil {
		t.Skip(err)
	}
	wantModel(t, Queue(t, "host"), dir)
}

func TestSaveShardedMatchesPython(t *testing.T) {
	dir := t.TempDir()
	Check(t, SaveSharded(dir, weights(Queue(t, "host")), pt, 40))
	if got, want := List(dir), List("testdata/sharded"); !slices.Equal(got, want) {
		t.Fatalf("wrote %q, want %q", got, want)
	}
	for _, name := range List(dir) {
		wantSameBytes(t, filepath.Join(dir, name), "testdata/sharded/"+name)
	}
}

func TestFailedSaveLeavesTheOldSet(t *testing.T) {
	q, dir := Queue(t, "host"), model(t)
	freed := Must(array.From(q, Ramp(12)))
	freed.Free()
	// The last of three shards fails, so the names are those of the old set.
	other := Must(array.Full[float32](q, 7, 12))
	if err := SaveSharded(dir, map[string]array.Any{"a": other, "c": other, "d": freed}, nil, 40); !errors.Is(err, device.ErrFreed) {
		t.Errorf("saving a freed array gave %v", err)
	}
	WantError(t, SaveSharded(dir, nil, nil, 0), "0 bytes")
	WantError(t, SaveSharded(filepath.Join(dir, "absent"), nil, nil, 1), "must be a folder")
	wantModel(t, q, dir)
	if got, want := List(dir), List("testdata/sharded"); !slices.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
}

func TestSaveRemovesOnlyItsOldShards(t *testing.T) {
	q, dir := Queue(t, "host"), model(t)
	path := filepath.Join(dir, safefile.UsualIndex)
	Check(t, os.Rename(filepath.Join(dir, firstShard), filepath.Join(dir, "base.safetensors")))
	Check(t, os.WriteFile(path, []byte(strings.ReplaceAll(string(Must(os.ReadFile(path))), firstShard, "base.safetensors")), 0o600))
	Check(t, os.Chmod(path, 0o600))

	for _, stem := range []string{"model.2", "model"} {
		Check(t, SaveSharded(path, weights(q), pt, 40))
		want := []string{"base.safetensors", stem + "-00001-of-00003.safetensors", stem + "-00002-of-00003.safetensors", stem + "-00003-of-00003.safetensors", safefile.UsualIndex}
		if got := List(dir); !slices.Equal(got, want) {
			t.Fatalf("the folder holds %q, want %q", got, want)
		}
		if mode := Must(os.Stat(filepath.Join(dir, want[1]))).Mode(); mode != 0o600 && runtime.GOOS != "windows" {
			t.Errorf("a shard of a private index has mode %v", mode)
		}
	}
	wantModel(t, q, dir)
}

func TestAReaderNeverMixesTwoSaves(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot replace an open file")
	}
	q, dir := Queue(t, "host"), t.TempDir()
	save := func(step int) error {
		x := array.Scalar(step).On(q)
		return SaveSharded(dir, map[string]array.Any{"a": x, "b": x, "c": x}, nil, 1)
	}
	Check(t, save(0))
	done := make(chan error, 1)
	go func() {
		var err error
		for step := range 30 {
			err = errors.Join(err, save(step))
		}
		done <- err
	}()
	for len(done) == 0 {
		f := Must(Open(dir))
		if a, c := Must(Must(Load[int](q, f, "a")).Item()), Must(Must(Load[int](q, f, "c")).Item()); a != c {
			t.Errorf("read steps %d and %d together", a, c)
		}
		Check(t, f.Close())
	}
	Check(t, <-done)
}
