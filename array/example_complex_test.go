package array_test

import (
	"fmt"

	"github.com/anywarp/anywarp/array"
)

func ExampleMagnitude() {
	q := open()
	defer closeQueue(q)

	z, _ := array.From(q, []complex64{3 + 4i, -4})
	fmt.Println(array.Magnitude[float32](z).ToSlice())
	fmt.Println(array.Sqrt(z).ToSlice())
	// Output:
	// [5 4] <nil>
	// [(2+1i) (0+2i)] <nil>
}

func ExampleParts() {
	q := open()
	defer closeQueue(q)

	z, _ := array.From(q, []complex64{1 + 2i, 3 + 4i})
	re, im := array.Parts[float32](z)
	fmt.Println(re.Neg().Into(im))
	fmt.Println(z.ToSlice())
	// Output:
	// <nil>
	// [(1-1i) (3-3i)] <nil>
}
