package main

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/anywarp/anywarp/array"
	"github.com/anywarp/anywarp/device"
)

func upload(t *testing.T, filter string, data []float64, shape ...int) *array.Array[float64] {
	t.Helper()
	q, err := device.Open(filter)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = q.Close() })
	x, err := array.From(q, data, shape...)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

// plainLloyd shares no code with lloyd.
func plainLloyd(data []float64, d, k, maxIterations int) clustering {
	centers := slices.Clone(data[:k*d])
	var previous []int
	for iteration := 1; ; iteration++ {
		c := clustering{sizes: make([]int, k), iterations: iteration}
		sums := make([]float64, k*d)
		var labels []int
		for point := range slices.Chunk(data, d) {
			distances := make([]float64, k)
			for i, v := range centers {
				distances[i/d] += (point[i%d] - v) * (point[i%d] - v)
			}
			label := slices.Index(distances, slices.Min(distances))
			labels = append(labels, label)
			c.sizes[label]++
			c.inertia += distances[label]
			for j, v := range point {
				sums[label*d+j] += v
			}
		}
		if c.converged = slices.Equal(labels, previous); c.converged || iteration == maxIterations {
			return c
		}
		for i, sum := range sums {
			if size := c.sizes[i/d]; size > 0 {
				centers[i] = sum / float64(size)
			}
		}
		previous = labels
	}
}

func TestLloyd(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	cloud := make([]float64, 300*3)
	for i := range cloud {
		cloud[i] = float64(random.IntN(1000)) // whole, so that an offset changes no difference
	}
	for name, test := range map[string]struct {
		data                []float64
		d, k, maxIterations int
		offset, scale       float64
	}{
		"cloud":                {cloud, 3, 5, 100, 0, 1},
		"one cluster":          {cloud, 3, 1, 100, 0, 1},
		"a cluster for each":   {cloud[:21], 3, 7, 100, 0, 1},
		"too few iterations":   {cloud, 3, 5, 2, 0, 1},
		"large offset":         {cloud, 3, 5, 100, -4e15, 1},
		"large scale":          {cloud, 3, 5, 100, 0, 0x1p400},
		"small scale":          {cloud, 3, 5, 100, 0, 0x1p-400},
		"far outlier":          {slices.Concat([]float64{-1e30, 1e30, 0}, cloud), 3, 5, 100, 0, 1},
		"duplicate first rows": {[]float64{1, 1, 1, 2, 9, 10}, 1, 3, 100, 0, 1},
		"empty clusters":       {[]float64{4, 4, 4, 4}, 1, 3, 100, 0, 1},
	} {
		want := plainLloyd(test.data, test.d, test.k, test.maxIterations)
		want.inertia *= test.scale * test.scale
		for _, filter := range []string{"host", "sim32", "sim64"} {
			t.Run(name+"/"+filter, func(t *testing.T) {
				x := upload(t, filter, test.data, len(test.data)/test.d, test.d)
				if err := x.MulScalar(test.scale).AddScalar(test.offset).Into(x); err != nil {
					t.Fatal(err)
				}
				if err := check(x, test.k); err != nil {
					t.Fatal(err)
				}
				if err := removeOffset(x); err != nil {
					t.Fatal(err)
				}
				got, err := lloyd(x, test.k, test.maxIterations)
				if err != nil || !slices.Equal(got.sizes, want.sizes) || !(math.Abs(got.inertia-want.inertia) <= 1e-12*want.inertia) ||
					got.iterations != want.iterations || got.converged != want.converged {
					t.Errorf("got %+v, %v; want %+v", got, err, want)
				}
			})
		}
	}
}

func TestCheck(t *testing.T) {
	four := []float64{1, 2, 3, 4}
	for cause, test := range map[string]struct {
		data  []float64
		shape []int
		k     int
	}{
		"shape [4]":            {four, []int{4}, 1},
		"shape [1 2 2]":        {four, []int{1, 2, 2}, 1},
		"0 rows and 3 columns": {nil, []int{0, 3}, 1},
		"3 rows and 0 columns": {nil, []int{3, 0}, 1},
		"-k is 0":              {four, []int{2, 2}, 0},
		"-k is 3":              {four, []int{2, 2}, 3},
		"x[1, 0] is NaN":       {[]float64{1, 2, math.NaN(), 4}, []int{2, 2}, 1},
		"x[0, 1] is -Inf":      {[]float64{1, math.Inf(-1), 3, 4}, []int{2, 2}, 1},
		"span 1e+200":          {[]float64{0, 1e200}, []int{2, 1}, 1},
		"span 1e-200":          {[]float64{0, 1e-200}, []int{2, 1}, 1},
	} {
		if err := check(upload(t, "host", test.data, test.shape...), test.k); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with %q", err, cause)
		}
	}
}
