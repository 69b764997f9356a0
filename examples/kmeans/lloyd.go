package main

import (
	"cmp"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/kernel"
)

type clustering struct {
	sizes      []int
	inertia    float64 // the sum of squared distances from points to their centers
	iterations int
	converged  bool
}

// lloyd clusters the rows of x, starting with the first k as centers. Its arrays
// are freed when x's queue closes.
func lloyd(x *array.Array[float64], k, maxIterations int) (c clustering, err error) {
	q, n, d := x.Queue(), x.Shape()[0], x.Shape()[1]
	nearest, err := kernel.New(assign)
	if err != nil {
		return c, err
	}

	// An array that could not be made carries the error to its first use.
	centers, _ := x.Slice(":?", k).Eval()
	labels, _ := array.Zeros[int32](q, n)
	previous, _ := array.Full[int32](q, -1, n)
	distances, _ := array.Zeros[float64](q, n)
	clusters, _ := array.From(q, upTo(k))

	// These are formulas, which read the arrays anew each time they are evaluated.
	member := array.Cast[float64](labels.Slice(":, None").Equal(clusters)).Slice("..., None") // (n, k, 1)
	sizes := member.Sum(0)
	means := member.Mul(x.Slice(":, None")).Sum(0).Div(sizes)
	moved := array.Where(sizes.GreaterScalar(0), means, centers) // an empty cluster stays put
	settled := labels.Equal(previous).Min()

	for c.iterations = 1; ; c.iterations++ {
		if err := nearest.Launch(q, kernel.Over(n), d, x, centers, labels, distances); err != nil {
			return c, err
		}
		if c.converged, err = settled.Item(); err != nil {
			return c, err
		}
		if c.converged || c.iterations == maxIterations {
			break
		}
		if err := cmp.Or(moved.Into(centers), labels.Into(previous)); err != nil {
			return c, err
		}
	}
	if c.sizes, err = array.Cast[int](sizes).ToSlice(); err != nil {
		return c, err
	}
	c.inertia, err = distances.Sum().Item()
	return c, err
}

func upTo(n int) []int32 {
	numbers := make([]int32, n)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}
