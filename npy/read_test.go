package npy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unsafe"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	. "github.com/anywarp/anywarp/internal/arrayio/filetest"
	"github.com/anywarp/anywarp/internal/npyfile"
)

func fixture(name string) []byte { return Must(os.ReadFile(filepath.Join("testdata", name))) }

func TestFailedArrayCarriesItsError(t *testing.T) {
	q := Queue(t, "host")
	missing, _ := Load[float32](q, "missing.npy")
	defer missing.Free()
	if _, err := missing.MulScalar(2).Sum().Item(); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got error %v, want the load's", err)
	}
	ended, _ := Read[float32](q, strings.NewReader(""))
	if err := ended.Slice("1:").Fill(0); !errors.Is(err, io.EOF) {
		t.Errorf("got error %v, want the read's", err)
	}
}

func TestErrorsNameNoLineOfOurs(t *testing.T) {
	_, err := Load[float32](nil, "testdata/f4.npy")
	WantError(t, err, "npy: load testdata/f4.npy: the queue is nil")
}

func TestLoadAsReadsWhatNumPyWrote(t *testing.T) {
	shapes := map[string][]int{"scalar": {}, "vector": {12}, "empty": {3, 0, 2}}
	for name := range strings.FieldsSeq("i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 big-i2 big-f4 big-u8 version2 version3 fortran") {
		shapes[name] = []int{2, 3, 4}
	}
	EachSetting(t, func(t *testing.T, q *device.Queue) {
		for name, shape := range shapes {
			x := Must(LoadAs[float32](q, "testdata/"+name+".npy"))
			if got := Must(x.ToSlice()); !slices.Equal(x.Shape(), shape) || !slices.Equal(got, Ramp(x.Size())) || !x.IsContiguous() {
				t.Errorf("%s: got %v of shape %v, want a contiguous ramp of shape %v", name, got, x.Shape(), shape)
			}
		}
	})
}

func TestAnyNonzeroByteIsTrue(t *testing.T) {
	q, path := Queue(t, "host"), Put(t, "x.npy", Claiming("|b1", "(4,)", "\x00\x01\x02\xff"))
	want := []byte{0, 1, 1, 1}
	if got := unsafe.Slice((*byte)(unsafe.Pointer(&Must(Must(Load[bool](q, path)).ToSlice())[0])), 4); !bytes.Equal(got, want) {
		t.Errorf("Load gave the bytes %v, want %v", got, want)
	}
	if got := Must(Must(LoadAs[uint8](q, path)).ToSlice()); !bytes.Equal(got, want) {
		t.Errorf("LoadAs gave %v, want %v", got, want)
	}
}

func TestWrongType(t *testing.T) {
	q := Queue(t, "host")
	_, err := Load[float32](q, "testdata/f8.npy")
	WantError(t, err, "testdata/f8.npy", "holds float64, not float32", "Load[float64]", "LoadAs[float32]")
	if !errors.Is(err, array.ErrType) {
		t.Errorf("%v does not match array.ErrType", err)
	}
	_, err = LoadAs[float64](q, "testdata/c8.npy")
	WantError(t, err, "would lose the imaginary parts", "Load[complex64]")
	_, err = Read[int](q, bytes.NewReader(fixture("f2.npy")))
	WantError(t, err, "holds float16, not int64", "Read[simt.Float16]")
}

func TestBadFiles(t *testing.T) {
	q := Queue(t, "host")
	for _, test := range []struct {
		contents []byte
		cause    string
	}{
		{fixture("object.npy"), "pickled"},
		{fixture("structured.npy"), "structured"},
		{fixture("string.npy"), "strings"},
		{Claiming("<c32", "()", ""), "complex long doubles"},
		{fixture("datetime.npy"), "datetimes"},
		{fixture("archive.npz"), ".npz"},
		{fixture("zipped.npy.gz"), "gzip"},
		{[]byte("x,y\n1,2\n3,4\n"), "CSV"},
		{[]byte("\xef\xbb\xbfx;y\r\n"), "CSV"},
		{[]byte("\x80\x04\x95\x8c\x00"), "pickle"},
		{[]byte("\x00\x00\x80\x3f"), "not a .npy file"},
		{nil, "empty"},
		{[]byte(npyfile.Magic + "\x04\x00"), "version 4.0"},
		{[]byte(npyfile.Magic + "\x02\x00\xff\xff\xff\xff{"), "4294967295 bytes long"},
		{Claiming("<f16", "()", ""), "long doubles"},
		{Claiming("<V2", "()", ""), "bfloat16"},
		{Claiming("<f4", "(1000000, 1000000)", "1234"), "4000000000000 bytes, and 4 follow"},
		{Claiming("<f4", "(1,)", "12345678"), "4 bytes, but 8 follow"},
		{Claiming("<f4", "(4294967296, 4294967296)", ""), "overflows"},
		{Claiming("<f4", "(0, 4294967296, 4294967296)", ""), "overflows"},
		{Claiming("<f4", "(99999999999999999999,)", ""), "overflows"},
	} {
		path := Put(t, "x.npy", test.contents)
		q.ResetPeak()
		_, err := LoadAs[float32](q, path)
		WantError(t, err, path, test.cause)
		if peak := q.Memory().Peak; peak != 0 {
			t.Errorf("%s: allocated %d bytes first", test.cause, peak)
		}
	}
	if _, err := Load[int](q, "testdata/absent.npy"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v for a file that does not exist", err)
	}
}

func TestEveryTruncation(t *testing.T) {
	q, whole := Queue(t, "host"), fixture("version2.npy")
	for n := 1; n < len(whole); n++ {
		for _, r := range []io.Reader{bytes.NewReader(whole[:n]), bytes.NewBuffer(whole[:n])} {
			if _, err := Read[float32](q, r); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Fatalf("the first %d bytes from a %T gave %v", n, r, err)
			}
		}
	}
	if used := q.Memory().InUse; used != 0 {
		t.Errorf("the failures left %d bytes in use", used)
	}
}

func TestStreamThatLiesAllocatesNothing(t *testing.T) {
	q := Queue(t, "host")
	q.ResetPeak()
	_, err := Read[float32](q, bytes.NewBuffer(Claiming("<f4", "(100000000,)", "1234")))
	WantError(t, err, "truncated", "and 4 follow")
	if peak := q.Memory().Peak; peak != 0 {
		t.Errorf("allocated %d bytes first", peak)
	}
}

func TestSeveralArraysInOneStream(t *testing.T) {
	q, all := Queue(t, "host"), slices.Concat(fixture("vector.npy"), fixture("empty.npy"), fixture("f4.npy"))
	for _, r := range []io.Reader{bytes.NewReader(all), iotest.OneByteReader(bytes.NewReader(all))} {
		for _, n := range []int{12, 0, 24} {
			if got := Must(Must(Read[float32](q, r)).ToSlice()); !slices.Equal(got, Ramp(n)) {
				t.Errorf("got %v, want a ramp of %d", got, n)
			}
		}
		if _, err := Read[float32](q, r); !errors.Is(err, io.EOF) {
			t.Errorf("got %v after the last array, want io.EOF", err)
		}
	}
	if n := Must(Load[float32](q, Put(t, "x.npy", all))).Size(); n != 12 {
		t.Errorf("Load gave %d elements, want the first array's 12", n)
	}
}

func TestStat(t *testing.T) {
	for name, want := range map[string]string{"b1": "bool [2 3 4]", "big-u8": "uint64 [2 3 4]", "fortran": "float32 [2 3 4]", "scalar": "float32 []"} {
		dtype, shape, err := Stat("testdata/" + name + ".npy")
		if got := fmt.Sprint(dtype, " ", shape); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, want)
		}
	}
	_, _, err := Stat(Put(t, "x.npy", Claiming("<f4", "(1000000,)", "1234")))
	WantError(t, err, "npy: stat", "truncated")
}

func TestLargeArraysMoveInChunks(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.npy")
	Streams(t,
		func(x array.Operand[float32]) error { return Save(path, x) },
		func(q *device.Queue) (*array.Array[int32], error) { return LoadAs[int32](q, path) })
}
