//go:build thorough

package ragged_test

import (
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/ragged"
	"github.com/anywarp/anywarp/simt"
)

func host(t *testing.T) *device.Queue {
	q := open()
	t.Cleanup(func() { closeQueue(q) })
	return q
}

func reads[T array.Ordered](t *testing.T, text, want string) {
	t.Helper()
	x, err := ragged.Parse[T](host(t), text)
	check.OK(t, err)
	if got := x.String(); got != want {
		t.Errorf("%q reads as %s, want %s", text, got, want)
	}
}

func TestParse(t *testing.T) {
	reads[int32](t, "[]", "[ ]")
	reads[int32](t, "[[[]],[]]", "[ [ [ ] ] [ ] ]")
	reads[int32](t, "[[],[[7]]]", "[ [ ] [ [ 7 ] ] ]")
	reads[int32](t, "\ufeff[\r\n\t[1,\u00a0+2,],\r\n\t[-010]\r\n]\r\n", "[ [ 1 2 ] [ -10 ] ]")
	reads[uint64](t, "[[18446744073709551615]]", "[ [ 18446744073709551615 ] ]")
	reads[bool](t, "[[True 0]]", "[ [ true false ] ]")
	reads[float32](t, "[[0.1 -0 1E-40 Inf -inf NaN -nan 2.]]", "[ [ 0.1 -0 1e-40 inf -inf nan nan 2 ] ]")
	reads[float64](t, "[[0.30000000000000004]]", "[ [ 0.30000000000000004 ] ]")
	reads[simt.Float16](t, "[[1.5 65504 -inf]]", "[ [ 1.5 65504 -inf ] ]")
}

func TestParseErrorsSayWhere(t *testing.T) {
	q := host(t)
	for text, words := range map[string][]string{
		" ":                  {"empty"},
		"[ [ 1 ]\n  [ 2":     {"line 2, column 3", "never closed"},
		"[ [ 1 ] ] ]":        {"column 11", "has closed"},
		"[ [ 1 ] ] [ ]":      {"column 11", "has closed"},
		"] [":                {"column 1", "must start"},
		"[ 1 2 ]":            {"column 3", "depth 1"},
		"[ [ 1 ] 2 ]":        {"column 9", "depth 1"},
		"[ [ [ ] ] [ 2 ] ]":  {"column 13", "depth 2", "deepest, 3"},
		"[ [ 1 ] [ [ ] ] ]":  {"column 11", "3 brackets deep"},
		"[ [ 1.5 ] ]":        {"column 5", `"1.5"`, "int8"},
		"[ [ 1;2 ] ]":        {"column 5", `"1;2"`},
		"[ [ 1\u00a0128 ] ]": {"column 7", "out of range"},
		"[ [ %d ] ]":         {`"%d"`},
		"\xff\xfe[\x00]\x00": {"UTF-16"},
	} {
		_, err := ragged.Parse[int8](q, text)
		check.Fails(t, err, append(words, "ragged: Parse at text_test.go")...)
	}
	_, err := ragged.Parse[simt.Float16](q, "[[70000]]")
	check.Fails(t, err, "out of range for float16")
	_, err = ragged.ParseShape(q, "[ [ x ], [ x ] ]")
	check.Fails(t, err, "column 8", `","`)
}

func TestHalvesWorkInFloat32(t *testing.T) {
	s, err := ragged.RegularShape(host(t), 1, 70_000) // more ones than a Float16 can count
	check.OK(t, err)
	got, err := ragged.LogSumExp(ragged.New(s, array.Scalar(simt.Float16{}))).Item()
	check.OK(t, err)
	if want := simt.ToFloat16(11.15625); got != want {
		t.Errorf("got %v, want %v", got.Float32(), want.Float32())
	}
}
