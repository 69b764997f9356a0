package kerneltest_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/kernel/kerneltest"
	"github.com/anywarp/anywarp/kernel/kerneltest/internal/sample"
)

// printer stands in for a test's *testing.T.
type printer struct{ testing.TB }

func (printer) Helper()           {}
func (printer) Fatal(args ...any) { fmt.Println(args...) }

var t printer

func ExampleRun() {
	x, total := slices.Repeat([]float32{0.5}, 1000), []float32{0}
	kerneltest.Run(t, sample.Sum, kernel.Grid(2, 128), x, total)
	fmt.Println(total)
	// Output: [500]
}

// The order in which threads take places in kept is the device's own.
func ExampleScratch() {
	x, count, kept := []int{1, 2, 3, 4, 5}, []int{0}, make([]int, 5)
	kerneltest.Run(t, sample.Select, kernel.Over(len(x)), sample.IsOdd, x, count, kerneltest.Scratch(kept))
	fmt.Println(slices.Sorted(slices.Values(kept[:count[0]])))
	// Output: [1 3 5]
}

// A GPU fuses the product and the difference, and Go may not.
func ExampleTolerance() {
	x, y := []float32{0.1}, []float32{0.01}
	kerneltest.Tolerance{Absolute: 1e-8}.Run(t, sample.Residual, kernel.Over(1), x, y)
	fmt.Printf("%.6f\n", y[0])
	// Output: 0.000000
}
