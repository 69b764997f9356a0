package sequences

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
)

var lookupChecks = []check.Check{
	{Name: "take/lengths", Run: takesOfEveryLength},
	{Name: "take/axes", Run: takesAlongAxes},
	{Name: "take/expressions", Run: takesOfExpressions},
	{Name: "take/errors", Run: takeErrors},
	{Name: "search/one-row", Run: searchesOfOneRow},
	{Name: "search/rows", Run: searchesOfRows},
}

func expectShape(t check.T, x interface{ Shape() []int }, want ...int) {
	t.Helper()
	if !slices.Equal(x.Shape(), want) {
		t.Errorf("the shape is %v, want %v", x.Shape(), want)
	}
}

// taken picks along the middle axis of a box, given that axis's length and the last's.
func taken[E any](data []E, length, inner int, indexes []int32) (picked []E) {
	for plane := range slices.Chunk(data, length*inner) {
		for _, i := range indexes {
			picked = append(picked, plane[(int(i)+length)%length*inner:][:inner]...)
		}
	}
	return picked
}

func indexesInto(length, n int) []int32 {
	return draw(n, func(r *rand.Rand) int32 { return int32(r.IntN(2*length) - length) })
}

// A block takes 1,024 elements, and a core 16,384 at a time.
func takesOfEveryLength(t check.T, q *device.Queue) {
	data := draw(100, awkward)
	x := check.Upload(t, q, data)
	for _, n := range slices.Concat([]int{0, 2, 16_385}, around(1024)) {
		indexes := indexesInto(len(data), n)
		expect(t, array.Take(x, check.Upload(t, q, indexes), 0), taken(data, len(data), 1, indexes), n)
	}
	last := array.Take(x, array.Scalar[int64](-1), 0)
	expectShape(t, last)
	expect(t, last, data[99:])
	expect(t, array.Take(x.Slice(":0"), check.Upload(t, q, []int32{}), 0), nil)
}

func takesAlongAxes(t check.T, q *device.Queue) {
	shape := []int{5, 7, 12}
	data := draw(5*7*12, func(r *rand.Rand) int16 { return int16(r.Uint32()) })
	x := check.Upload(t, q, data, shape...)
	for axis, inner := range []int{7 * 12, 12, 1} {
		indexes := indexesInto(shape[axis], 2*13)
		picked := array.Take(x, check.Upload(t, q, indexes, 2, 13), axis-3)
		expectShape(t, picked, slices.Concat(shape[:axis], []int{2, 13}, shape[axis+1:])...)
		expect(t, picked, taken(data, shape[axis], inner, indexes), axis)
	}
}

func takesOfExpressions(t check.T, q *device.Queue) {
	// Only the elements that are picked are computed, so the 0 does no harm.
	x, i := check.Upload(t, q, []int32{4, 0, 2, 1}), check.Upload(t, q, []int32{1, 2, 4})
	picked := array.Take(array.Map(reciprocal, x.Slice("::-1")).Add(x), i.Sub(array.Scalar[int32](1)).Mul(array.Scalar[int32](-1)), 0)
	expect(t, picked, []int32{1<<20 + 4, 1<<18 + 1, 1 << 19})

	// A part that is used twice is computed once, or this would take 2^40 launches.
	const n = 3001
	next, want := make([]int32, n), make([]int32, n)
	for i := range next {
		next[i], want[i] = int32((i+1)%n), int32((i+1<<40)%n)
	}
	links := check.Upload(t, q, next)
	far := links.On(q)
	for range 40 {
		far = array.Take(far, far, 0)
	}
	expect(t, far, want)

	check.OK(t, array.Take(links, links, 0).Into(links))
	expect(t, links, slices.Concat(next[1:], next[:1]))

	const huge = 1 << 58
	expect(t, array.Take(x.Slice("2").Broadcast(huge), array.Scalar[int64](huge-1).Broadcast(64), 0), slices.Repeat([]int32{2}, 64))
}

func takeErrors(t check.T, q *device.Queue) {
	x := check.Upload(t, q, []float32{1, 2, 3})
	for index, text := range map[int32]string{3: "[3]", -4: "[-4]"} {
		indexes := indexesInto(3, 2000)
		indexes[777] = index
		_, err := array.Take(x, check.Upload(t, q, indexes), 0).ToSlice()
		check.Fails(t, err, "Take", "out of range", text, "length 3")
		check.Fails(t, q.Wait(), text)
	}
	first := array.Scalar[int32](0)
	check.Fails(t, array.Take(x, first, 1).Err(), "Take", "axis 1", "(3)")
	check.Fails(t, array.Take(x.Slice(":0"), first, 0).Err(), "Take", "empty")
	check.Fails(t, array.Take[float32, int32](x, nil, 0).Err(), "nil")
}

// placesOf counts, for each value, the elements that go before it.
func placesOf[E any](sorted, values []E, side array.Side, compare func(x, y E) int) []int64 {
	places := make([]int64, len(values))
	for i, v := range values {
		for _, e := range sorted {
			if order := compare(e, v); order < 0 || order == 0 && side == array.Right {
				places[i]++
			}
		}
	}
	return places
}

func searchesOfOneRow(t check.T, q *device.Queue) {
	for _, sizes := range [][2]int{{0, 6}, {6, 0}, {1, 300}, {2, 16_386}, {1000, 1000}} {
		sorted, values := draw(sizes[0], awkward), draw(sizes[1], awkward)
		slices.SortFunc(sorted, nanLast)
		for _, side := range []array.Side{array.Left, array.Right} {
			places := array.SearchSorted(check.Upload(t, q, sorted), check.Upload(t, q, values, 2, sizes[1]/2), side)
			expectShape(t, places, 2, sizes[1]/2)
			expect(t, places, placesOf(sorted, values, side, nanLast), sizes, side)
		}
	}
}

func searchesOfRows(t check.T, q *device.Queue) {
	const rows, length, each = 9, 50, 70
	small := func(r *rand.Rand) int64 { return r.Int64N(40) - 20 }
	sorted, values := draw(rows*length, small), draw(rows*each, small)
	var own, shared []int64
	for i := range rows {
		row := sorted[i*length:][:length]
		slices.Sort(row)
		own = append(own, placesOf(row, values[i*each:][:each], array.Left, cmp.Compare)...)
		shared = append(shared, placesOf(row, values[:each], array.Right, cmp.Compare)...)
	}
	x, v := check.Upload(t, q, sorted, rows, length), check.Upload(t, q, values, rows, each)
	expect(t, array.SearchSorted(x.Add(x), v.Add(v)), own)
	expect(t, array.SearchSorted(x, v.Slice("0"), array.Right), shared)

	check.Fails(t, array.SearchSorted(x, v.Slice("1:")).Err(), "SearchSorted", "(9, 50)", "(8, 70)")
	check.Fails(t, array.SearchSorted(x.Slice("0, 0"), v).Err(), "SearchSorted", "shape ()")
}
