package sequences

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/simt"
)

var sortChecks = []check.Check{
	{Name: "sort/lengths", Run: sortsOfEveryLength},
	{Name: "sort/rows", Run: sortsOfRows},
	{Name: "sort/descending", Run: descendingSortsAreStable},
	{Name: "sort/wide-keys", Run: sortsOfWideKeys},
	{Name: "sort/narrow-keys", Run: sortsOfNarrowKeys},
	{Name: "sort/views", Run: sortsOfViews},
	{Name: "sort/comparators", Run: sortsByComparators},
	{Name: "sort/errors", Run: sortErrors},
	{Name: "sort/faults", Run: sortFaultsHangNobody},
	{Name: "sort/past-2^32", Run: sortsPast32Bits, Alone: true},
}

// nanLast is NumPy's order.
func nanLast[F float32 | float64](x, y F) int { return cmp.Compare(-y, -x) }

// awkward draws floats with many ties, among them those that differ in their bits.
func awkward(r *rand.Rand) float32 {
	special := []uint32{0, 1 << 31, 1, 1<<31 | 1, 0x7f800000, 0xff800000, 0x7fc00000, 0xffc00001, 0x7fffffff, 0xffffffff}
	switch r.IntN(40) {
	case 0:
		return math.Float32frombits(special[r.IntN(len(special))])
	case 1, 2, 3, 4:
		return float32(r.IntN(7) - 3)
	}
	return float32(r.NormFloat64())
}

// A sortCase is a matrix, with plain Go's idea of its order.
type sortCase[E array.Ordered] struct {
	data                []E
	rows, columns, axis int
	compare             func(x, y E) int
}

func (c sortCase[E]) keys() []E {
	return alongAxis(c.data, c.rows, c.columns, c.axis, func(line []E) []E {
		return slices.SortedStableFunc(slices.Values(line), c.compare)
	})
}

func (c sortCase[E]) indexes() []int64 {
	return alongAxis(c.data, c.rows, c.columns, c.axis, func(line []E) []int64 {
		indexes := make([]int64, len(line))
		for i := range indexes {
			indexes[i] = int64(i)
		}
		slices.SortStableFunc(indexes, func(i, j int64) int { return c.compare(line[i], line[j]) })
		return indexes
	})
}

func (c sortCase[E]) upload(t check.T, q *device.Queue) *array.Array[E] {
	return check.Upload(t, q, c.data, c.rows, c.columns)
}

func (c sortCase[E]) checkKeys(t check.T, q *device.Queue, direction ...array.Direction) {
	t.Helper()
	expect(t, array.Sort(c.upload(t, q), c.axis, direction...), c.keys(), "Sort", c.rows, c.columns)
}

func (c sortCase[E]) checkIndexes(t check.T, q *device.Queue, direction ...array.Direction) {
	t.Helper()
	expect(t, array.ArgSort(c.upload(t, q), c.axis, direction...), c.indexes(), "ArgSort", c.rows, c.columns)
}

func rowsOf[E array.Ordered](rows, columns int, value func(*rand.Rand) E, compare func(x, y E) int) sortCase[E] {
	return sortCase[E]{draw(rows*columns, value), rows, columns, 1, compare}
}

// One tile of a merge sort holds 3,840 keys, and one of a radix sort 9,216, or 4,608 with indexes.
func sortsOfEveryLength(t check.T, q *device.Queue) {
	for _, n := range slices.Concat([]int{0, 1, 2, 65, 30_000}, around(15, 3840, 4608, 9216)) {
		c := rowsOf(1, n, awkward, nanLast)
		c.checkKeys(t, q)
		c.checkIndexes(t, q)
	}
}

// Rows of up to 64 have a kernel of their own, and those above 3,840 are cut every 3,712 keys.
func sortsOfRows(t check.T, q *device.Queue) {
	for _, shape := range [][2]int{{0, 5}, {300, 1}, {1500, 3}, {257, 16}, {129, 63}, {128, 64}, {70, 65}, {3, 1921}, {2, 3840}, {3, 3841}, {2, 7424}, {2, 19_000}} {
		c := rowsOf(shape[0], shape[1], awkward, nanLast)
		c.checkKeys(t, q)
		c.checkIndexes(t, q)
	}
}

func reversed[E any](compare func(x, y E) int) func(x, y E) int {
	return func(x, y E) int { return compare(y, x) }
}

func descendingSortsAreStable(t check.T, q *device.Queue) {
	for _, shape := range [][2]int{{1, 10_000}, {2, 4000}, {300, 7}} {
		rowsOf(shape[0], shape[1], awkward, reversed(nanLast[float32])).checkKeys(t, q, array.Descending)
	}
	rowsOf(1, 5000, func(r *rand.Rand) int16 { return int16(r.Uint32()) &^ 0xf0 }, reversed(cmp.Compare[int16])).checkIndexes(t, q, array.Descending)
}

func sortsOfWideKeys(t check.T, q *device.Queue) {
	// Every byte takes part, the top one too.
	rowsOf(1, 6000, func(r *rand.Rand) uint64 { return r.Uint64() << (8 * r.IntN(8)) }, cmp.Compare).checkKeys(t, q)
	wide := func(r *rand.Rand) float64 { return float64(awkward(r)) }
	rowsOf(1, 4000, wide, nanLast).checkIndexes(t, q)
	rowsOf(2, 5000, wide, nanLast).checkIndexes(t, q)
	rowsOf(300, 3, func(r *rand.Rand) int64 { return int64(r.Uint64()) >> (r.IntN(2) * 63) }, cmp.Compare).checkKeys(t, q)
}

func sortsOfNarrowKeys(t check.T, q *device.Queue) {
	rowsOf(1, 10_000, func(r *rand.Rand) int8 { return int8(r.Uint32()) }, cmp.Compare).checkKeys(t, q)
	half := func(r *rand.Rand) simt.Float16 { return simt.Float16FromBits(uint16(r.Uint32())) }
	byValue := func(x, y simt.Float16) int { return nanLast(x.Float32(), y.Float32()) }
	rowsOf(1, 10_000, half, byValue).checkKeys(t, q)
	rowsOf(3, 500, half, byValue).checkKeys(t, q)
	expect(t, array.ArgSort(check.Upload(t, q, []bool{true, false, true, false}), 0), []int64{1, 3, 0, 2})
}

func sortsOfViews(t check.T, q *device.Queue) {
	c := rowsOf(1, 5000, awkward, nanLast)
	x := c.upload(t, q)
	slices.Reverse(c.data)
	expect(t, array.Sort(x.Slice("0, ::-1"), 0), c.keys())
	check.OK(t, array.Sort(x, 1).Into(x))
	slices.Reverse(c.data)
	expect(t, x, c.keys())

	// Merging only indexes goes back to the view for its keys.
	c = rowsOf(2, 19_000, awkward, nanLast)
	x = c.upload(t, q)
	slices.Reverse(c.data)
	expect(t, array.ArgSort(x.Slice("::-1, ::-1"), 1), c.indexes())

	c = sortCase[float32]{draw(100*7, awkward), 100, 7, 0, nanLast[float32]}
	c.checkIndexes(t, q)
}

func sortsByComparators(t check.T, q *device.Queue) {
	for _, shape := range [][2]int{{1, 12_000}, {40, 100}} {
		c := rowsOf(shape[0], shape[1], (*rand.Rand).Int32, func(x, y int32) int { return cmp.Compare(x%10, y%10) })
		expect(t, array.SortFunc(c.upload(t, q), byLastDigit, 1), c.keys(), shape)
	}
	// A function that is no order gives indexes that are at least in range.
	x := check.Upload(t, q, draw(12_000, (*rand.Rand).Int32))
	indexes := check.Download(t, array.ArgSortFunc(x, byChance, 0))
	if least, most := slices.Min(indexes), slices.Max(indexes); least < 0 || most >= int64(x.Size()) {
		t.Errorf("the indexes run from %d to %d", least, most)
	}
}

func sortErrors(t check.T, q *device.Queue) {
	x := check.Upload(t, q, []int32{2, 1})
	check.Fails(t, array.Sort(x, -2).Err(), "Sort", "axis -2", "(2)")
	check.Fails(t, array.ArgSort(x.Sum(), 0).Err(), "ArgSort", "axis 0")
	check.Fails(t, array.SortFunc(x, nil, 0).Err(), "SortFunc", "nil")
	check.Fails(t, array.SortFunc(x, func(a, b int32) bool { return a < b }, 0).Err(), "Register")
	check.Fails(t, array.Sort[int32](nil, 0).Err(), "nil")
}

// With a function that can fault, no tile waits for another, and nothing is written out of bounds.
func sortFaultsHangNobody(t check.T, q *device.Queue) {
	c := rowsOf(1, 20_000, func(r *rand.Rand) int32 { return 1 + r.Int32N(1000) }, cmp.Compare)
	x := c.upload(t, q)
	for i, v := range c.data {
		c.data[i] = reciprocal(v)
	}
	expect(t, array.Sort(array.Map(reciprocal, x), 1), c.keys())

	check.OK(t, array.Scalar[int32](0).Into(x.Slice("0, 77")))
	for _, sorted := range []array.Expr[int32]{array.Sort(array.Map(reciprocal, x), 1), array.SortFunc(x, byQuotient, 1)} {
		_, err := sorted.ToSlice()
		check.Fails(t, err, "fault")
		check.Fails(t, q.Wait(), "fault")
	}
}

func sortsPast32Bits(t check.T, q *device.Queue) {
	const n = 1<<32 + 1
	needRoom(t, q, 6*n)
	// These count 3, 6, 9 and so on, so that each value comes 65,536 times, and 3 once more.
	keys, err := array.CumSum(array.Scalar[uint16](3).Broadcast(n).On(q), 0).Eval()
	check.OK(t, err)
	sorted, err := array.Sort(keys, 0).Eval()
	check.OK(t, err)
	expect(t, sorted.Slice("1:").Less(sorted.Slice(":-1")).Max(), []bool{false})
	expect(t, array.Cast[int64](sorted).Sum(), []int64{65536*(65535*65536/2) + 3})
	expect(t, sorted.Slice("?:?", 4<<16, 4<<16+2), []uint16{3, 4})
}
