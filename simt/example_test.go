package simt_test

import (
	"fmt"

	"github.com/anywarp/anywarp/simt"
)

// The zero Thread is alone in its launch, so a kernel can be called, tested and
// debugged like any function. Package kernel launches it on many threads.
func Example() {
	histogram := func(t simt.Thread, values []uint8, counts []int32) {
		for i := range t.Each(len(values)) {
			simt.AtomicAdd(&counts[values[i]], 1)
		}
	}
	counts := make([]int32, 4)
	histogram(simt.Thread{}, []uint8{3, 0, 3, 1, 3}, counts)
	fmt.Println(counts)
	// Output: [1 1 0 3]
}

func ExampleThread_Each2() {
	transpose := func(t simt.Thread, rows, columns int, x, y []float32) {
		for row, column := range t.Each2(rows, columns) {
			y[column*rows+row] = x[row*columns+column]
		}
	}
	y := make([]float32, 6)
	transpose(simt.Thread{}, 2, 3, []float32{1, 2, 3, 4, 5, 6}, y)
	fmt.Println(y)
	// Output: [1 4 2 5 3 6]
}

// Summing within each warp first leaves one atomic for each warp, whatever its size.
func ExampleWarpSum() {
	sum := func(t simt.Thread, x, total []int) {
		own := 0
		for i := range t.Each(len(x)) {
			own += x[i]
		}
		if warp := simt.WarpSum(t, own); t.Lane() == 0 {
			simt.AtomicAdd(&total[0], warp)
		}
	}
	total := []int{0}
	sum(simt.Thread{}, []int{1, 2, 3, 4}, total)
	fmt.Println(total)
	// Output: [10]
}
