package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func open(t *testing.T, filter string) *device.Queue {
	q := must(device.Open(filter))
	t.Cleanup(func() {
		if err := q.Close(); err != nil {
			t.Error(err)
		}
	})
	return q
}

// eachSetting runs a test on several devices, with chunks that cut the fixtures
// along each of their axes, and along none.
func eachSetting(t *testing.T, test func(*testing.T, *device.Queue)) {
	defer func(n int) { chunkLen = n }(chunkLen)
	for _, filter := range []string{"host", "sim64"} {
		for _, chunkLen = range []int{3, 9, 13, 100} {
			t.Run(filter, func(t *testing.T) { test(t, open(t, filter)) })
		}
	}
}

func fixture(name string) []byte { return must(os.ReadFile(filepath.Join("testdata", name))) }

// file returns a version 1 file with a header as given.
func file(header, data string) []byte {
	return append(binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(header))), header+data...)
}

func claiming(descr, shape, data string) []byte {
	return file("{'descr': '"+descr+"', 'fortran_order': False, 'shape': "+shape+"}", data)
}

func put(t *testing.T, contents []byte) string {
	path := filepath.Join(t.TempDir(), "x.npy")
	if err := os.WriteFile(path, contents, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func ramp(n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(i)
	}
	return values
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

func TestFailedArrayCarriesItsError(t *testing.T) {
	q := open(t, "host")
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
	wantError(t, err, "npy: load testdata/f4.npy: the queue is nil")
}

func TestLoadAsReadsWhatNumPyWrote(t *testing.T) {
	shapes := map[string][]int{"scalar": {}, "vector": {12}, "empty": {3, 0, 2}}
	for name := range strings.FieldsSeq("i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 big-i2 big-f4 big-u8 version2 version3 fortran") {
		shapes[name] = []int{2, 3, 4}
	}
	eachSetting(t, func(t *testing.T, q *device.Queue) {
		for name, shape := range shapes {
			x := must(LoadAs[float32](q, "testdata/"+name+".npy"))
			if got := must(x.ToSlice()); !slices.Equal(x.Shape(), shape) || !slices.Equal(got, ramp(x.Size())) || !x.IsContiguous() {
				t.Errorf("%s: got %v of shape %v, want a contiguous ramp of shape %v", name, got, x.Shape(), shape)
			}
		}
	})
}

func TestAnyNonzeroByteIsTrue(t *testing.T) {
	q, path := open(t, "host"), put(t, claiming("|b1", "(4,)", "\x00\x01\x02\xff"))
	want := []byte{0, 1, 1, 1}
	if got := bytesOf(must(must(Load[bool](q, path)).ToSlice())); !bytes.Equal(got, want) {
		t.Errorf("Load gave the bytes %v, want %v", got, want)
	}
	if got := must(must(LoadAs[uint8](q, path)).ToSlice()); !bytes.Equal(got, want) {
		t.Errorf("LoadAs gave %v, want %v", got, want)
	}
}

func TestWrongType(t *testing.T) {
	q := open(t, "host")
	_, err := Load[float32](q, "testdata/f8.npy")
	wantError(t, err, "testdata/f8.npy", "holds float64, not float32", "Load[float64]", "LoadAs[float32]")
	_, err = Read[int](q, bytes.NewReader(fixture("f2.npy")))
	wantError(t, err, "holds float16, not int64", "Read[simt.Float16]")
}

func TestBadFiles(t *testing.T) {
	q := open(t, "host")
	for _, test := range []struct {
		contents []byte
		cause    string
	}{
		{fixture("object.npy"), "pickled"},
		{fixture("structured.npy"), "structured"},
		{fixture("string.npy"), "strings"},
		{fixture("complex.npy"), "complex"},
		{fixture("datetime.npy"), "datetimes"},
		{fixture("archive.npz"), ".npz"},
		{fixture("zipped.npy.gz"), "gzip"},
		{[]byte("x,y\n1,2\n3,4\n"), "CSV"},
		{[]byte("\xef\xbb\xbfx;y\r\n"), "CSV"},
		{[]byte("\x80\x04\x95\x8c\x00"), "pickle"},
		{[]byte("\x00\x00\x80\x3f"), "not a .npy file"},
		{nil, "empty"},
		{[]byte(magic + "\x04\x00"), "version 4.0"},
		{[]byte(magic + "\x02\x00\xff\xff\xff\xff{"), "4294967295 bytes long"},
		{claiming("<f16", "()", ""), "long doubles"},
		{claiming("<V2", "()", ""), "bfloat16"},
		{claiming("<f4", "(1000000, 1000000)", "1234"), "4000000000000 bytes, and 4 follow"},
		{claiming("<f4", "(1,)", "12345678"), "4 bytes, but 8 follow"},
		{claiming("<f4", "(4294967296, 4294967296)", ""), "overflows"},
		{claiming("<f4", "(0, 4294967296, 4294967296)", ""), "overflows"},
		{claiming("<f4", "(99999999999999999999,)", ""), "overflows"},
	} {
		path := put(t, test.contents)
		q.ResetPeak()
		_, err := LoadAs[float32](q, path)
		wantError(t, err, path, test.cause)
		if peak := q.Memory().Peak; peak != 0 {
			t.Errorf("%s: allocated %d bytes first", test.cause, peak)
		}
	}
	if _, err := Load[int](q, "testdata/absent.npy"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v for a file that does not exist", err)
	}
}

func TestEveryTruncation(t *testing.T) {
	q, whole := open(t, "host"), fixture("version2.npy")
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
	q := open(t, "host")
	q.ResetPeak()
	_, err := Read[float32](q, bytes.NewBuffer(claiming("<f4", "(100000000,)", "1234")))
	wantError(t, err, "truncated", "and 4 follow")
	if peak := q.Memory().Peak; peak != 0 {
		t.Errorf("allocated %d bytes first", peak)
	}
}

func TestSeveralArraysInOneStream(t *testing.T) {
	q, all := open(t, "host"), slices.Concat(fixture("vector.npy"), fixture("empty.npy"), fixture("f4.npy"))
	for _, r := range []io.Reader{bytes.NewReader(all), iotest.OneByteReader(bytes.NewReader(all))} {
		for _, n := range []int{12, 0, 24} {
			if got := must(must(Read[float32](q, r)).ToSlice()); !slices.Equal(got, ramp(n)) {
				t.Errorf("got %v, want a ramp of %d", got, n)
			}
		}
		if _, err := Read[float32](q, r); !errors.Is(err, io.EOF) {
			t.Errorf("got %v after the last array, want io.EOF", err)
		}
	}
	if n := must(Load[float32](q, put(t, all))).Size(); n != 12 {
		t.Errorf("Load gave %d elements, want the first array's 12", n)
	}
}

func TestLargeArraysMoveInChunks(t *testing.T) {
	defer func(n int) { chunkLen = n }(chunkLen)
	chunkLen = 1 << 16
	const side, size = 1024, 4 << 20
	q, path := open(t, "host"), filepath.Join(t.TempDir(), "x.npy")
	x := must(array.From(q, ramp(side*side), side, side)).Transpose()
	if err := Save(path, x); err != nil {
		t.Fatal(err)
	}

	var before, after runtime.MemStats
	q.ResetPeak()
	runtime.ReadMemStats(&before)
	y := must(LoadAs[int32](q, path))
	runtime.ReadMemStats(&after)
	if extra := q.Memory().Peak - 2*size; extra > size/8 {
		t.Errorf("loading took %d bytes of the device besides the array", extra)
	}
	// On Windows, the array itself is on Go's heap.
	if heap := after.TotalAlloc - before.TotalAlloc; heap >= size && runtime.GOOS != "windows" {
		t.Errorf("loading %d bytes allocated %d on the heap", size, heap)
	}
	if !must(array.Cast[float32](y).Equal(x).Min().Item()) {
		t.Error("the elements changed")
	}
}
