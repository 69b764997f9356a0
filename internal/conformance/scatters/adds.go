package scatters

import (
	"math"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/simt"
)

var addChecks = []check.Check{
	{Name: "add/lengths", Run: addsOfEveryLength},
	{Name: "add/rows", Run: addsOfRows},
	{Name: "add/zeros", Run: addsOfZeros},
	{Name: "add/narrow", Run: narrowAdds},
}

// Up to 8,192 sums of four bytes are kept in shared memory, and up to 256 in every bank.
// The values are small integers, whose sum is the same in any order.
func addsOfEveryLength(t check.T, q *device.Queue) {
	for _, c := range []struct{ length, reach, n int }{
		{5, 5, 0}, {1, 1, 3001}, {256, 256, 20_001}, {257, 257, 4097}, {8192, 8192, 16_385}, {8193, 8193, 16_385}, {9000, 1, 5000},
	} {
		want, indexes, values := counting[float32](0, c.length), indexesInto(c.reach, c.n), draw[float32](c.n, -9, 9)
		x := check.Upload(t, q, want)
		for k, i := range indexes {
			want[wrapped(i, c.length)] += values[k]
		}
		check.OK(t, array.ScatterAdd(x, check.Upload(t, q, indexes), check.Upload(t, q, values), 0))
		expect(t, x, want, c)
	}
	for _, length := range []int{3, 9000} {
		x := check.Upload(t, q, make([]float32, length))
		check.OK(t, array.ScatterAdd(x, check.Upload(t, q, []int32{0, int32(length)}), check.Upload(t, q, []float32{1, 2}), 0))
		expectFault(t, q, x, length, length)
	}
}

// The values are the destination's own rows, as they were.
func addsOfRows(t check.T, q *device.Queue) {
	const a, b, c, n = 9, 11, 50, 7
	old, i, j := draw[int64](a*b*c, -1<<40, 1<<40), indexesInto(2, n), indexesInto(3, n)
	x, want := check.Upload(t, q, old, a, b, c), append([]int64(nil), old...)
	for k := range n * c {
		want[(wrapped(i[k/c], a)*b+b-1-wrapped(j[k/c], b))*c+k%c] += old[k]
	}
	places := []array.Operand[int32]{check.Upload(t, q, i), check.Upload(t, q, j)}
	check.OK(t, array.ScatterAddAt(x.Slice(":, ::-1"), places, x.Slice("0, :?", n)))
	expect(t, x, want)
}

// Elements that get nothing keep their bits, and the two zeros add as they should.
func addsOfZeros(t check.T, q *device.Queue) {
	minus, tiny, inf := float32(math.Copysign(0, -1)), float32(math.SmallestNonzeroFloat32), float32(math.Inf(1))
	for _, length := range []int{6, 9000} {
		x := check.Upload(t, q, append([]float32{tiny, minus, minus, minus, 0, 1}, make([]float32, length-6)...))
		check.OK(t, array.ScatterAdd(x, check.Upload(t, q, []int32{2, 3, 4, 5, 5}), check.Upload(t, q, []float32{0, minus, minus, inf, -inf}), 0))
		expect(t, x.Slice(":6"), []float32{tiny, minus, 0, minus, 0, inf - inf}, length)
	}
}

func narrowAdds(t check.T, q *device.Queue) {
	const length, n = 7, 5000
	want, indexes, values := counting[int8](0, length), indexesInto(length, n), draw[int8](n, -128, 128)
	x, i := check.Upload(t, q, want), check.Upload(t, q, indexes)
	for k, index := range indexes {
		want[wrapped(index, length)] += values[k]
	}
	check.OK(t, array.ScatterAdd(x, i, check.Upload(t, q, values), 0))
	expect(t, x, want)

	// Rounding each step would stop at 2,048.
	nan, minus := simt.Float16FromBits(0x7d01), simt.Float16FromBits(0x8000)
	h := check.Upload(t, q, []simt.Float16{nan, simt.ToFloat16(8.0), minus})
	check.OK(t, array.ScatterAdd(h, array.Scalar[int32](1).Broadcast(n), array.Scalar(simt.ToFloat16(1.0)), 0))
	expect(t, h, []simt.Float16{nan, simt.ToFloat16(n + 8.0), minus})
}
