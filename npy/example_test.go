package npy_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/npy"
)

func Example() {
	q, err := device.Open("")
	check(err)
	defer func() { check(q.Close()) }()
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()

	x, err := npy.Load[float32](q, "testdata/f4.npy") // np.arange(24.).reshape(2, 3, 4)
	check(err)
	path := filepath.Join(dir, "sums.npy")
	check(npy.Save(path, x.Sum(-1)))

	sums, err := npy.LoadAs[int](q, path)
	check(err)
	values, err := sums.ToSlice()
	check(err)
	fmt.Println(sums.Shape(), values)
	// Output: [2 3] [6 22 38 54 70 86]
}

func ExampleStat() {
	fmt.Println(npy.Stat("testdata/f4.npy"))
	// Output: float32 [2 3 4] <nil>
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
