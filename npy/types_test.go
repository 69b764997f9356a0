//go:build thorough

package npy

import (
	"bytes"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	. "github.com/anywarp/anywarp/internal/arrayio/filetest"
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
	EachSetting(t, func(t *testing.T, q *device.Queue) {
		x := Must(array.From(q, Ramp(24), 2, 3, 4))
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
		wantFixture(t, "fortran", Must(x.Transpose().Eval()).Transpose())
		wantFixture(t, "strided", x.Slice(":, ::-1, 1::2"))
		wantFixture(t, "scalar", x.Min())
		wantFixture(t, "vector", x.Slice("0").Reshape(-1))
		wantFixture(t, "empty", Must(array.Zeros[float32](q, 2, 0, 3)).Transpose())
		wantFixture(t, "aligned", Must(array.Zeros[float32](q, append([]int{0, 100}, slices.Repeat([]int{1}, 12)...)...)))
	})
}

// slanted is a ramp times 1-2i.
func slanted[T complex64 | complex128](n int) (values []T) {
	for _, v := range Ramp(n) {
		values = append(values, T(complex(v, 0-2*v)))
	}
	return values
}

func TestComplex(t *testing.T) {
	EachSetting(t, func(t *testing.T, q *device.Queue) {
		for _, name := range []string{"c8", "c16", "big-c8", "big-c16"} {
			path := "testdata/" + name + ".npy"
			narrow, wide := Must(Must(LoadAs[complex64](q, path)).ToSlice()), Must(Must(LoadAs[complex128](q, path)).ToSlice())
			if !slices.Equal(narrow, slanted[complex64](24)) || !slices.Equal(wide, slanted[complex128](24)) {
				t.Errorf("%s: got %v and %v", name, narrow, wide)
			}
		}
		if got := Must(Must(LoadAs[complex64](q, "testdata/big-i2.npy")).ToSlice()); got[23] != 23 {
			t.Errorf("integers became %v", got)
		}
		wantFixture(t, "c8", Must(array.From(q, slanted[complex64](24), 2, 3, 4)))
		wantFixture(t, "c16", array.Cast[complex128](Must(Load[complex64](q, "testdata/big-c8.npy"))))
	})
}
