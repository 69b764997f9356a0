package main

import (
	"math"
	"slices"
	"testing"

	"github.com/anywarp/anywarp/device"
)

func plainHeat(n, steps int) []float64 {
	u := make([]float64, n*n)
	for j := range n {
		u[j] = 100
	}
	for range steps {
		old := slices.Clone(u)
		for i := 1; i < n-1; i++ {
			for at := i*n + 1; at < i*n+n-1; at++ {
				u[at] += rate * (old[at-n] + old[at+n] + old[at-1] + old[at+1] - 4*old[at])
			}
		}
	}
	return u
}

func TestHeat(t *testing.T) {
	const steps = 25
	for _, filter := range []string{"host", "sim32", "sim64"} {
		t.Run(filter, func(t *testing.T) {
			q, err := device.Open(filter)
			if err != nil {
				t.Fatal(err)
			}
			defer q.Close()
			for _, n := range []int{1, 2, 3, 37} {
				u, err := heat(q, n, steps)
				if err != nil {
					t.Fatal(err)
				}
				got, err := u.ToSlice()
				near := func(a float32, b float64) bool { return math.Abs(float64(a)-b) < 1e-4 }
				if want := plainHeat(n, steps); err != nil || !slices.EqualFunc(got, want, near) {
					t.Errorf("n = %d: got %v, %v; want %v", n, got, err, want)
				}
			}
		})
	}
}
