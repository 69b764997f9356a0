package main

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
	"github.com/anywarp/anywarp/npy"
)

// load returns the array in a file or, with no file, ten seeded blobs of points.
func load(q *device.Queue, path string) (*array.Array[float64], error) {
	if path != "" {
		return npy.LoadAs[float64](q, path)
	}
	const n, d, blobs = 20_000, 16, 10
	random := rand.New(rand.NewPCG(1, 2))
	data := make([]float64, n*d)
	for i := range n {
		for j := range d {
			data[i*d+j] = random.NormFloat64()
		}
		data[i*d+i%blobs] += 6
	}
	return array.From(q, data, n, d)
}

// check reports why x cannot be split into k clusters, if it cannot.
func check(x *array.Array[float64], k int) error {
	shape := x.Shape()
	switch {
	case len(shape) != 2:
		return fmt.Errorf("the array has shape %v; reshape it to a 2-D matrix, with a row for each point", shape)
	case x.Size() == 0:
		return fmt.Errorf("the matrix is empty: it has %d rows and %d columns", shape[0], shape[1])
	case k < 1 || k > shape[0]:
		return fmt.Errorf("-k is %d, and must be from 1 to the number of rows, %d", k, shape[0])
	}

	first, err := array.IsFinite(x).ArgMin().Item()
	if err != nil {
		return err
	}
	i, j := int(first)/shape[1], int(first)%shape[1]
	if v, _ := x.Slice("?, ?", i, j).Item(); math.IsNaN(v) || math.IsInf(v, 0) {
		return fmt.Errorf("x[%d, %d] is %v; drop or fill in the values that are not finite", i, j, v)
	}

	span, err := x.Max(0).Sub(x.Min(0)).Max().Item()
	if err != nil {
		return err
	}
	if span > 1e140 || 0 < span && span < 1e-140 {
		return fmt.Errorf("the values span %g, too extreme to square in a float64; rescale them", span)
	}

	largest, err := array.Abs(x).Max().Item()
	if largest >= 1<<53 && span < 1e-9*largest {
		log.Printf("float64 rounds integers as large as %g, and these span only %g; subtract the offset before saving", largest, span)
	}
	return err
}

// removeOffset slides each column toward zero until it touches. That changes no
// distance, and keeps a large offset from using up the digits of the means.
func removeOffset(x *array.Array[float64]) error {
	offset := array.Minimum(array.Maximum(x.Min(0), array.Scalar(0.0)), x.Max(0))
	return x.Sub(offset).Into(x)
}
