package array_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/simt"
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

// A failure to make an array comes back from whatever is computed from it, so
// one check at the end is enough.
func Example() {
	q := open()
	defer closeQueue(q)

	x, _ := array.From(q, []float32{3, 4, 0, 1, 2, 2}, 2, 3)
	lengths, err := array.Sqrt(x.Mul(x).Sum(-1)).ToSlice()
	fmt.Println(lengths, err)
	// Output: [5 3] <nil>
}

func ExampleArray_Slice() {
	q := open()
	defer closeQueue(q)

	u, _ := array.From(q, []float64{0, 0, 8, 0, 0})
	// u[1:-1] = (u[:-2] + u[2:]) / 2
	if err := u.Slice(":-2").Add(u.Slice("2:")).DivScalar(2).Into(u.Slice("1:-1")); err != nil {
		fmt.Println(err)
	}
	fmt.Println(u.ToSlice())
	fmt.Println(u.Slice("?::-1", 1).ToSlice())
	// Output:
	// [0 4 0 4 0] <nil>
	// [4 0] <nil>
}

// An expression reads its inputs when it is evaluated, so one can serve every
// step of a loop.
func ExampleExpr() {
	q := open()
	defer closeQueue(q)

	squares, _ := array.From(q, []float32{4, 9, 16})
	roots, _ := array.Full[float32](q, 1, 3)
	newton := roots.Add(squares.Div(roots)).DivScalar(2)
	for range 8 {
		if err := newton.Into(roots); err != nil {
			fmt.Println(err)
		}
	}
	fmt.Println(roots.ToSlice())
	// Output: [2 3 4] <nil>
}

func ExampleExpr_KeepDims() {
	q := open()
	defer closeQueue(q)

	x, _ := array.From(q, []float32{0, 0, 1000, 1001}, 2, 2)
	weights := array.Exp(x.Sub(x.Max(-1).KeepDims()))
	softmax, err := weights.Div(weights.Sum(-1).KeepDims()).ToSlice()
	fmt.Printf("%.2f %v\n", softmax, err)
	// Output: [0.50 0.50 0.27 0.73] <nil>
}

func ExampleWhere() {
	q := open()
	defer closeQueue(q)

	x, _ := array.From(q, []float32{-10, 0, 5})
	fmt.Println(array.Where(x.LessScalar(0), x.MulScalar(0.1), x).ToSlice())
	// Output: [-1 0 5] <nil>
}

// Reductions keep their type, so counting starts with a cast.
func ExampleCast() {
	q := open()
	defer closeQueue(q)

	x, _ := array.From(q, []uint8{200, 7, 150})
	fmt.Println(array.Cast[int](x.GreaterScalar(100)).Sum().Item())
	fmt.Println(array.Cast[float64](x).Mean().Item())
	// Output:
	// 2 <nil>
	// 119 <nil>
}

// A function of your own works the same way, once its file is given to kernel.Register.
func ExampleMap() {
	q := open()
	defer closeQueue(q)

	x, _ := array.From(q, []float32{1, 3, 5})
	fmt.Println(array.Map(simt.Round, x.DivScalar(2)).ToSlice()) // halves go away from zero
	// Output: [1 2 3] <nil>
}

func ExampleArray_Free() {
	q := open()
	defer closeQueue(q)

	x, _ := array.From(q, []int{1, 2, 3})
	doubled, _ := x.Add(x).Eval()
	pending := x.Sum()
	x.Free()

	fmt.Println(doubled.ToSlice())
	_, err := pending.Item()
	fmt.Println(errors.Is(err, device.ErrFreed))
	// Output:
	// [2 4 6] <nil>
	// true
}
