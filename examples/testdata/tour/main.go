// Tour uses arrays, files and kernels as a program in another module would. It
// runs on the device that ANYWARP_DEVICE names, and fails on any wrong value.
package main

import (
	"fmt"
	"log"
	"math"
	"os"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/npy"
)

func main() {
	log.SetFlags(log.Lshortfile)
	dir, err := os.MkdirTemp("", "tour")
	check(err)
	defer os.RemoveAll(dir)
	check(os.Chdir(dir))

	q, err := device.Open("")
	check(err)
	defer q.Close()
	arrays(q)
	overlap(q)
	kernels(q)
	fmt.Println("ok", q.Device())
}

func arrays(q *device.Queue) {
	const n = 1001
	input := func(i int) float64 { return math.Sin(float64(i)) }
	check(npy.Save("x.npy", tabulate[float32](q, 3*n, input).Reshape(n, 3)))

	x, err := npy.Load[float32](q, "x.npy")
	check(err)
	w, err := array.From(q, []float32{1, 2, 3}, 3)
	check(err)
	y, err := array.Tanh(x.Mul(w)).Sum(-1).Eval()
	check(err)
	defer y.Free()
	rowSum := func(i int) float64 {
		return math.Tanh(input(3*i)) + math.Tanh(2*input(3*i+1)) + math.Tanh(3*input(3*i+2))
	}
	expect("y", y, n, rowSum)

	check(npy.Save("y.npy", y))
	saved, err := npy.Load[float32](q, "y.npy")
	check(err)
	expect("y.npy", saved, n, rowSum)
	expect("Cast", array.Cast[float64](y), n, rowSum)

	soft := array.Map(Softplus, x)
	expect("Softplus", soft, 3*n, func(i int) float64 { return math.Log1p(math.Exp(input(i))) })
}

func overlap(q *device.Queue) {
	const n = 100
	m := tabulate[float32](q, n*n, identity).Reshape(n, n)
	check(m.Add(m.Transpose()).MulScalar(0.5).Into(m))
	expect("m", m, n*n, func(i int) float64 { return float64(i+i%n*n+i/n) / 2 })

	u := tabulate[int32](q, 16, identity).Reshape(4, 4)
	check(u.Slice("1:-1, 1:-1").Into(u.Slice("1:-1, 2:")))
	shifted := []float64{0, 1, 2, 3, 4, 5, 5, 6, 8, 9, 9, 10, 12, 13, 14, 15}
	expect("u", u, 16, func(i int) float64 { return shifted[i] })
}

func kernels(q *device.Queue) {
	const n = 100_003
	x, y, v := tabulate[float32](q, n, identity), tabulate[float32](q, n, identity), tabulate[int32](q, 256, identity)

	saxpy, err := kernel.New(Saxpy)
	check(err)
	check(saxpy.Launch(q, kernel.Over(n), float32(2), x, y))
	reverse, err := kernel.New(Reverse)
	check(err)
	check(reverse.Launch(q, kernel.Grid(1, 256), v))
	check(q.Wait())

	expect("Saxpy", y, n, func(i int) float64 { return float64(3 * i) })
	expect("Reverse", v, 256, func(i int) float64 { return float64(255 - i) })
}

type number interface{ int32 | float32 | float64 }

func identity(i int) float64 { return float64(i) }

func tabulate[T number](q *device.Queue, n int, f func(int) float64) *array.Array[T] {
	values := make([]T, n)
	for i := range values {
		values[i] = T(f(i))
	}
	x, err := array.From(q, values)
	check(err)
	return x
}

func expect[T number](name string, x array.Operand[T], n int, want func(int) float64) {
	values, err := x.ToSlice()
	check(err)
	if len(values) != n {
		log.Fatalf("%s has %d elements, want %d", name, len(values), n)
	}
	for i, v := range values {
		if !(math.Abs(float64(v)-want(i)) < 1e-5) {
			log.Fatalf("%s: element %d is %v, want %v", name, i, v, want(i))
		}
	}
}

func check(err error) {
	if err != nil {
		_ = log.Output(2, err.Error())
		os.Exit(1)
	}
}
