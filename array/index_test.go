package array_test

import (
	"fmt"
	"log"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
)

func ExampleScatterAddAt() {
	q, err := device.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer q.Close()

	truth, _ := array.From(q, []int32{0, 0, 1, 1, 1})
	guess, _ := array.From(q, []int32{0, 1, 1, 1, 0})
	confusion, _ := array.Zeros[int32](q, 2, 2)
	fmt.Println(array.ScatterAddAt(confusion, []array.Operand[int32]{truth, guess}, array.Scalar[int32](1)))
	fmt.Println(confusion.ToSlice())
	// Output:
	// <nil>
	// [1 1 1 2] <nil>
}

func ExampleHistogram() {
	q, err := device.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer q.Close()

	x, _ := array.From(q, []float32{0, 0.1, 0.25, 0.9, 1, 7})
	edges, err := array.BinEdges[float32](4, 0, 1)
	fmt.Println(edges, err)
	fmt.Println(array.Histogram(x, edges).ToSlice())
	// Output:
	// [0 0.25 0.5 0.75 1] <nil>
	// [2 1 0 2] <nil>
}
