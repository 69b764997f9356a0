package raggeds

import (
	"math"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/internal/conformance/check"
	"github.com/anywarp/anywarp/ragged"
)

var errorChecks = []check.Check{
	{Name: "bad-shapes", Run: badShapes},
	{Name: "bad-indexes", Run: badIndexes},
}

// refuses returns a function to pass an operation's results to. The value must carry the error too.
func refuses(t check.T, words ...string) func(interface{ Err() error }, error) {
	return func(x interface{ Err() error }, err error) {
		t.Helper()
		check.Fails(t, err, words...)
		check.Fails(t, x.Err(), words...)
	}
}

func badShapes(t check.T, q *device.Queue) {
	ints := func(values ...int32) *array.Array[int32] { return check.Upload(t, q, values) }
	long := make([]int32, 3000)
	long[1500], long[2500] = 4, 9
	refuses(t, "ragged: NewShape at errors.go", "axis 1", "position 1501", "from 4 to 0")(ragged.NewShape(ints(long...)))
	refuses(t, "position 2")(ragged.NewShape(ints(0, math.MaxInt32, math.MinInt32)))
	refuses(t, "start at 1")(ragged.NewShape(ints(1, 2)))
	refuses(t, "empty")(ragged.NewShape(ints()))
	refuses(t, "axis 1 end at 3", "axis 2", "2 rows")(ragged.NewShape(ints(0, 3), ints(0, 1, 1)))
	refuses(t, "row 1", "size -2")(ragged.ShapeFromSizes(ints(1, -2, -3)))
	refuses(t, "row id 3", "position 2")(ragged.ShapeFromRowIDs(ints(0, 1, 3), 3))
	refuses(t, "position 2", "from 2 to 1")(ragged.ShapeFromRowIDs(ints(0, 2, 1), 3))

	s, err := ragged.NewShape(ints(0, 1, 5))
	check.OK(t, err)
	check.Fails(t, ragged.New(s, ints(1, 2, 3)).Sum().Err(), "New", "3 values", "5 items")
	refuses(t, "row 0", "size -1")(s.Resize(-2))

	// In an int32, these totals would wrap to small numbers.
	refuses(t, "4294967297", "int32")(ragged.ShapeFromSizes(ints(math.MaxInt32, math.MaxInt32, 3)))
	refuses(t, "4294967296", "int32")(ragged.RegularShape(q, 1<<16, 1<<16))
	refuses(t, "2147483651", "int32")(s.Resize(math.MaxInt32))
	most, err := ragged.ShapeFromSizes(ints(math.MaxInt32))
	check.OK(t, err)
	ones := ragged.New(most, array.Scalar[int32](1))
	refuses(t, "Take", "6442450941", "int32")(ones.Take(ints(0, 0, 0), 0))
	refuses(t, "Concat", "4294967294", "int32")(ragged.Concat(0, ones, ones))
}

func badIndexes(t check.T, q *device.Queue) {
	ints := func(values ...int32) *array.Array[int32] { return check.Upload(t, q, values) }
	x := parse[int32](t, q, "[ [ 1 2 ] [ ] [ 3 ] ]")
	refuses(t, "Take at errors.go", "index 3", "position 1")(x.Take(ints(0, 3, 4), 0))
	refuses(t, "index -2", "position 0")(x.Take(ints(-2), 0))
	refuses(t, "index -1", "position 1")(x.Take(ints(0, -1), 1))
	refuses(t, "position 2", "from list 2 to list 0")(x.Take(ints(1, 2, 0), 1))
	refuses(t, "index 3", "position 2")(x.TakeRagged(x))
	refuses(t, "index 3", "position 2")(ragged.Take(x.Values(), x, 0))
	refuses(t, "position 1", "list 3 of tensor 1")(ragged.Merge(ints(0, 7), x, x))
	refuses(t, "position 0", "negative")(ragged.Merge(ints(-1), x, x))
	refuses(t, "2:4", "3 items")(x.Range(2, 4, 0))
	refuses(t, "list 1 has 1", "PadLists")(parse[int32](t, q, "[ [ [ ] [ ] ] [ [ 1 ] ] ]").Transpose())
	check.OK(t, q.Wait())
}
