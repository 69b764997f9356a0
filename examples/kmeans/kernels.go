package main

import (
	"embed"
	"math"

	"github.com/anywarp/anywarp/kernel"
	"github.com/anywarp/anywarp/simt"
)

//go:embed kernels.go
var sources embed.FS

func init() { kernel.Register(sources) }

// assign labels each point with its nearest center, the first if there is a
// tie, and records the squared distance. Points and centers are rows of d numbers.
func assign(t simt.Thread, d int, points, centers []float64, labels []int32, distances []float64) {
	for i := range t.Each(len(labels)) {
		label, least := 0, math.Inf(1)
		for c := range len(centers) / d {
			if distance := squaredDistance(points[i*d:][:d], centers[c*d:][:d]); distance < least {
				label, least = c, distance
			}
		}
		labels[i], distances[i] = int32(label), least
	}
}

func squaredDistance(a, b []float64) (sum float64) {
	for j := range a {
		sum += (a[j] - b[j]) * (a[j] - b[j])
	}
	return sum
}
