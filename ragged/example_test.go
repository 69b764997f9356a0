package ragged_test

import (
	"fmt"
	"log"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/ragged"
)

func open() *device.Queue {
	q, err := device.Open("host") // or "" for the best device
	if err != nil {
		log.Fatal(err)
	}
	return q
}

func closeQueue(q *device.Queue) {
	if err := q.Close(); err != nil {
		log.Fatal(err)
	}
}

// A tensor that could not be made carries its error, so one check at the end is enough.
func Example() {
	q := open()
	defer closeQueue(q)
	x, _ := ragged.From(q, [][]float32{{3, 1, 2}, {}, {5, 4}})
	defer x.Free()
	fmt.Println(x.Sort())
	fmt.Println(x.CumSum(array.Exclusive))
	fmt.Println(x.Sum().ToSlice())
	fmt.Println(x.ArgMax().ToSlice())
	// Output:
	// [ [ 1 2 3 ] [ ] [ 4 5 ] ]
	// [ [ 0 3 4 ] [ ] [ 0 5 ] ]
	// [6 0 9] <nil>
	// [0 -1 3] <nil>
}

func ExampleInitial() {
	q := open()
	defer closeQueue(q)
	x, _ := ragged.From(q, [][]float32{{3, 1, 2}, {}, {-5, -4}})
	defer x.Free()
	fmt.Println(x.Max(ragged.Initial[float32](0)).ToSlice())
	// Output: [3 0 0] <nil>
}

// A sparse matrix, in CSR form, times a vector.
func ExampleNew() {
	q := open()
	defer closeQueue(q)
	splits, _ := array.From(q, []int32{0, 2, 2, 3})
	columns, _ := array.From(q, []int32{0, 2, 1})
	entries, _ := array.From(q, []float32{1, 2, 3})
	x, _ := array.From(q, []float32{10, 20, 30})

	shape, _ := ragged.NewShape(splits)
	fmt.Println(ragged.New(shape, entries.Mul(array.Take(x, columns, 0))).Sum().ToSlice())
	// Output: [70 0 60] <nil>
}

func ExamplePositions() {
	q := open()
	defer closeQueue(q)
	shape, _ := ragged.ParseShape(q, "[ [ x x ] [ ] [ x ] ]")
	order, _ := array.From(q, []int32{2, -1, 0})
	fmt.Println(ragged.Positions(shape).Take(order, 0))
	// Output: [ [ 2 ] [ ] [ 0 1 ] ] <nil>
}

func ExampleUniqueRows() {
	q := open()
	defer closeQueue(q)
	x, _ := ragged.Parse[int32](q, "[[3, 1], [2], [3, 1], [1, 3]]")
	rows, _, counts, _ := ragged.UniqueRows(x)
	fmt.Println(rows)
	fmt.Println(counts.ToSlice())
	// Output:
	// [ [ 3 1 ] [ 2 ] [ 1 3 ] ]
	// [2 1 1] <nil>
}

func ExamplePrune() {
	q := open()
	defer closeQueue(q)
	scores, _ := ragged.Parse[float32](q, "[ [ 0 -9 -1 -2 ] [ -20 -30 ] ]")
	keep, _ := ragged.Prune(scores, 5, 2, -1)
	fmt.Println(scores.Mask(keep, -1))
	// Output: [ [ 0 -1 ] [ -20 ] ] <nil>
}

func ExampleTensor_Take() {
	q := open()
	defer closeQueue(q)
	x, _ := ragged.From(q, [][]int32{{1, 2}, {3}, {4, 5, 6}})
	picks, _ := array.From(q, []int32{2, -1, 0})
	fmt.Println(x.Take(picks, 0))
	fmt.Println(x.Range(1, 3, 0))
	// Output:
	// [ [ 4 5 6 ] [ ] [ 1 2 ] ] <nil>
	// [ [ 3 ] [ 4 5 6 ] ] <nil>
}

func ExampleConcat() {
	q := open()
	defer closeQueue(q)
	x, _ := ragged.From(q, [][]int32{{1, 2}, {}})
	y, _ := ragged.From(q, [][]int32{{3}, {4}})
	fmt.Println(ragged.Concat(0, x, y))
	fmt.Println(ragged.Concat(1, x, y))
	// Output:
	// [ [ 1 2 ] [ ] [ 3 ] [ 4 ] ] <nil>
	// [ [ 1 2 3 ] [ 4 ] ] <nil>
}

func ExampleTensor_Pad() {
	q := open()
	defer closeQueue(q)
	x, _ := ragged.From(q, [][]int32{{1, 2, 3}, {4}})
	matrix, _ := x.Pad(0, ragged.Left)
	fmt.Println(matrix)
	// Output:
	// [[1 2 3]
	//  [0 0 4]]
}
