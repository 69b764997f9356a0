package sequences

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

var topChecks = []check.Check{
	{Name: "topk/lengths", Run: topsOfEveryLength},
	{Name: "topk/patterns", Run: topsOfPatterns},
	{Name: "topk/types", Run: topsOfOtherTypes},
	{Name: "topk/errors", Run: topErrors},
}

// checkTop takes the case's order to be the ascending one.
func (c sortCase[E]) checkTop(t check.T, q *device.Queue, k int, direction ...array.Direction) {
	t.Helper()
	values, indexes, err := array.TopK(c.upload(t, q), k, c.axis, direction...)
	check.OK(t, err)
	if len(direction) == 0 {
		c.compare = reversed(c.compare)
	}
	expect(t, values, alongAxis(c.keys(), c.rows, c.columns, c.axis, func(line []E) []E { return line[:k] }), c.rows, c.columns, k)
	expect(t, indexes, alongAxis(c.indexes(), c.rows, c.columns, c.axis, func(line []int64) []int64 { return line[:k] }), c.rows, c.columns, k)
}

// Rows below 256, and a k above 128, are sorted. Tiles hold 2,048 or 8,192, and a core takes 131,072.
func topsOfEveryLength(t check.T, q *device.Queue) {
	cases := [][3]int{
		{0, 300, 2}, {2, 300, 0}, {2, 255, 3}, {2, 257, 1}, {2, 301, 128}, {2, 301, 129}, {2, 301, 301},
		{2, 2047, 5}, {2, 2049, 5}, {3, 8192, 16}, {2, 8193, 16}, {2, 16_388, 100},
	}
	if q.Device().Backend == "host" {
		cases = append(cases, [3]int{513, 256, 7}, [3]int{2, 131_073, 10})
	}
	if q.Device().Kind == "gpu" {
		cases = append(cases, [3]int{2, 600_000, 128}) // which takes three rounds
	}
	for _, c := range cases {
		rowsOf(c[0], c[1], awkward, nanLast).checkTop(t, q, c[2])
	}
}

// The last pattern gives the most that can survive the threshold, since the same threads hold all the best.
func topsOfPatterns(t check.T, q *device.Queue) {
	const length = 8196
	var data []float32
	for _, pattern := range []func(int) int{
		func(int) int { return 7 },
		func(i int) int { return i },
		func(i int) int { return -i },
		func(i int) int { return -(i % 1024 / 4) },
	} {
		for i := range length {
			data = append(data, float32(pattern(i)))
		}
	}
	for _, k := range []int{3, 128} {
		sortCase[float32]{data, 4, length, 1, nanLast[float32]}.checkTop(t, q, k)
	}
}

func topsOfOtherTypes(t check.T, q *device.Queue) {
	sortCase[uint64]{draw(4100*2, (*rand.Rand).Uint64), 4100, 2, 0, cmp.Compare[uint64]}.checkTop(t, q, 9, array.Ascending)
	// The least key has the rank that pads a tile.
	bytes := slices.Repeat([]int8{-128}, 304)
	bytes[17], bytes[303] = 127, -1
	sortCase[int8]{bytes, 1, len(bytes), 1, cmp.Compare[int8]}.checkTop(t, q, 100)
}

func topErrors(t check.T, q *device.Queue) {
	data := slices.Repeat([]int32{1}, 300)
	data[40] = 0
	x := check.Upload(t, q, data)
	_, _, err := array.TopK(x, 301, 0)
	check.Fails(t, err, "TopK", "301", "300 elements")
	_, _, err = array.TopK(x, -1, 0)
	check.Fails(t, err, "TopK", "-1")
	_, _, err = array.TopK(x, 1, 1)
	check.Fails(t, err, "TopK", "axis 1")

	values, _, err := array.TopK(array.Map(reciprocal, x), 5, 0)
	check.OK(t, err)
	_, err = values.ToSlice()
	check.Fails(t, err, "fault")
	check.Fails(t, q.Wait(), "fault")
}
