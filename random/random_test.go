//go:build thorough

package random_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/random"
	"github.com/anywarp/anywarp/simt"
)

// The seeds are fixed, so no test here fails by chance.
const draws = 1 << 20

func floats[T array.Number](t *testing.T, x array.Expr[T]) []float64 {
	t.Helper()
	return check.Download(t, array.Cast[float64](x))
}

// expectEven applies the chi-square test to n values' cells. It also refuses counts that are too even.
func expectEven(t *testing.T, name string, n, cells int, cell func(i int) int) {
	t.Helper()
	counts := make([]float64, cells)
	for i := range n {
		counts[cell(i)]++
	}
	fair, freedom, chi := float64(n)/float64(cells), float64(cells-1), 0.0
	for _, count := range counts {
		chi += (count - fair) * (count - fair) / fair
	}
	// By Wilson and Hilferty, the cube root is nearly normal.
	variance := 2 / (9 * freedom)
	if z := (math.Cbrt(chi/freedom) - 1 + variance) / math.Sqrt(variance); math.Abs(z) > 4 {
		t.Errorf("%s: chi-square is %.1f for %d cells", name, chi, cells)
	}
}

// expectIndependent takes two sequences that should be uniform below 1.
func expectIndependent(t *testing.T, name string, x, y []float64) {
	t.Helper()
	expectEven(t, name, min(len(x), len(y)), 32*32, func(i int) int { return int(x[i]*32)*32 + int(y[i]*32) })
}

func TestUniform(t *testing.T) {
	_, g := open(t)
	for name, x := range map[string][]float64{
		"float16":  floats(t, random.Uniform[simt.Float16](g, draws)),
		"bfloat16": floats(t, random.Uniform[simt.BFloat16](g, draws)),
		"float32":  floats(t, random.Uniform[float32](g, draws)),
		"float64":  floats(t, random.Uniform[float64](g, draws)),
	} {
		if slices.Min(x) < 0 || slices.Max(x) >= 1 {
			t.Fatalf("%s: the values run from %v to %v", name, slices.Min(x), slices.Max(x))
		}
		expectEven(t, name, draws, 256, func(i int) int { return int(x[i] * 256) })
		expectIndependent(t, name+" neighbours", x, x[1:])
	}
}

func TestNormal(t *testing.T) {
	_, g := open(t)
	for name, x := range map[string][]float64{
		"float32": floats(t, random.Normal[float32](g, draws)),
		"float64": floats(t, random.Normal[float64](g, draws)),
	} {
		for i, want := range []struct{ mean, variance float64 }{{0, 1}, {1, 2}, {0, 15}, {3, 96}} {
			var moment float64
			for _, v := range x {
				moment += math.Pow(v, float64(i+1)) / draws
			}
			if math.Abs(moment-want.mean) > 4*math.Sqrt(want.variance/draws) {
				t.Errorf("%s: moment %d is %v, want %v", name, i+1, moment, want.mean)
			}
		}
		for i, v := range x {
			x[i] = math.Erfc(v/math.Sqrt2) / 2
		}
		expectEven(t, name, draws, 4096, func(i int) int { return int(x[i] * 4096) })
		expectIndependent(t, name+" neighbours", x, x[1:])
	}
}

func TestIntegers(t *testing.T) {
	_, g := open(t)
	narrow := check.Download(t, random.Integers[int8](g, -128, 127, draws))
	expectEven(t, "int8", draws, 255, func(i int) int { return int(narrow[i]) + 128 })
	// With a fraction no wider than the type, multiples of 3 would come twice as often as the rest.
	middling := check.Download(t, random.Integers[uint32](g, 0, 3<<30, draws))
	expectEven(t, "uint32", draws, 9, func(i int) int { return int(middling[i]>>30*3 + middling[i]%3) })
	wide := check.Download(t, random.Integers[uint64](g, 0, 3<<62, draws))
	expectEven(t, "uint64", draws, 9, func(i int) int { return int(wide[i]>>62*3 + wide[i]%3) })
}

func TestEveryPermutationIsAsLikely(t *testing.T) {
	_, g := open(t)
	numbers := map[[4]int64]int{}
	expectEven(t, "orders of 4", 6000, 24, func(int) int {
		order := [4]int64(check.Download(t, random.Permutation(g, 4)))
		if _, ok := numbers[order]; !ok {
			numbers[order] = len(numbers)
		}
		return numbers[order]
	})
	for order := range numbers {
		if !slices.Equal(slices.Sorted(slices.Values(order[:])), []int64{0, 1, 2, 3}) {
			t.Errorf("%v is no permutation", order)
		}
	}
}

func TestStreamsAreIndependent(t *testing.T) {
	q, g := open(t)
	all := []*random.Generator{g, random.New(q, 2027), g.Stream(0), g.Stream(1), g.Stream(0).Stream(1), g.Stream(1).Stream(0), random.New(q, 2027).Stream(0)}
	var drawn [][]float64
	for i, g := range all {
		drawn = append(drawn, floats(t, random.Uniform[float32](g, 1<<16)))
		for j := range i {
			expectIndependent(t, fmt.Sprint("streams ", j, " and ", i), drawn[j], drawn[i])
		}
	}
	if again := floats(t, random.Uniform[float32](g.Stream(1), 1<<16)); !slices.Equal(again, drawn[3]) {
		t.Error("a stream depends on its parent's draws")
	}
	rows := floats(t, random.Uniform[float32](g.StreamOf(check.Upload(t, q, []uint64{0, 1}, 2, 1)), 2, 3))
	if want := slices.Concat(drawn[2][:3], drawn[3][3:6]); !slices.Equal(rows, want) {
		t.Errorf("a stream for each row gives %v, want %v", rows, want)
	}
}

func TestConcurrentDrawsShareOutTheStream(t *testing.T) {
	const goroutines, each = 8, 200
	q, g := open(t)
	var group sync.WaitGroup
	drawn := make([]array.Expr[uint64], goroutines*each)
	for part := range slices.Chunk(drawn, each) {
		group.Go(func() {
			for i := range part {
				part[i] = random.Bits[uint64](g, 2)
			}
		})
	}
	group.Wait()
	var got []uint64
	for _, x := range drawn {
		got = append(got, check.Download(t, x)...)
	}
	slices.Sort(got)
	if want := check.Download(t, array.Sort(random.Bits[uint64](random.New(q, 2026), len(got)), 0)); !slices.Equal(got, want) {
		t.Error("the draws together are not the start of the stream")
	}
}

func TestErrors(t *testing.T) {
	q, g := open(t)
	check.Fails(t, random.Normal[float32](g, 3, -1).Err(), "random: Normal at random_test.go", "negative")
	check.Fails(t, random.Integers(g, 5, 5, 3).Err(), "Integers", "below 5")
	check.Fails(t, random.Permutation(g, -1).Err(), "Permutation", "negative")
	check.Fails(t, random.Uniform[float32](nil, 3).Err(), "random.New")
	check.Fails(t, random.Integers(new(random.Generator).Stream(1), 0, 5, 3).Err(), "random.New")
	check.Fails(t, random.Bits[int8](random.New(nil, 1), 3).Err(), "queue")
	check.Fails(t, random.Bits[int8](g.StreamOf(nil), 3).Err(), "StreamOf", "nil")
	check.Fails(t, random.Bits[int8](g.StreamOf((*array.Array[uint64])(nil)), 3).Err(), "nil")
	check.Fails(t, random.Bits[int8](g.StreamOf(check.Upload(t, q, []uint64{1, 2})), 3).Err(), "(2)", "(3)")
	if err := random.Uniform[float64](g, 1<<40, 1<<40).Err(); !errors.Is(err, array.ErrShape) {
		t.Errorf("a shape that overflows gave %v", err)
	}
	for range 16 { // nor did any failure above move the generator on
		check.OK(t, random.Bits[uint64](g, 1<<58).Err())
	}
	check.Fails(t, random.Bits[uint8](g, 1).Err(), "words left")
}
