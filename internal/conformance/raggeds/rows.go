package raggeds

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/ragged"
)

var rowChecks = []check.Check{
	{Name: "shapes", Run: shapes},
	{Name: "folds", Run: folds},
	{Name: "operators", Run: operators},
	{Name: "argmax", Run: argMax},
	{Name: "sorts", Run: sorts},
	{Name: "comparators", Run: comparators},
	{Name: "transform", Run: transform},
	{Name: "most-elements", Run: mostElements},
}

func small(r *rand.Rand) int32 { return r.Int32N(100) - 50 }

func shapes(t check.T, q *device.Queue) {
	for name, rows := range rowsOf(small) {
		splits, sizes, ids, longest := []int32{0}, []int32{}, []int32{}, 0
		for i, row := range rows {
			ids = append(ids, slices.Repeat([]int32{int32(i)}, len(row))...)
			splits, sizes, longest = append(splits, int32(len(ids))), append(sizes, int32(len(row))), max(longest, len(row))
		}
		fromSplits, _ := ragged.NewShape(check.Upload(t, q, splits))
		fromSizes, _ := ragged.ShapeFromSizes(check.Upload(t, q, sizes))
		fromIDs, _ := ragged.ShapeFromRowIDs(check.Upload(t, q, ids), len(rows))
		for i, s := range []*ragged.Shape{fromSplits, fromSizes, fromIDs} {
			expect(t, s.RowSplits(1), splits, name, i)
			size, err := s.MaxSize(-1)
			check.OK(t, err)
			if got, want := [...]int{s.NumAxes(), s.Len(), s.TotalSize(1), size}, [...]int{2, len(rows), len(ids), longest}; got != want {
				t.Errorf("%s, %d: the axes, rows, elements and longest row are %v, want %v", name, i, got, want)
			}
		}
		expect(t, fromSplits.RowIDs(1), ids, name)
		expect(t, fromSplits.Sizes(1), sizes, name)
		back, err := ragged.New(fromSplits, upload(t, q, rows).Values()).ToSlices()
		check.OK(t, err)
		if !slices.EqualFunc(back, rows, slices.Equal) {
			t.Errorf("%s: the rows changed on their way to the device and back", name)
		}
	}
}

// aroundFoldTiles ends a row on each side of the end of a tile, which takes a step for each element and each row.
func aroundFoldTiles() (layouts []layout) {
	const steps = 8160
	for n := steps - 2; n <= steps; n++ {
		layouts = append(layouts, layout{fmt.Sprint("a row of ", n), []int{n, 0, 3}})
	}
	return append(layouts, layout{"one tile exactly", times(steps/4, 3)})
}

// running returns each row's fold, and the folds up to and before each element.
func running(rows [][]int32, initial int32, op func(a, b int32) int32) (totals, inclusive, exclusive []int32) {
	for _, row := range rows {
		total := initial
		for _, v := range row {
			exclusive = append(exclusive, total)
			total = op(total, v)
			inclusive = append(inclusive, total)
		}
		totals = append(totals, total)
	}
	return totals, inclusive, exclusive
}

func totals(rows [][]int32, initial int32, op func(a, b int32) int32) []int32 {
	totals, _, _ := running(rows, initial, op)
	return totals
}

func add(a, b int32) int32 { return a + b }

func folds(t check.T, q *device.Queue) {
	for name, rows := range rowsOf(small, aroundFoldTiles()...) {
		x := upload(t, q, rows)
		squares := ragged.New(x.Shape(), array.Square(x.Values()))
		expect(t, squares.Sum(ragged.Initial[int32](7)), totals(rows, 7, func(sum, v int32) int32 { return sum + v*v }), name)
		_, inclusive, _ := running(rows, 0, add)
		expect(t, x.CumSum().Values(), inclusive, name)
	}
	rows := [][]int32{{6, -3, 12}, {}, {5, 4}}
	x := upload(t, q, rows)
	expect(t, x.Min(), []int32{-3, math.MaxInt32, 4})
	expect(t, x.Min(ragged.Initial[int32](0)), []int32{-3, 0, 0})
	expect(t, x.Min(ragged.Initial[int32](0), ragged.Initial[int32](1), ragged.Option[int32]{}), []int32{-3, 1, 1})
	expect(t, ragged.And(x), []int32{4, -1, 4})
	expect(t, ragged.Or(x, ragged.Initial[int32](2)), []int32{-1, 2, 7})
}

func operators(t check.T, q *device.Queue) {
	const first = 3<<16 | 5
	for name, rows := range rowsOf(func(r *rand.Rand) int32 { return int32(r.Uint32()) | unchanged }) {
		x := upload(t, q, rows)
		expect(t, x.Reduce(unchanged, chain, ragged.Initial[int32](first)), totals(rows, first, chain), name)
		_, _, exclusive := running(rows, unchanged, chain)
		expect(t, x.Scan(unchanged, chain, array.Exclusive).Values(), exclusive, name)
	}
}

func argMax(t check.T, q *device.Queue) {
	for name, rows := range rowsOf(small) {
		var want []int32
		var position int32
		for _, row := range rows {
			best, where := int32(10), int32(-1)
			for _, v := range row {
				if v >= best {
					best, where = v, position
				}
				position++
			}
			want = append(want, where)
		}
		expect(t, upload(t, q, rows).ArgMax(ragged.Initial[int32](10)), want, name)
	}

	// The argmax of an empty row, used as an index, never becomes 0.
	x := parse[int32](t, q, "[ [ 4 9 ] [ ] [ 2 ] ]")
	each, err := ragged.RegularShape(q, 3, 1)
	check.OK(t, err)
	prints(t, "[ [ 9 ] [ -7 ] [ 2 ] ]")(ragged.Take(x.Values(), ragged.New(each, x.ArgMax()), -7))
	prints(t, "[ [ ] [ ] [ 2 ] ]")(x.Take(x.ArgMax(), 0))
}

// aroundSortTiles has rows on both sides of a tile's room, the longest that is
// never split, and a long row's stride and slack.
func aroundSortTiles() []layout {
	const room, whole, stride, slack = 3840, 960, 3712, 128
	return append(aroundSortRuns(room), []layout{
		{"one tile", []int{room - 9, 9}},
		{"past one tile", []int{room - 9, 10}},
		{"rows that stay whole", []int{whole, whole, whole - 1, whole, whole}},
		{"rows that may not", []int{whole + 1, whole, whole, whole + 1, 1}},
		{"within the slack", []int{stride - 1, slack, stride - slack, slack + 1, 2}},
		{"past the slack", []int{stride, 0, stride + slack + 1, 3}},
	}...)
}

// aroundSortRuns fills a tile with rows that are as long as a run of some threads' items, or one
// longer. The longest row decides how many rounds there are, both within a thread and between them.
func aroundSortRuns(room int) (layouts []layout) {
	for _, longest := range []int{2, 3, 14, 15, 16, 30, 31, 120, 121, 1920} {
		var sizes []int
		for total := 0; total+longest <= room; {
			sizes = append(sizes, []int{1, longest, longest - 1, longest, 0}[len(sizes)%5])
			total += sizes[len(sizes)-1]
		}
		layouts = append(layouts, layout{fmt.Sprint("rows of up to ", longest), sizes})
	}
	return layouts
}

func stablySorted(rows [][]int32, compare func(a, b int32) int) (keys, indexes []int32) {
	flat := slices.Concat(rows...)
	for _, row := range rows {
		start := len(indexes)
		for i := range row {
			indexes = append(indexes, int32(start+i))
		}
		slices.SortStableFunc(indexes[start:], func(i, j int32) int { return compare(flat[i], flat[j]) })
	}
	for _, i := range indexes {
		keys = append(keys, flat[i])
	}
	return keys, indexes
}

func sorts(t check.T, q *device.Queue) {
	for name, rows := range rowsOf(small, aroundSortTiles()...) {
		wantKeys, wantIndexes := stablySorted(rows, func(a, b int32) int { return cmp.Compare(b, a) })
		keys, indexes, err := upload(t, q, rows).SortWithIndexes(array.Descending)
		check.OK(t, err)
		expect(t, keys.Values(), wantKeys, name)
		expect(t, indexes, wantIndexes, name)
	}
	x := parse[int32](t, q, "[ [ 3 1 ] [ ] [ 2 1 0 ] ]")
	prints(t, "[ [ 1 3 ] [ ] [ 0 1 2 ] ]")(x.Sort().Eval())
	columns, order, err := ragged.TransposeOrder(x)
	check.OK(t, err)
	expect(t, columns, []int32{0, 1, 1, 2, 3})
	expect(t, order, []int32{4, 1, 3, 2, 0})
}

func comparators(t check.T, q *device.Queue) {
	rows := [][]int32{{17, 3, 1, 33, 0}, {}, make([]int32, 4000)}
	for i := range rows[2] {
		rows[2][i] = int32(i * i / 7)
	}
	wantKeys, wantIndexes := stablySorted(rows, func(a, b int32) int { return cmp.Compare(a&15, b&15) })
	keys, indexes, err := upload(t, q, rows).SortFuncWithIndexes(byLowBits)
	check.OK(t, err)
	expect(t, keys.Values(), wantKeys)
	expect(t, indexes, wantIndexes)
}

func transform(t check.T, q *device.Queue) {
	for name, rows := range rowsOf(func(r *rand.Rand) int32 { return 1 + r.Int32N(9) }) {
		var want []int64
		for i, row := range rows {
			for j, v := range row {
				want = append(want, label(v, int32(i), int32(j)))
			}
		}
		labels, err := ragged.Transform(label, upload(t, q, rows))
		check.OK(t, err)
		expect(t, labels.Values(), want, name)
	}

	x := parse[int32](t, q, "[ [ 1 0 ] [ 2 ] ]")
	labels, _ := ragged.Transform(label, x)
	_, err := labels.ToSlices()
	check.Fails(t, err, "fault", "functions.go")
	check.Fails(t, q.Wait(), "fault")
	prints(t, "[ [ 1 0 ] [ 2 ] ]")(x, nil)
}

func mostElements(t check.T, q *device.Queue) {
	if q.Device().Kind != "gpu" {
		t.Skipf("it needs a GPU to add up 2^31 elements")
	}
	sizes := []int32{math.MaxInt32 - 2, 0, 2}
	s, err := ragged.ShapeFromSizes(check.Upload(t, q, sizes))
	check.OK(t, err)
	expect(t, ragged.New(s, array.Scalar[int32](1)).Sum(), sizes)
}
