//go:build thorough

package rowwise

import (
	"bytes"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/kernels/rows"
	"github.com/anywarp/anywarp/internal/strip"
)

func addressOf[E any](s []E) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

func draw[E any](n int, value func(*rand.Rand) E) []E {
	r, values := rand.New(rand.NewPCG(uint64(n), 2)), make([]E, n)
	for i := range values {
		values[i] = value(r)
	}
	return values
}

func even(count, length int) rows.Rows {
	return rows.Rows{Kind: rows.Even, Sizes: rows.Sizes{Elements: count * length, Count: count, Length: length}}
}

func ragged(lengths ...int) rows.Rows {
	splits := []int32{0}
	for i, n := range lengths {
		splits = append(splits, splits[i]+int32(n))
	}
	return rows.Rows{Kind: rows.Ragged, Sizes: rows.Sizes{Elements: int(splits[len(lengths)]), Count: len(lengths)}, Splits: splits}
}

func pareto(r *rand.Rand) int { return min(int(math.Pow(r.Float64(), -1/1.1))-1, 1e7) }

// sequenceOf reads data where it lies, or else backwards from a reversed copy.
func sequenceOf[E any](data []E, r rows.Rows, plain bool) Sequence {
	in := strip.Operand{Data: addressOf(data), Strides: []int{1}}
	if !plain && len(data) > 0 {
		data = slices.Clone(data)
		slices.Reverse(data)
		in = strip.Operand{Data: addressOf(data[len(data)-1:]), Strides: []int{-1}}
	}
	return Sequence{formula.Formula{{Op: formula.Input, Type: dtype.For[E]()}}, []strip.Operand{in}, []int{len(data)}, r}
}

func outputOf[E any](data []E, strides ...int) Output {
	return Output{strip.Operand{Data: addressOf(data), Strides: strides}, dtype.For[E]()}
}

func useCores(t *testing.T, n int) {
	before := runtime.GOMAXPROCS(n)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

func must(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

// expect compares bits.
func expect[E any](t *testing.T, got, want []E, context ...any) {
	t.Helper()
	size := int(unsafe.Sizeof(want[0]))
	gotBytes, wantBytes := sliceAt[byte](addressOf(got), len(got)*size), sliceAt[byte](addressOf(want), len(want)*size)
	if bytes.Equal(gotBytes, wantBytes) {
		return
	}
	for i, b := range wantBytes {
		if gotBytes[i] != b {
			t.Fatalf("%v: element %d of %d is %v, want %v", context, i/size, len(want), got[i/size], want[i/size])
		}
	}
}
