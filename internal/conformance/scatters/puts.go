package scatters

import (
	"errors"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

var putChecks = []check.Check{
	{Name: "put/last-wins", Run: lastPutWins},
	{Name: "put/view", Run: putsIntoAView},
	{Name: "put/points", Run: putsOfPoints},
	{Name: "put/along", Run: putsAlongAnAxis},
	{Name: "put/overlap", Run: putsThatOverlap},
	{Name: "put/complex", Run: complexPuts},
	{Name: "put/masked", Run: putsThroughMasks},
	{Name: "put/faults", Run: putFaults},
	{Name: "put/errors", Run: putErrors},
}

// Repeats are found with a slot for each place, or by hashing if the array is over four times the indexes.
func lastPutWins(t check.T, q *device.Queue) {
	for _, c := range []struct{ length, reach, n int }{
		{5, 5, 0}, {1, 1, 3000}, {100, 100, 1023}, {20_000, 20_000, 16_385}, {4000, 900, 1000}, {4001, 900, 1000}, {50_000, 3, 2049}, {50_000, 50_000, 2},
	} {
		want, indexes, values := counting[float32](-c.length, c.length), indexesInto(c.reach, c.n), counting[float32](1, c.n)
		x := check.Upload(t, q, want)
		for k, i := range indexes {
			want[wrapped(i, c.length)] = values[k]
		}
		check.OK(t, array.Put(x, check.Upload(t, q, indexes), check.Upload(t, q, values), 0))
		expect(t, x, want, c)
	}
}

// The values are an expression that is broadcast, and the elements around the view must stay.
func putsIntoAView(t check.T, q *device.Queue) {
	const a, b, c = 6, 9, 8
	want, indexes, values := counting[int8](0, a*b*c), indexesInto(b, 2*7), counting[int8](-50, 2*7*4)
	x := check.Upload(t, q, want, a, b, c)
	for i := 1; i < a; i++ {
		for k, index := range indexes {
			for j := range 4 {
				want[(i*b+b-1-wrapped(index, b))*c+c-1-2*j] = -values[k*4+j]
			}
		}
	}
	check.OK(t, array.Put(x.Slice("1:, ::-1, ::-2"), check.Upload(t, q, indexes, 2, 7), check.Upload(t, q, values, 1, 1, 2, 7, 4).Neg(), 1))
	expect(t, x, want)
}

func putsOfPoints(t check.T, q *device.Queue) {
	const rows, columns, n = 13, 17, 300
	i, j := indexesInto(columns, n), indexesInto(rows, n)
	numbers, marks := make([]float64, rows*columns), make([]bool, rows*columns)
	x, seen := check.Upload(t, q, numbers, rows, columns), check.Upload(t, q, marks, rows, columns)
	for k := range n {
		at := wrapped(j[k], rows)*columns + wrapped(i[k], columns)
		numbers[at], marks[at] = float64(k), true
	}
	points := []array.Operand[int32]{check.Upload(t, q, i), check.Upload(t, q, j)}
	check.OK(t, array.PutAt(x.Transpose(), points, check.Upload(t, q, counting[float64](0, n))))
	check.OK(t, array.PutAt(seen.Transpose(), points, array.Scalar(true)))
	expect(t, x, numbers)
	expect(t, seen, marks)
}

func putsAlongAnAxis(t check.T, q *device.Queue) {
	const rows, columns, picks = 40, 9, 12
	want, indexes, values := counting[uint16](0, rows*columns), indexesInto(columns, rows*picks), counting[uint16](1000, rows*picks)
	x := check.Upload(t, q, want, rows, columns)
	for k, index := range indexes {
		want[k/picks*columns+wrapped(index, columns)] = values[k]
	}
	check.OK(t, array.PutAlongAxis(x, check.Upload(t, q, indexes, rows, picks), check.Upload(t, q, values, rows, picks), 1))
	expect(t, x, want)
}

// A permutation that is its own indexes and its own values.
func putsThatOverlap(t check.T, q *device.Queue) {
	const n = 5003
	next, want := make([]int32, n), make([]int32, n)
	for i := range next {
		next[i] = int32((7*i + 1) % n)
	}
	for i := range next {
		want[next[i]] = next[n-1-i]
	}
	x := check.Upload(t, q, next)
	check.OK(t, array.Put(x, x, x.Slice("::-1"), 0))
	expect(t, x, want)
}

// The values are the destination's own, so the second part must not see the first one stored.
func complexPuts(t check.T, q *device.Queue) {
	const n = 2001
	old, indexes := make([]complex64, n), indexesInto(50, n)
	for i := range old {
		old[i] = complex(float32(i), float32(-2*i))
	}
	x, i, want := check.Upload(t, q, old), check.Upload(t, q, indexes), slices.Clone(old)
	var picked []complex64
	for k, index := range indexes {
		want[wrapped(index, n)], picked = old[k], append(picked, old[wrapped(index, n)])
	}
	expect(t, array.Take(x, i, 0), picked)
	check.OK(t, array.Put(x, i, x, 0))
	expect(t, x, want)

	for _, index := range indexes {
		want[wrapped(index, n)] += 1 + 2i
	}
	check.OK(t, array.ScatterAdd(x, i, array.Scalar[complex64](1+2i), 0))
	expect(t, x, want)
}

func putsThroughMasks(t check.T, q *device.Queue) {
	const rows, columns = 70, 61
	want := draw[float32](rows*columns, -5, 5)
	x, count := check.Upload(t, q, want, rows, columns), 0
	for i := range want { // in the transposed view's order
		if at := i%rows*columns + i/rows; want[at] < 0 {
			want[at] = float32(100 + count)
			count++
		}
	}
	negative, values := x.Transpose().LessScalar(0), check.Upload(t, q, counting[float32](100, count))
	check.Fails(t, array.PutMasked(x.Transpose(), negative, values.Slice("1:")), "PutMasked", "does not broadcast")
	check.OK(t, array.PutMasked(x.Transpose(), negative, values))
	expect(t, x, want)
	check.OK(t, array.PutMasked(x.Transpose(), negative, values.Slice(":0")))

	keep := make([]bool, rows)
	keep[1], keep[68] = true, true
	chosen, old := check.Upload(t, q, keep), slices.Clone(want)
	copy(want[1*columns:], old[:columns])
	copy(want[68*columns:], old[columns:2*columns])
	check.OK(t, array.PutMasked(x, chosen, x.Slice(":2")))
	expect(t, x, want, "rows")

	copy(want[1*columns:], old[5*columns:6*columns])
	copy(want[68*columns:], old[5*columns:6*columns])
	check.OK(t, array.PutMasked(x, chosen, check.Upload(t, q, old[5*columns:6*columns])))
	expect(t, x, want, "one row")
}

func putFaults(t check.T, q *device.Queue) {
	for _, stray := range []int32{3, -4} {
		whole, indexes := check.Upload(t, q, make([]float32, 9)), indexesInto(3, 2000)
		indexes[777] = stray
		x := whole.Slice("3:6")
		check.OK(t, array.Put(x, check.Upload(t, q, indexes), check.Upload(t, q, counting[float32](1, 2000)), 0))
		expectFault(t, q, x, int(stray), 3)
		// Writing to an array whose fault has been seen makes it readable again.
		check.OK(t, x.Write(make([]float32, 3)))
		expect(t, whole, make([]float32, 9))
	}
}

func putErrors(t check.T, q *device.Queue) {
	x, i, one := check.Upload(t, q, counting[float32](0, 6), 2, 3), check.Upload(t, q, []int32{0, 1}), array.Scalar[float32](1)
	check.Fails(t, array.Put(x, i, x, 1), "Put at puts.go", "(2, 3)", "(2, 2)")
	check.Fails(t, array.Put(x, i, one, 2), "axis 2")
	check.Fails(t, array.Put(x.Slice(":0"), i, one, 0), "empty")
	check.Fails(t, array.Put(x.Broadcast(4, 2, 3), i, one, 1), "share memory")
	check.Fails(t, array.Put(nil, i, one, 0), "nil")
	check.Fails(t, array.Put(x, i, nil, 0), "nil")
	check.Fails(t, array.PutAlongAxis(x, i, one, 0), "as many axes")
	check.Fails(t, array.PutMasked(x, x.Slice("0").LessScalar(0), one), "(3)", "(2, 3)")
	check.Fails(t, array.PutMasked(x, nil, one), "nil")
	check.Fails(t, array.Put(x.Slice("0"), i.Broadcast(1<<31, 2), check.Upload(t, q, []float32{1, 2}), 0), "limit")
	x.Free()
	for _, err := range []error{array.Put(x, i, one, 0), array.Put(x, i.Slice(":0"), one, 0), array.ScatterAdd(x, i, one, 0)} {
		if !errors.Is(err, device.ErrFreed) {
			t.Errorf("writing to a freed array gave %v", err)
		}
	}
}
