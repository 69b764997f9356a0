package npy

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/simt"
)

func wantFixture[T array.Element](t *testing.T, name string, x array.Operand[T]) {
	t.Helper()
	var got bytes.Buffer
	if err, want := Write(&got, x), fixture(name+".npy"); err != nil || !bytes.Equal(got.Bytes(), want) {
		t.Errorf("%s: got %v and\n%q, want\n%q", name, err, got.Bytes(), want)
	}
}

func TestWriteMatchesNumPy(t *testing.T) {
	eachSetting(t, func(t *testing.T, q *device.Queue) {
		x := must(array.From(q, ramp(24), 2, 3, 4))
		wantFixture(t, "b1", array.Cast[bool](x))
		wantFixture(t, "i1", array.Cast[int8](x))
		wantFixture(t, "i2", array.Cast[int16](x))
		wantFixture(t, "i4", array.Cast[int32](x))
		wantFixture(t, "i8", array.Cast[int](x))
		wantFixture(t, "u1", array.Cast[uint8](x))
		wantFixture(t, "u2", array.Cast[uint16](x))
		wantFixture(t, "u4", array.Cast[uint32](x))
		wantFixture(t, "u8", array.Cast[uint64](x))
		wantFixture(t, "f2", array.Cast[simt.Float16](x))
		wantFixture(t, "f4", x)
		wantFixture(t, "f8", array.Cast[float64](x))
		wantFixture(t, "fortran", must(x.Transpose().Eval()).Transpose())
		wantFixture(t, "strided", x.Slice(":, ::-1, 1::2"))
		wantFixture(t, "scalar", x.Min())
		wantFixture(t, "vector", x.Slice("0").Reshape(-1))
		wantFixture(t, "empty", must(array.Zeros[float32](q, 2, 0, 3)).Transpose())
		wantFixture(t, "aligned", must(array.Zeros[float32](q, append([]int{0, 100}, slices.Repeat([]int{1}, 12)...)...)))
	})
}

func TestFailedSaveLeavesTheOldFile(t *testing.T) {
	q, path := open(t, "host"), put(t, []byte("old"))
	x, freed := must(array.From(q, ramp(4))), must(array.From(q, ramp(4)))
	freed.Free()

	if err := Save(path, freed); !errors.Is(err, device.ErrFreed) {
		t.Errorf("saving a freed array gave %v", err)
	}
	wantError(t, Save(path, x.Reshape(3)), path, "cannot take shape")
	wantError(t, Save(path, array.Cast[simt.BFloat16](x)), path, "no type for BFloat16", "Cast[float32]")
	wantError(t, Save(path, (*array.Array[int])(nil)), "nil")
	wantError(t, Save[int](path, nil), "nil")
	wantError(t, replace(path, func(w io.Writer) error {
		must(io.WriteString(w, "half"))
		return errors.New("the disk is full")
	}), "the disk is full")

	if got := must(os.ReadFile(path)); string(got) != "old" {
		t.Errorf("the file now holds %q", got)
	}
	if entries := must(os.ReadDir(filepath.Dir(path))); len(entries) != 1 {
		t.Errorf("the directory now holds %v", entries)
	}
}

func TestSaveToBadPaths(t *testing.T) {
	x, dir := must(array.From(open(t, "host"), ramp(4))), t.TempDir()
	for _, path := range []string{"", dir, filepath.Join(dir, "absent", "x.npy")} {
		wantError(t, Save(path, x), "npy: save "+path)
	}
}
