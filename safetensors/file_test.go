package safetensors

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	. "github.com/anywarp/anywarp/internal/arrayio/filetest"
	"github.com/anywarp/anywarp/internal/safefile"
	"github.com/anywarp/anywarp/simt"
)

var note = map[string]string{"note": `<a & "é">`}

func open(t *testing.T, path string) *File {
	f := Must(Open(path))
	t.Cleanup(func() { Check(t, f.Close()) })
	return f
}

func describe(f *File) (text string) {
	for _, name := range f.Names() {
		dtype, shape, err := f.Stat(name)
		text += fmt.Sprint(name, ":", Must(dtype, err), shape, " ")
	}
	return text
}

func wantSameBytes(t *testing.T, path, fixture string) {
	t.Helper()
	if got, want := Must(os.ReadFile(path)), Must(os.ReadFile(fixture)); !bytes.Equal(got, want) {
		t.Errorf("%s: got\n%q, want\n%q", fixture, got, want)
	}
}

func TestLoadReadsWhatPythonWrote(t *testing.T) {
	f := open(t, "testdata/types.safetensors")
	want := strings.ReplaceAll("b1:bool* bf16:bfloat16* empty:float32[3 0 2] f2:float16* f4:float32* f8:float64* i1:int8* i2:int16* i4:int32* i8:int64* "+
		"scalar:float32[] u1:uint8* u2:uint16* u4:uint32* u8:uint64* ", "*", "[2 3 4]")
	if got := describe(f); got != want || !maps.Equal(f.Metadata(), note) {
		t.Errorf("got %s and %v, want %s", got, f.Metadata(), want)
	}
	EachSetting(t, func(t *testing.T, q *device.Queue) {
		for _, name := range f.Names()[1:] {
			_, shape, _ := f.Stat(name)
			WantRamp(t, name, Must(LoadAs[float32](q, f, name)), shape...)
		}
		WantRamp(t, "bf16", Must(array.Cast[float32](Must(Load[simt.BFloat16](q, f, "bf16"))).Eval()), 2, 3, 4)
		if got := Must(Must(Load[bool](q, f, "b1")).ToSlice()); got[0] || !got[1] || !got[23] {
			t.Errorf("got the bools %v", got)
		}
	})
	if got := describe(open(t, "testdata/none.safetensors")); got != "" {
		t.Errorf("a file of no tensors holds %s", got)
	}
}

func TestATypeThatWeLackStopsNoOther(t *testing.T) {
	q, f := Queue(t, "host"), open(t, "testdata/narrow.safetensors")
	if got, want := describe(f), "f4:F4[2 6] f8:F8_E4M3[2 3] mask:uint8[3] scale:float32[2] "; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	_, err := LoadAs[float32](q, f, "f8")
	WantError(t, err, `safetensors: load "f8" in testdata/narrow.safetensors: it holds F8_E4M3`)
	_, err = Load[float32](q, f, "mask")
	WantError(t, err, "holds uint8, not float32", "LoadAs[float32]")
	WantRamp(t, "mask", Must(LoadAs[float32](q, f, "mask")), 3)
	WantRamp(t, "scale", Must(Load[float32](q, f, "scale")), 2)
}

func TestMissingNilAndClosed(t *testing.T) {
	q := Queue(t, "host")
	for _, path := range []string{"testdata/absent.safetensors", "testdata/absent.json", "testdata", ""} {
		f, err := Open(path)
		if !errors.Is(err, fs.ErrNotExist) || f.Names() != nil || f.Metadata() != nil {
			t.Errorf("%s: got %v", path, err)
		}
		_, err = Load[int](q, f, "x")
		WantError(t, errors.Join(err, f.Close()), `load "x": the file is nil`, "close: the file is nil")
	}
	f := Must(Open("testdata/types.safetensors"))
	missing, err := Load[int](q, f, "x")
	WantError(t, err, `["b1" "bf16" "empty" "f2"] and 11 more`)
	if !errors.Is(missing.Err(), fs.ErrNotExist) {
		t.Errorf("a missing tensor carries %v", missing.Err())
	}
	Check(t, f.Close())
	if _, err := Load[int](q, f, "i8"); !errors.Is(err, fs.ErrClosed) || q.Memory().InUse != 0 {
		t.Errorf("got %v from a closed file, and %d bytes are in use", err, q.Memory().InUse)
	}
}

func TestFailedSaveLeavesTheOldFile(t *testing.T) {
	q, path := Queue(t, "host"), Put(t, "x.safetensors", []byte("old"))
	x, freed := Must(array.From(q, Ramp(4))), Must(array.From(q, Ramp(4)))
	freed.Free()
	if err := Save(path, map[string]array.Any{"a": x, "b": freed}, nil); !errors.Is(err, device.ErrFreed) {
		t.Errorf("saving a freed array gave %v", err)
	}
	WantError(t, Save(path, map[string]array.Any{"a": nil}, nil), `"a": the array is nil`)
	WantError(t, Save(path, map[string]array.Any{safefile.MetadataKey: x}, nil), "reserves")
	WantError(t, Save(path, nil, map[string]string{"k": "\xff"}), "UTF-8")
	WantError(t, Save(path+".json", nil, nil), "SaveSharded")
	if got, names := Must(os.ReadFile(path)), List(filepath.Dir(path)); string(got) != "old" || len(names) != 1 {
		t.Errorf("the file now holds %q, and its folder %q", got, names)
	}
}

func TestLargeArraysMoveInChunks(t *testing.T) {
	dir := t.TempDir()
	Streams(t,
		func(x array.Operand[float32]) error { return SaveSharded(dir, map[string]array.Any{"x": x}, nil, 1) },
		func(q *device.Queue) (*array.Array[int32], error) { return LoadAs[int32](q, open(t, dir), "x") })
}

func withLength(length uint64, rest string) []byte {
	return append(binary.LittleEndian.AppendUint64(nil, length), rest...)
}

// claiming returns a file with a header of the given fields, and some bytes of data.
func claiming(data int, fields ...string) []byte {
	header := "{" + strings.Join(fields, ",") + "}"
	return withLength(uint64(len(header)), header+strings.Repeat("\x00", data))
}

func field(name, dtype, shape, offsets string) string {
	return fmt.Sprintf(`%q:{"dtype":%q,"shape":[%s],"data_offsets":[%s]}`, name, dtype, shape, offsets)
}

var lies = []struct {
	cause    string
	contents []byte
}{
	{"it is empty", nil},
	{"truncated before its header", []byte{2, 0}},
	{"Git LFS", []byte("version https://git-lfs.github.com/spec/v1\n")},
	{"PyTorch", []byte("PK\x03\x04\x00\x00\x08\x08\x00")},
	{"GGUF", []byte("GGUF\x03\x00\x00\x00\x00")},
	{"web page", []byte("<!DOCTYPE html>")},
	{"the limit is 100000000", withLength(1<<63, "{}")},
	{"claims 99999999 bytes, and 2 follow", withLength(99_999_999, "{}")},
	{"claims 640 bytes, and 2 follow", withLength(0x0280, "{}")}, // starts as a pickle does
	{"invalid character", withLength(4<<20, "{"+strings.Repeat("\x00", 4<<20))},
	{"more follows its end", withLength(4<<20, "{}"+strings.Repeat("\x00", 4<<20))},
	{"ends too soon", withLength(1, "{}")},
	{"ends too soon", withLength(0, "")},
	{"expected an object", withLength(2, "[]")},
	{"__metadata__", claiming(0, `"__metadata__":{"a":1}`)},
	{"needs a dtype", claiming(0, `"a":{}`)},
	{"needs a dtype", claiming(4, `"a":{"dtype":"F32","data_offsets":[0,4]}`)},
	{"two data_offsets", claiming(4, field("a", "F32", "1", "0,4,8"))},
	{"repeated", claiming(8, field("a", "F32", "1", "0,4"), field("a", "F32", "1", "4,8"))},
	{"whole numbers", claiming(4, field("a", "F32", "-1,-1", "0,4"))},
	{"whole numbers", claiming(4, field("a", "F32", "1.5", "0,4"))},
	{"whole numbers", claiming(0, field("a", "F32", "null", "0,0"))},
	{"whole numbers", claiming(4, field("a", "F32", "1", "0,18446744073709551615"))},
	{"more than 64 numbers", claiming(4, field("a", "F32", strings.Repeat("1,", 64)+"1", "0,4"))},
	{"overflows", claiming(0, field("a", "F32", "4294967296,4294967296", "0,0"))},
	{"overflows", claiming(0, field("a", "F8_E5M2", "0,4294967296,4294967296", "0,0"))},
	{"backwards", claiming(4, field("a", "F8_E5M2", "4", "4,0"))},
	{"4000000000 bytes, and its data_offsets span 4", claiming(4, field("a", "F32", "1000000000", "0,4"))},
	{"claim 4000000000 bytes, and 4 follow", claiming(4, field("a", "F32", "1000000000", "0,4000000000"))},
	{"but 5 follow", claiming(5, field("a", "F32", "1", "0,4"))},
	{`"a" and "b" overlap`, claiming(6, field("a", "F32", "1", "0,4"), field("b", "F32", "1", "2,6"))},
	{`"a" and "b" overlap`, claiming(4, field("a", "F32", "1", "0,4"), field("b", "F32", "1", "0,4"))},
	{"belong to no tensor", claiming(8, field("a", "F32", "1", "4,8"))},
}

func TestLiesAreRefusedCheaply(t *testing.T) {
	q := Queue(t, "host")
	for _, lie := range lies {
		path := Put(t, "x.safetensors", lie.contents)
		WantRefused(t, q, lie.cause, func() error {
			_, err := Open(path)
			return err
		})
	}
}

func TestEveryTruncation(t *testing.T) {
	whole := Must(os.ReadFile("testdata/narrow.safetensors"))
	for n := safefile.LengthBytes + 1; n < len(whole); n++ {
		if _, _, err := safefile.ReadHeader(bytes.NewReader(whole[:n]), int64(n)); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Fatalf("the first %d bytes gave %v", n, err)
		}
	}
}

// FuzzHeader checks that every tensor that is accepted has all its bytes.
func FuzzHeader(f *testing.F) {
	f.Add(Must(os.ReadFile("testdata/narrow.safetensors")))
	for _, lie := range lies {
		f.Add(lie.contents[:min(len(lie.contents), 1000)])
	}
	f.Fuzz(func(t *testing.T, contents []byte) {
		tensors, _, err := safefile.ReadHeader(bytes.NewReader(contents), int64(len(contents)))
		if err != nil {
			return
		}
		for _, tensor := range tensors {
			h := tensor.Header()
			if size, ok := h.Bytes(); !ok || h.Type.Size() > 0 && size != len(Must(io.ReadAll(tensor.Elements()))) {
				t.Fatalf("accepted %+v", tensor.Entry)
			}
		}
	})
}
