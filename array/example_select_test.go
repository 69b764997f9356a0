package array_test

import (
	"fmt"
	"math"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/simt"
)

func ExampleSort() {
	q := open()
	defer closeQueue(q)

	x, _ := array.From(q, []float32{3, 1, 2, 5, 6, 4}, 2, 3)
	fmt.Println(array.Sort(x, -1))
	fmt.Println(array.ArgSort(x, -1, array.Descending))
	// Output:
	// [[1. 2. 3.]
	//  [4. 5. 6.]]
	// [[0 2 1]
	//  [1 0 2]]
}

func ExampleTopK() {
	q := open()
	defer closeQueue(q)

	distances, _ := array.From(q, []float32{9, 2, 7, 1, 5})
	fmt.Println(array.TopK(distances, 2, 0, array.Ascending))
	// Output: [1. 2.] [3 1] <nil>
}

func ExampleCumSum() {
	q := open()
	defer closeQueue(q)

	sizes, _ := array.From(q, []int32{1, 2, 3})
	fmt.Println(array.CumSum(sizes, 0))
	fmt.Println(array.CumSum(sizes, 0, array.WithTotal))
	// Output:
	// [1 3 6]
	// [0 1 3 6]
}

// Any associative function will do, once its file is given to kernel.Register.
func ExampleScan() {
	q := open()
	defer closeQueue(q)

	steps, _ := array.From(q, []float32{3, 4, 12})
	fmt.Printf("%.1f\n", array.Scan(steps, 0, simt.Hypot, 0))
	// Output: [ 3.0  5.0 13.0]
}

func ExampleTake() {
	q := open()
	defer closeQueue(q)

	x, _ := array.From(q, []int32{10, 20, 30, 40})
	i, _ := array.From(q, []int32{-1, 0})
	fmt.Println(array.Take(x, i, 0))
	fmt.Println(array.Put(x, i, array.Scalar[int32](99), 0), x)
	// Output:
	// [40 10]
	// <nil> [99 20 30 99]
}

func ExampleMask() {
	q := open()
	defer closeQueue(q)

	x, _ := array.From(q, []int32{4, -1, 7, -3})
	fmt.Println(array.Mask(x, x.GreaterScalar(0)))
	// Output: [4 7] <nil>
}

func ExampleUniqueCounts() {
	q := open()
	defer closeQueue(q)

	votes, _ := array.From(q, []int32{7, 3, 7, 7, 5})
	fmt.Println(array.UniqueCounts(votes))
	// Output: [3 5 7] [1 1 3] <nil>
}

func ExampleNaNMean() {
	q := open()
	defer closeQueue(q)

	readings, _ := array.From(q, []float32{1, float32(math.NaN()), 4})
	fmt.Println(readings.Mean(), array.NaNMean(readings))
	// Output: nan 2.5
}

// Both results come from one pass over x.
func ExampleAssign() {
	q := open()
	defer closeQueue(q)

	x, _ := array.From(q, []int32{4, -1, 7, -3})
	var least, most *array.Array[int32]
	err := array.Assign(x.Min().ToNew(&least), x.Max().ToNew(&most))
	fmt.Println(least, most, err)
	// Output: -3 7 <nil>
}
