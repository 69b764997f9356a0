package kernel_test

import (
	"fmt"
	"log"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/kernel/internal/demo"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// This launches a kernel from a registered file:
//
//	func Saxpy(t simt.Thread, a float32, x, y []float32) {
//		for i := range t.Each(len(y)) {
//			y[i] += a * x[i]
//		}
//	}
func Example() {
	q := must(device.Open(""))
	x := must(array.From(q, []float32{1, 2, 3}))
	y := must(array.From(q, []float32{10, 20, 30}))

	saxpy := must(kernel.New(demo.Saxpy))
	if err := saxpy.Launch(q, kernel.Over(3), float32(2), x, y); err != nil {
		log.Fatal(err)
	}
	fmt.Println(must(y.ToSlice()), q.Close())
	// Output: [12 24 36] <nil>
}

// Threads that share memory need an exact geometry:
//
//	func Reverse(t simt.Thread, x []int32) {
//		tile := simt.Shared[int32](t, t.BlockSize())
//		tile[t.Index()] = x[t.Index()]
//		t.Sync()
//		x[t.Index()] = tile[len(tile)-1-t.Index()]
//	}
func ExampleGrid() {
	q := must(device.Open(""))
	x := must(array.From(q, []int32{1, 2, 3, 4, 5}))

	reverse := must(kernel.New(demo.Reverse))
	if err := reverse.Launch(q, kernel.Grid(1, 5), x); err != nil {
		log.Fatal(err)
	}
	fmt.Println(must(x.ToSlice()), q.Close())
	// Output: [5 4 3 2 1] <nil>
}

// Launch does not wait, so a thread's fault comes back later.
func ExampleKernel_Launch_fault() {
	q := must(device.Open(""))
	short := must(array.Zeros[float32](q, 2))
	y := must(array.Zeros[float32](q, 3))

	saxpy := must(kernel.New(demo.Saxpy))
	fmt.Println(saxpy.Launch(q, kernel.Over(3), float32(2), short, y))
	fmt.Println(q.Wait())
	fmt.Println(q.Close())
	// Output:
	// <nil>
	// device: kernel Saxpy faulted at demo.go:20: index out of range [2] with length 2
	// <nil>
}
