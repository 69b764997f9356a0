package arrays

import (
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/simt"
)

func reductionChecks() []check.Check {
	return []check.Check{
		reductionCheck[bool](),
		reductionCheck[int8](), reductionCheck[int16](), reductionCheck[int32](), reductionCheck[int64](),
		reductionCheck[uint8](), reductionCheck[uint16](), reductionCheck[uint32](), reductionCheck[uint64](),
		reductionCheck[simt.Float16](), reductionCheck[simt.BFloat16](), reductionCheck[float32](), reductionCheck[float64](),
		{Name: "reductions/views/int16", Run: checkRandomReductions[int16]},
		{Name: "reductions/views/float32", Run: checkRandomReductions[float32]},
		{Name: "reductions/empty", Run: checkEmptyReductions},
		{Name: "reductions/KeepDims", Run: checkKeepDims},
		{Name: "reductions/halves", Run: checkHalfSums},
		{Name: "reductions/accuracy", Run: checkLongSums},
	}
}

func fold[E, R array.Ordered](x tensor[E], axes []int, f func(row []E) R) tensor[R] {
	shape, rows := x.rows(axes)
	return generate(func(i int) R { return f(rows[i]) }, shape...)
}

func total[E plain](row []E) (sum E) {
	for _, v := range row {
		sum += v
	}
	return sum
}

// firstMax returns the place of the first NaN, or else of the first greatest element.
func firstMax[E plain](row []E) int64 {
	greatest := slices.Max(row)
	return int64(slices.IndexFunc(row, func(v E) bool { return v == greatest || math.IsNaN(float64(v)) }))
}

func firstMin[E plain](row []E) int64 {
	least := slices.Min(row)
	return int64(slices.IndexFunc(row, func(v E) bool { return v == least || math.IsNaN(float64(v)) }))
}

// reductionCheck folds rows that hold two edge values, in every pair, at
// places that vary. Rows that are all one value are among them.
func reductionCheck[E array.Ordered]() check.Check {
	return check.Check{Name: "reductions/" + nameOf[E](), Run: func(t check.T, q *device.Queue) {
		const columns = 20
		values := edges[E]()
		x := generate(func(i int) E {
			row, column := i/columns, i%columns
			if column == row%columns || column == row%7 {
				return values[row/len(values)]
			}
			return values[row%len(values)]
		}, len(values)*len(values), columns)
		a, last := x.upload(t, q), []int{1}

		expect(t, "Min", a.Min(1), fold(x, last, func(row []E) E { return extreme(row, -1) }))
		expect(t, "Max", a.Max(1), fold(x, last, func(row []E) E { return extreme(row, 1) }))
		expect(t, "ArgMin", a.ArgMin(1), fold(x, last, func(row []E) int64 { return firstExtreme(row, -1) }))
		expect(t, "ArgMax", a.ArgMax(1), fold(x, last, func(row []E) int64 { return firstExtreme(row, 1) }))
		switch {
		case isFloat[E]():
			// Whole numbers of few bits have one sum in any order.
			x = mapped(x, func(v E) E {
				if f := toFloat(v); math.Abs(f) < inf {
					return fromFloat[E](math.Trunc(math.Mod(f, 128)))
				}
				return v
			})
			a, sums := x.upload(t, q), fold(mapped(x, toFloat[E]), last, total[float64])
			expect(t, "Sum", a.Sum(1), mapped(sums, fromFloat[E]))
			expect(t, "Mean", a.Mean(1), mapped(sums, func(sum float64) E { return fromFloat[E](sum / columns) }))
		case nameOf[E]() != "bool":
			expect(t, "Sum", a.Sum(1), fold(x, last, wrappedTotal[E]))
		}
	}}
}

func wrappedTotal[E array.Ordered](row []E) E {
	sum := new(big.Int)
	for _, v := range row {
		sum.Add(sum, toInteger(v))
	}
	return fromInteger[E](sum)
}

// firstExtreme is firstMax for a direction of 1, and firstMin for -1, on any element.
func firstExtreme[E array.Ordered](row []E, direction int) (best int64) {
	for i, v := range row {
		switch sign, ordered := order(v, row[best]); {
		case !ordered:
			return int64(i)
		case sign == direction:
			best = int64(i)
		}
	}
	return best
}

// extreme counts -0 as less than +0, which firstExtreme does not.
func extreme[E array.Ordered](row []E, direction int) E {
	if !isFloat[E]() {
		return row[firstExtreme(row, direction)]
	}
	floats := mapped(vector(row...), toFloat[E]).data
	if direction < 0 {
		return fromFloat[E](slices.Min(floats))
	}
	return fromFloat[E](slices.Max(floats))
}

func checkRandomReductions[E plain](t check.T, q *device.Queue) {
	for trial := range trials(q, 20) {
		d := newDice(trial + int(nameOf[E]()[3])<<20)
		shape := d.shape(8000)
		x := place(t, q, d.placement(d.narrowed(shape)), scrambled[E](1, 20))
		y := place(t, q, d.placement(d.narrowed(shape)), scrambled[E](2, 20))
		built, values := x.view.Sub(y.view).Broadcast(shape...), zipped(x.seen.broadcast(shape...), y.seen, subtract[E])
		axes := d.axes(len(shape))
		what := fmt.Sprintf(" over %v of %v, x%v - y%v", axes, shape, x.placement, y.placement)
		switch kind := trial % 5; {
		case kind == 0 || product(shape) == 0:
			expect(t, "Sum"+what, built.Sum(axes...), fold(values, axes, total[E]))
		case kind == 1:
			expect(t, "Min"+what, built.Min(axes...), fold(values, axes, slices.Min[[]E]))
		case kind == 2:
			expect(t, "Max"+what, built.Max(axes...), fold(values, axes, slices.Max[[]E]))
		case kind == 3:
			expect(t, "ArgMin"+what, built.ArgMin(axes...), fold(values, axes, firstMin[E]))
		default:
			expect(t, "ArgMax"+what, built.ArgMax(axes...), fold(values, axes, firstMax[E]))
		}
	}
}

func checkEmptyReductions(t check.T, q *device.Queue) {
	x := counting[float32](3, 0, 2).upload(t, q)
	expect(t, "Sum of nothing", x.Sum(), single[float32](0))
	expect(t, "Sum along the empty axis", x.Sum(1), single[float32](0).broadcast(3, 2))
	expect(t, "Mean along the empty axis", x.Mean(1, 2), single(float32(nan)).broadcast(3))
	expect(t, "Max along another", x.Max(0), counting[float32](0, 2))
	failsHere(t, x.Min().Err(), "Min", "empty")
	failsHere(t, x.ArgMax(1).Err(), "ArgMax", "empty")

	one := single[float32](5).upload(t, q)
	expect(t, "Mean of no axes", one.Mean(), single[float32](5))
	expect(t, "ArgMin of no axes", one.ArgMin(), single[int64](0))
	expect(t, "Sum of -0", check.Upload(t, q, []float64{negativeZero}).Sum(), single(0.0))
}

func checkKeepDims(t check.T, q *device.Queue) {
	x := counting[float32](4, 3, 8)
	a := x.upload(t, q)
	expect(t, "Sum", a.Sum(-1, 0).KeepDims(), fold(x, []int{0, 2}, total[float32]).reshape(1, 3, 1))
	expect(t, "ArgMax", a.ArgMax().KeepDims(), single[int64](95).reshape(1, 1, 1))
	expect(t, "centred rows", a.Sub(a.Mean(-1).KeepDims()), mapped(counting[float32](8), func(v float32) float32 { return v - 3.5 }).broadcast(4, 3, 8))
	row := eval(t, a.Slice("0, 0"))
	check.OK(t, a.Sum(0, 1).KeepDims().Into(row))
	expect(t, "Sum, assigned to fewer axes", row, fold(x, []int{0, 1}, total[float32]))
	failsHere(t, a.Sum(0).Neg().KeepDims().Err(), "KeepDims", "follow a reduction")
}

// A sum in 16 bits would stop growing at 2048, or at 256.
func checkHalfSums(t check.T, q *device.Queue) {
	h, err := array.Full(q, simt.ToFloat16(1.0), 8192)
	check.OK(t, err)
	expect(t, "Float16 Sum", h.Sum(), single(simt.ToFloat16(8192.0)))
	expect(t, "BFloat16 Sum", array.Cast[simt.BFloat16](h).Sum(), single(simt.ToBFloat16(8192.0)))
	large := simt.ToFloat16(60000.0)
	expect(t, "Float16 Mean, whose sum overflows", h.MulScalar(large).Mean(), single(large))
}

// Added one after another, these sums would be off by hundreds of ULPs.
func checkLongSums(t check.T, q *device.Queue) {
	n, noise := 4*filling(q), scrambled[float32](1, 1<<20)
	x := generate(func(i int) float32 { return 0.1 + noise(i)/(1<<30) }, n)
	a := x.upload(t, q)
	for _, c := range []struct{ shape, axes []int }{{[]int{n}, nil}, {[]int{4, n / 4}, []int{1}}, {[]int{n / 4, 4}, []int{0}}} {
		what, sum := fmt.Sprintf("Sum over %v of %v", c.axes, c.shape), a.Reshape(c.shape...).Sum(c.axes...)
		exact := fold(mapped(x, toFloat[float32]).reshape(c.shape...), c.axes, total[float64])
		first := tensor[float32]{exact.shape, check.Download(t, sum)}
		expectNear(t, what, first.upload(t, q), mapped(exact, fromFloat[float32]), 8)
		for range 2 {
			expect(t, what+", again", sum, first)
		}
	}
}
