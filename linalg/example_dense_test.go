package linalg_test

import (
	"fmt"
	"log"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/linalg"
	"github.com/anywarp/anywarp/ragged"
)

func openHost() *device.Queue {
	q, err := device.Open("host")
	if err != nil {
		log.Fatal(err)
	}
	return q
}

func ExampleMatMul() {
	q := openHost()
	defer q.Close()
	a, _ := array.From(q, []float32{1, 2, 3, 4, 5, 6}, 2, 3)
	v, _ := array.From(q, []float32{1, 0, -1})

	fmt.Println(linalg.MatMul(a, v).ToSlice())
	fmt.Println(linalg.MatMul(a, a.Transpose()).SubScalar(14).ToSlice()) // the subtraction is the epilogue
	// Output:
	// [-2 -2] <nil>
	// [0 18 18 63] <nil>
}

func ExampleMatMulAs() {
	q := openHost()
	defer q.Close()
	a, _ := array.From(q, []int8{100, 100, -128, 127}, 2, 2)

	fmt.Println(linalg.MatMulAs[int32](a, a).ToSlice())
	// Output: [-2800 22700 -29056 3329] <nil>
}

func ExampleGemv() {
	q := openHost()
	defer q.Close()
	a, _ := array.From(q, []float64{1, 2, 3, 4, 5, 6}, 2, 3)
	x, _ := array.From(q, []float64{1, 1, 1})
	y, _ := array.From(q, []float64{100, 200})

	fmt.Println(linalg.Gemv(2, a, x, 0.5, y).Into(y))
	fmt.Println(y.ToSlice())
	// Output:
	// <nil>
	// [62 130] <nil>
}

// A layer of a network keeps its pre-activation for the backward pass. One product gives both.
func ExampleGemm() {
	q := openHost()
	defer q.Close()
	x, _ := array.From(q, []float32{1, 2, 3, 4}, 2, 2)
	w, _ := array.From(q, []float32{1, -1, 0, 1}, 2, 2)
	bias, _ := array.From(q, []float32{-2, 1})

	var y, saved *array.Array[float32]
	pre := linalg.Gemm(1, x, w, 0, nil).Bias(bias)
	_ = array.Assign(pre.ReLU().ToNew(&y), pre.ToNew(&saved)) // the new arrays carry any error
	fmt.Println(saved.ToSlice())
	fmt.Println(y.ToSlice())
	// Output:
	// [-1 2 1 2] <nil>
	// [0 2 1 2] <nil>
}

// Each expert multiplies the tokens that were routed to it. The second has none.
func ExampleGroups() {
	q := openHost()
	defer q.Close()
	routes, _ := ragged.From(q, [][]int32{{0, 1}, {}, {2}})
	tokens, _ := array.From(q, []float32{1, 2, 3, 4, 5, 6}, 3, 2)
	experts, _ := array.From(q, []float32{1, 1, 10, 10, 100, 100}, 3, 2, 1)

	fmt.Println(linalg.MatMul(tokens, experts, linalg.Groups(routes.Shape())).ToSlice())
	// Output: [3 7 1100] <nil>
}

func ExampleNorm() {
	q := openHost()
	defer q.Close()
	x, _ := array.From(q, []float32{3, -4, 3e30, 4e30}, 2, 2)

	lengths, _ := linalg.Norm(x, -1).ToSlice() // though the squares of the second row overflow
	fmt.Printf("%.4g\n", lengths)
	fmt.Println(linalg.Norm1(x.Slice("0")).Item())
	fmt.Println(linalg.VecDot(x.Slice("0"), x.Slice("0")).Item())
	// Output:
	// [5 5e+30]
	// 7 <nil>
	// 25 <nil>
}

func ExamplePlans() {
	q := openHost()
	defer q.Close()
	a, _ := array.Zeros[float32](q, 4, 8)
	x, _ := array.Zeros[float32](q, 8)

	fmt.Println(linalg.Plans(linalg.MatMul(a, x, linalg.Using("dots"))))
	// Output: [dots] <nil>
}
