//go:build thorough

package printing_test

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	. "github.com/anywarp/anywarp/internal/arrayio/filetest"
	"github.com/anywarp/anywarp/internal/printing"
	"github.com/anywarp/anywarp/simt"
)

// A recorded is an array and the text that NumPy gave for it.
type recorded struct {
	Dtype     string
	Shape     []int
	Pattern   []byte
	Precision *int
	Text      string
}

func build[T array.Element](q *device.Queue, r recorded) array.Any {
	pattern := unsafe.Slice((*T)(unsafe.Pointer(&r.Pattern[0])), len(r.Pattern)/int(unsafe.Sizeof(*new(T))))
	x := Must(array.Zeros[T](q, r.Shape...))
	return Must(x, x.Write(slices.Repeat(pattern, x.Size()/len(pattern)+1)[:x.Size()]))
}

var builders = map[string]func(*device.Queue, recorded) array.Any{
	"bool": build[bool], "int8": build[int8], "int16": build[int16], "int32": build[int32], "int64": build[int],
	"uint8": build[uint8], "uint16": build[uint16], "uint32": build[uint32], "uint64": build[uint64],
	"float16": build[simt.Float16], "float32": build[float32], "float64": build[float64],
	"complex64": build[complex64], "complex128": build[complex128],
}

func TestMatchesNumPy(t *testing.T) {
	for _, filter := range []string{"host", "sim32", "sim64"} {
		q, count := Queue(t, filter), 0
		file := strings.NewReader(string(Must(os.ReadFile("testdata/cases.jsonl.gz"))))
		for cases := json.NewDecoder(Must(gzip.NewReader(file))); cases.More(); count++ {
			var r recorded
			Check(t, cases.Decode(&r))
			format := "%v"
			if r.Precision != nil {
				format = fmt.Sprintf("%%.%dv", *r.Precision)
			}
			if got := fmt.Sprintf(format, builders[r.Dtype](q, r)); got != r.Text {
				t.Errorf("%s: case %d, %s of %s %v: got\n%s\nwant\n%s", filter, count, format, r.Dtype, r.Shape, got, r.Text)
			}
		}
		if count < 600 {
			t.Errorf("found only %d cases", count)
		}
	}
}

func TestEveryFloat16MatchesNumPy(t *testing.T) {
	hash := sha256.New()
	for bits := range 1 << 16 {
		Must(fmt.Fprintln(hash, printing.Text(nil, []simt.Float16{simt.Float16FromBits(uint16(bits))}, printing.Style{})))
	}
	if got, want := fmt.Sprintf("%x\n", hash.Sum(nil)), string(Must(os.ReadFile("testdata/halves.sha256"))); got != want {
		t.Errorf("the texts hash to %s, and NumPy's to %s", got, want)
	}
}

func TestVerbs(t *testing.T) {
	x := Must(array.From(Queue(t, "host"), []float32{1024, -2.5, 1.0 / 3, 0}, 2, 2))
	for _, test := range [][2]string{
		{fmt.Sprintf("%.2f", x), "[[1024.00   -2.50]\n [   0.33    0.00]]"},
		{fmt.Sprintf("%+7.1f", x.Slice("1")), "[   +0.3    +0.0]"},
		{fmt.Sprintf("%.1e", array.Cast[simt.Float16](x.Min())), "-2.5e+00"},
		{fmt.Sprintf("%#x", array.Cast[int](x.Slice("0"))), "[0x400  -0x2]"},
		{fmt.Sprintf("%s", array.Cast[simt.BFloat16](x.Slice("0"))), "[1024.    -2.5]"},
		{x.Slice("1").String(), "[0.33333334 0.        ]"},
		{array.Scalar(2).AddScalar(3).Broadcast(2).String(), "[5 5]"},
	} {
		if test[0] != test[1] {
			t.Errorf("got\n%s\nwant\n%s", test[0], test[1])
		}
	}
}

func TestHugeArraysAreCheap(t *testing.T) {
	const side, want = 1 << 20, "[[[0. 1. 2. ... 2. 1. 0.]\n  [0. 1. 2. ... 2. 1. 0.]\n"
	for _, filter := range []string{"host", "sim64"} {
		q := Queue(t, filter)
		line := Must(array.From(q, Ramp(side)))
		x := array.Minimum(line, line.Slice("::-1")).Broadcast(1<<10, side, side)
		var got string
		if _, onDevice := Cost(q, func() { got = x.String() }); onDevice > 4096 || !strings.HasPrefix(got, want) {
			t.Errorf("took %d bytes of %s to print\n%s", onDevice, filter, got)
		}
	}
}

func TestEdgesOfOtherExpressions(t *testing.T) {
	q := Queue(t, "sim32")
	x := Must(array.From(q, Ramp(40*50), 40, 50))
	rows := Must(array.Cast[int](x.Slice("0, 39::-1")).Eval())
	for i, e := range []array.Expr[float32]{x.Sub(x.Max(1).KeepDims()), array.CumSum(x, 1), array.Take(x, rows, 0), x.Neg().Transpose().Reshape(-1)} {
		if got, want := e.String(), Must(e.Eval()).String(); got != want || !strings.Contains(got, "...") {
			t.Errorf("expression %d prints\n%s\nand its result\n%s", i, got, want)
		}
	}
}

func TestErrorsArePrinted(t *testing.T) {
	q, closed := Queue(t, "host"), Must(device.Open("host"))
	x, freed, orphan := Must(array.From(q, Ramp(1))), Must(array.From(q, Ramp(2000))), Must(array.From(closed, Ramp(1)))
	freed.Free()
	Check(t, closed.Close())
	for _, test := range []struct {
		x    fmt.Stringer
		want string
	}{
		{(*array.Array[int])(nil), "array: the array is nil"},
		{new(array.Array[int]), "array: the array is nil"},
		{array.Expr[int]{}, "array: the array is nil"},
		{x.Reshape(3), "array: Reshape at printing_test.go"},
		{freed, "array: memory was used after Free"},
		{freed.Slice(":0"), "array: memory was used after Free"},
		{freed.Neg(), "array: memory was used after Free"},
		{orphan, "closing the queue"},
		{x.Broadcast(slices.Repeat([]int{3}, 30)...), "print a slice"},
	} {
		for _, got := range []string{test.x.String(), fmt.Sprintf("%.3f", test.x)} {
			if !strings.Contains(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		}
	}
}
