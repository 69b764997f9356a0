//go:build thorough

package safetensors

import (
	"path/filepath"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	. "github.com/anywarp/anywarp/internal/arrayio/filetest"
	"github.com/anywarp/anywarp/simt"
)

func TestSaveMatchesPython(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.safetensors")
	EachSetting(t, func(t *testing.T, q *device.Queue) {
		x := Must(array.From(q, Ramp(24), 2, 3, 4))
		Check(t, Save(path, map[string]array.Any{
			"b1": array.Cast[bool](x), "bf16": array.Cast[simt.BFloat16](x),
			"i1": array.Cast[int8](x), "i2": array.Cast[int16](x), "i4": array.Cast[int32](x), "i8": array.Cast[int](x),
			"u1": array.Cast[uint8](x), "u2": array.Cast[uint16](x), "u4": array.Cast[uint32](x), "u8": array.Cast[uint64](x),
			"f2": array.Cast[simt.Float16](x), "f4": Must(x.Transpose().Eval()).Transpose(), "f8": array.Cast[float64](x),
			"scalar": x.Min(), "empty": Must(array.Zeros[float32](q, 3, 0, 2)),
		}, note))
		wantSameBytes(t, path, "testdata/types.safetensors")
	})
	Check(t, Save(path, nil, nil))
	wantSameBytes(t, path, "testdata/none.safetensors")
}

func TestComplex(t *testing.T) {
	const fixture = "testdata/complex.safetensors"
	z := Must(Load[complex64](Queue(t, "host"), open(t, fixture), "z"))
	if got := Must(z.Slice("1, 2").Item()); got != 5-10i {
		t.Errorf("the last element is %v", got)
	}
	path := filepath.Join(t.TempDir(), "z.safetensors")
	Check(t, Save(path, map[string]array.Any{"z": z}, nil))
	wantSameBytes(t, path, fixture)
	WantError(t, Save(path, map[string]array.Any{"z": array.Cast[complex128](z)}, nil), "no type for complex128")
}
