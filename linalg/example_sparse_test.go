package linalg_test

import (
	"fmt"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/linalg"
)

func ExampleFromTriplets() {
	q := openHost()
	defer q.Close()

	rows, _ := array.From(q, []int32{1, 0, 1, 1}) // the arrays carry their errors
	columns, _ := array.From(q, []int32{2, 0, 1, 2})
	values, _ := array.From(q, []float64{1, 2, 3, 4})
	a, _ := linalg.FromTriplets(rows, columns, values, 2, 3)
	fmt.Println(a.Dense().ToSlice())
	fmt.Println(a.MatMul(array.Arange(q, 1.0, 4, 1)).ToSlice())
	// Output:
	// [2 0 0 0 3 5] <nil>
	// [2 21] <nil>
}

// An operator needs no matrix. This one is Poisson's equation on a grid, with zeros around it.
func ExampleCG() {
	q := openHost()
	defer q.Close()

	poisson := linalg.OperatorFunc[float64](func(dst, x *array.Array[float64]) error {
		u := array.PadConstant(x, 0, 1)
		around := u.Slice(":-2, 1:-1").Add(u.Slice("2:, 1:-1")).Add(u.Slice("1:-1, :-2")).Add(u.Slice("1:-1, 2:"))
		return x.MulScalar(4).Sub(around).Into(dst)
	})
	b, _ := array.Ones[float64](q, 3, 3)
	x, report, err := linalg.CG(poisson, b, linalg.SolveOptions[float64]{Tolerance: 1e-10})
	centre, _ := x.Slice("1, 1").Item()
	fmt.Printf("%.3f after %d iterations, %v\n", centre, report.Iterations, err)
	// Output: 1.125 after 3 iterations, <nil>
}
