package strip

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/internal/dtype"
	"github.com/anywarp/anywarp/internal/formula"
	"github.com/anywarp/anywarp/internal/kernels/scalar"
	"github.com/anywarp/anywarp/internal/simd"
	"github.com/anywarp/anywarp/internal/tier"
	"github.com/anywarp/anywarp/simt"
)

func TestReduce(t *testing.T) {
	tier.Slow(t)
	eachSet(t, func(t *testing.T, loops *simd.Set, r *rand.Rand) {
		for _, shape := range shapes {
			for split := range min(len(shape), 3) + 1 {
				kept, reduced := shape[:split], shape[split:]
				checkReduce[float32](t, loops, r, kept, reduced)
				others := []func(*testing.T, *simd.Set, *rand.Rand, []int, []int){
					checkReduce[int8], checkReduce[uint16], checkReduce[int32], checkReduce[uint64], checkReduce[float64],
				}
				others[r.IntN(len(others))](t, loops, r, kept, reduced)
			}
		}
	})
}

// checkReduce tests every reduction of a product. Its few distinct values give
// many ties and zeros of both signs, and a few outliers stand out among them.
func checkReduce[T scalar.Number](t *testing.T, loops *simd.Set, r *rand.Rand, kept, reduced []int) {
	shape := slices.Concat(kept, reduced)
	x, y := random[T](r, shape, anyLayout), random[T](r, shape, anyLayout)
	for range r.IntN(5) {
		x.data[r.IntN(len(x.data))] = 100
	}
	if dtype.For[T]().IsFloat() && r.IntN(3) == 0 {
		x.data[r.IntN(len(x.data))], y.data[r.IntN(len(y.data))] = T(math.NaN()), T(math.NaN())
	}
	checkReductions(t, loops, r, kept, reduced, x, y)
}

func checkReductions[T scalar.Number](t *testing.T, loops *simd.Set, r *rand.Rand, kept, reduced []int, x, y tensor[T]) {
	var products []T
	for index := range indexes(slices.Concat(kept, reduced)) {
		products = append(products, *x.at(index)**y.at(index))
	}
	terms := len(rowMajor[bool](reduced...).data)
	run := func(op formula.Reduction, out Operand, outType dtype.Type) {
		must(t, reduceWith(loops, binary[T](formula.Mul), op, kept, reduced, []Operand{x.operand(), y.operand()}, out, outType))
	}
	for op := range formula.ArgMax + 1 {
		if op == formula.Mean && !dtype.For[T]().IsFloat() {
			continue
		}
		values, places := random[T](r, kept, anyLayout&^broadcast), random[int64](r, kept, anyLayout&^broadcast)
		wantValues, wantPlaces, rest := values.clone(), places.clone(), products
		for index := range indexes(kept) {
			*wantValues.at(index), *wantPlaces.at(index) = reduceSlice(op, rest[:terms])
			rest = rest[terms:]
		}
		if op >= formula.ArgMin {
			run(op, places.operand(), dtype.Int64)
			compare(t, places, wantPlaces, op, dtype.For[T](), kept, reduced, x, y)
		} else {
			run(op, values.operand(), dtype.For[T]())
			compare(t, values, wantValues, op, kept, reduced, x, y)
		}
	}
}

func reduceSlice[T scalar.Number](op formula.Reduction, terms []T) (value T, place int64) {
	switch op {
	case formula.Sum, formula.Mean:
		for _, v := range terms {
			value += v
		}
		if op == formula.Mean {
			value /= T(len(terms))
		}
		return value, 0
	case formula.Min, formula.ArgMin:
		value = slices.Min(terms)
	default:
		value = slices.Max(terms)
	}
	return value, int64(slices.IndexFunc(terms, func(v T) bool { return v == value || math.IsNaN(float64(v)) }))
}

// columnMajor returns a contiguous tensor of zeros whose first axis is fastest.
func columnMajor[T any](shape ...int) tensor[T] {
	shape = slices.Clone(shape)
	slices.Reverse(shape)
	x := rowMajor[T](shape...)
	slices.Reverse(x.strides)
	return x
}

// Random layouts are seldom all transposed, as a reduction along the slow axis is.
func TestReduceTransposed(t *testing.T) {
	eachSet(t, func(t *testing.T, loops *simd.Set, r *rand.Rand) {
		for _, shape := range shapes[8:] {
			x, y := columnMajor[float32](shape...), columnMajor[float32](shape...)
			for i := range x.data {
				x.data[i], y.data[i] = float32(r.IntN(201)-100), float32(r.IntN(3)-1)
			}
			for split := range 2 {
				checkReductions(t, loops, r, shape[:split], shape[split:], x, y)
			}
		}
	})
}

func TestReduceNothing(t *testing.T) {
	out, none := rowMajor[float32](3), []Operand{{Strides: []int{0, 0, 0}}}
	for _, c := range []struct {
		op   formula.Reduction
		want float32
	}{{formula.Mean, float32(math.NaN())}, {formula.Sum, 0}} {
		must(t, Reduce(identity[float32](), c.op, []int{3}, []int{2, 0}, none, out.operand(), dtype.Float32))
		compare(t, out, tensor[float32]{data: []float32{c.want, c.want, c.want}}, c.op)
	}
}

func TestReduceRoundsOnlyOnStore(t *testing.T) {
	one := tensor[float32]{[]float32{1}, 0, []int{0, 0}}
	kept, reduced, inputs := []int{40}, []int{4099}, []Operand{one.operand()}
	halves, brains := rowMajor[simt.Float16](40), rowMajor[simt.BFloat16](40)
	must(t, Reduce(identity[float32](), formula.Sum, kept, reduced, inputs, halves.operand(), dtype.Float16))
	must(t, Reduce(identity[float32](), formula.Sum, kept, reduced, inputs, brains.operand(), dtype.BFloat16))
	for i := range 40 {
		if h, b := halves.data[i].Float32(), brains.data[i].Float32(); h != 4100 || b != 4096 {
			t.Fatalf("4099 ones add up to %v and %v, want 4100 and 4096", h, b)
		}
	}
}

// Equal terms are the hard case, as their rounding errors do not cancel.
func TestSumIsAccurate(t *testing.T) {
	const tenth, tolerance = float32(0.1), 4 * 0x1p-23
	data := slices.Repeat([]float32{tenth}, 1<<16)
	eachSet(t, func(t *testing.T, loops *simd.Set, _ *rand.Rand) {
		cases := []struct{ kept, reduced, strides []int }{
			{nil, []int{1 << 8, 1 << 16}, []int{0, 1}},
			{[]int{3}, []int{300, 20_000}, []int{1, 0, 3}},
			{[]int{2048}, []int{300, 32}, []int{1, 0, 2048}},
		}
		if loops.Name != "generic" { // too slow for this one
			cases[0].reduced[0] = 1 << 14
		}
		for _, c := range cases {
			x, out := tensor[float32]{data, 0, c.strides}, rowMajor[float32](c.kept...)
			must(t, reduceWith(loops, identity[float32](), formula.Sum, c.kept, c.reduced, []Operand{x.operand()}, out.operand(), dtype.Float32))
			want := float64(tenth) * float64(c.reduced[0]*c.reduced[1])
			for _, got := range out.data {
				if math.Abs(float64(got)/want-1) > tolerance {
					t.Fatalf("%v: got %v, want %v", c, got, want)
				}
			}
		}
	})
}

func TestSumIsRepeatable(t *testing.T) {
	eachSet(t, func(t *testing.T, loops *simd.Set, r *rand.Rand) {
		data := make([]float32, 3_000_000)
		for i := range data {
			data[i] = r.Float32() - 0.5
		}
		for _, c := range []struct{ kept, reduced, strides []int }{
			{nil, []int{3_000_000}, []int{1}},
			{[]int{3}, []int{1_000_000}, []int{1_000_000, 1}},
			{[]int{3}, []int{1_000_000}, []int{1, 3}},
			{[]int{3000}, []int{1000}, []int{1, 3000}},
		} {
			var first tensor[float32]
			for _, procs := range []int{1, 2, 3, 64} {
				runtime.GOMAXPROCS(procs)
				x, out := tensor[float32]{data, 0, c.strides}, rowMajor[float32](c.kept...)
				// Steps that change nothing still change how the work is shared.
				f := written(func(w *writer[float32]) {
					for v := w.input(0); len(w.Formula) < min(procs, 8); {
						v = w.op(formula.Maximum, v, v)
					}
				})
				must(t, reduceWith(loops, f, formula.Sum, c.kept, c.reduced, []Operand{x.operand()}, out.operand(), dtype.Float32))
				if procs == 1 {
					first = out
				}
				compare(t, out, first, c, procs)
			}
		}
	})
}
